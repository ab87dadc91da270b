"""A mobile carrier. The agent has the account, and the customer has the phone."""

from collections.abc import Iterator
from pathlib import Path

from ...inputs.files import read_data, read_text
from ...inputs.forms import expecting
from .. import hand_over, tau2
from ..checks_file import built_in_rules
from ..domain import Domain, complete
from ..task import CriticalField, Task
from ..tools import tools_in
from ..world import Mechanics
from . import accounts, phone
from .carrier import make_carrier
from .generator import make_tasks
from .helpers import HELPERS
from .network import follow_account
from .tables import telecom_data

__all__: list[str] = []
SEED = 1


def load(data: Path | None, split: str | None, strict_ids: bool) -> Domain:
    """Builds the telecom domain, from the built-in carrier or from tau2-bench's data."""
    tools = tools_in(accounts, hand_over, phone)
    if data is None:
        folder = Path(__file__).parent
        carrier = make_carrier(SEED)
        tables = telecom_data(carrier, {})
        specs = {name: tool.spec for name, tool in tools.items()}
        tasks = list(make_tasks(carrier, specs, SEED))
        policy = read_text(folder / "policy.md")
    else:
        folder = tau2.find_folder(data, "telecom", "db.toml")
        with expecting(tau2.FORMAT, folder / "db.toml"):
            tables = telecom_data(read_data(folder / "db.toml"), read_data(folder / "user_db.toml"))
        tasks = tau2.read_tasks(folder, split)
        policy = "\n\n".join(read_text(folder / name) for name in ("main_policy.md", "tech_support_manual.md"))
    mechanics = Mechanics(tables, tools, HELPERS, follow_account, strict_ids)
    completed = complete(tasks, mechanics, folder, _identity)
    bases = tau2.reward_bases(folder) if data else {}
    return Domain("telecom", policy, mechanics, completed, conduct=built_in_rules("telecom"), reward_bases=bases)


def _identity(task: Task) -> Iterator[CriticalField]:
    for step in task.setup:
        if step.name == "set_user_info" and "phone_number" in step.arguments:
            yield CriticalField(name="phone_number", value=step.arguments["phone_number"])
