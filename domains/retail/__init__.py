"""An online shop: orders, returns, exchanges and addresses."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...inputs.files import read_data, read_text
from ...inputs.forms import expecting
from .. import hand_over, tau2
from ..checks_file import built_in_rules
from ..database import Data, Record
from ..domain import Domain, complete
from ..task import CriticalField, Task
from ..tools import tools_in
from ..world import Mechanics
from . import tools
from .generator import make_tasks
from .shop import make_shop

__all__: list[str] = []
SEED = 1


def load(data: Path | None, split: str | None, strict_ids: bool) -> Domain:
    """Builds the retail domain, from the built-in shop or from tau2-bench's data."""
    if data is None:
        folder = Path(__file__).parent
        shop = make_shop(SEED)
        tasks = list(make_tasks(shop, SEED))
    else:
        folder = tau2.find_folder(data, "retail", "db.json")
        shop = read_data(folder / "db.json")
        tasks = tau2.read_tasks(folder, split)
    with expecting(tau2.FORMAT, folder / "db.json"):
        tables = Data({"agent": {name: shop[name] for name in ("products", "users", "orders")}})
        mechanics = Mechanics(tables, tools_in(tools, hand_over), strict_ids=strict_ids)
        completed = complete(tasks, mechanics, folder, partial(_identity, shop))
    policy = read_text(folder / "policy.md")
    bases = tau2.reward_bases(folder) if data else {}
    return Domain("retail", policy, mechanics, completed, conduct=built_in_rules("retail"), reward_bases=bases)


def caller(shop: Record, task: Task) -> Record | None:
    """The user who calls, from the expected actions or else from what the customer knows."""
    for action in task.actions:
        order = shop["orders"].get(action.arguments.get("order_id"), {})
        user_id = action.arguments.get("user_id") or order.get("user_id")
        if user := shop["users"].get(user_id):
            return user
    for user in shop["users"].values():
        if user["email"] in task.knows or user["user_id"] in task.knows:
            return user
        if user["address"]["zip"] in task.knows and " ".join(user["name"].values()) in task.knows:
            return user
    return None


def _identity(shop: Record, task: Task) -> Iterator[CriticalField]:
    if user := caller(shop, task):
        details = user["name"] | {"zip": user["address"]["zip"], "email": user["email"]}
        for name, value in details.items():
            yield CriticalField(name=name, value=value)
    for action in task.actions:
        order_id = action.arguments.get("order_id", "")
        if order_id in shop["orders"] and order_id in task.goal:
            yield CriticalField(name="order_id", value=order_id)
