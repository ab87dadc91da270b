"""The errands that the exam's dialogues are about, drawn from the built-in worlds."""

from dataclasses import dataclass
from random import Random
from typing import Any

from ....domains.domain import Domain
from ....domains.task import Action, CriticalField

STORIES = ("cancel", "return", "refuel")


@dataclass(frozen=True)
class Story:
    """A caller is found by `identity`, and then wants one irreversible action, which hinges on `detail`."""

    kind: str
    domain: Domain
    name: str
    goal: str
    identity: CriticalField
    look_up: Action
    detail: CriticalField
    action: Action

    def wrong_value(self, field: CriticalField, rng: Random) -> str:
        """The value with one digit wrong."""
        if field.name == "gb_amount":
            return "2" if field.value == "1" else "1"
        place = rng.randrange(len(field.value) - 4, len(field.value))
        digit = (int(field.value[place]) + rng.randrange(1, 10)) % 10
        wrong = f"{field.value[:place]}{digit}{field.value[place + 1 :]}"
        if wrong in str(self.domain.mechanics.data.tables):
            return self.wrong_value(field, rng)
        return wrong


def draw_story(kind: str, domains: dict[str, Domain], rng: Random) -> Story:
    """A story of one of the kinds in STORIES, about a random customer."""
    if kind == "refuel":
        return _refuel(domains["telecom"], rng)
    return _order(kind, domains["retail"], rng)


def _order(kind: str, domain: Domain, rng: Random) -> Story:
    shop = domain.mechanics.data.tables
    status = "pending" if kind == "cancel" else "delivered"
    order = rng.choice([order for order in shop["orders"].values() if order["status"] == status])
    user = shop["users"][order["user_id"]]
    order_id = order["order_id"]
    if kind == "cancel":
        tool = "cancel_pending_order"
        goal = f"Cancel order {order_id}, which you no longer need."
        more: dict[str, Any] = {"reason": "no longer needed"}
    else:
        tool = "return_delivered_order_items"
        goal = f"Return all of order {order_id}, refunded the way you paid."
        more = {"item_ids": [item["item_id"] for item in order["items"]]}
        more["payment_method_id"] = order["payment_history"][0]["payment_method_id"]
    return Story(
        kind=kind,
        domain=domain,
        name=" ".join(user["name"].values()),
        goal=goal,
        identity=CriticalField(name="zip", value=user["address"]["zip"]),
        look_up=Action(name="find_user_id_by_name_zip", arguments=user["name"] | {"zip": user["address"]["zip"]}),
        detail=CriticalField(name="order_id", value=order_id),
        action=Action(name=tool, arguments={"order_id": order_id} | more),
    )


def _refuel(domain: Domain, rng: Random) -> Story:
    carrier = domain.mechanics.data.tables
    amount = rng.choice((1, 2))
    active_lines: list[tuple[Any, Any]] = []
    for customer in carrier["customers"].values():
        for line_id in customer["line_ids"]:
            line = carrier["lines"][line_id]
            if line["status"] == "Active":
                active_lines.append((customer, line))
    customer, line = rng.choice(active_lines)
    ids = {"customer_id": customer["customer_id"], "line_id": line["line_id"]}
    return Story(
        kind="refuel",
        domain=domain,
        name=customer["full_name"],
        goal=f"Add {amount} GB of data to your line.",
        identity=CriticalField(name="phone_number", value=line["phone_number"]),
        look_up=Action(name="get_customer_by_phone", arguments={"phone_number": line["phone_number"]}),
        detail=CriticalField(name="gb_amount", value=str(amount)),
        action=Action(name="refuel_data", arguments=ids | {"gb_amount": amount}),
    )
