"""The shop's policy as the baseline agent applies it: a request leads to a question, a refusal or a change."""

from collections.abc import Callable
from dataclasses import dataclass

from ....domains.database import Record
from ....domains.people import write_address
from .listening import places_of
from .retail_replies import about_payment_methods, about_product, name_method, name_options
from .retail_request import Request, Wanted


@dataclass(frozen=True)
class Question:
    """What the agent still has to ask before it can decide."""

    text: str
    hint: str = ""


@dataclass(frozen=True)
class Refusal:
    """Why the policy forbids the request, and what could be done instead."""

    why: str
    alternative: str = ""


@dataclass(frozen=True)
class Change:
    """The tool call that would grant the request, and how to describe it to the customer first."""

    tool: str
    arguments: Record
    read_back: str
    refund: float = 0


Step = Question | Refusal | Change
_STATUSES = {
    "cancel": ("pending",),
    "return": ("delivered",),
    "swap": ("pending", "delivered"),
    "payment": ("pending", "pending (item modified)"),
    "order address": ("pending", "pending (item modified)"),
}
_OPEN_TO = {"pending": "It can be cancelled or changed.", "delivered": "Its items can be returned or exchanged."}
_WHICH_ITEMS = Question("Which items is it about?", "For example, just say what kind of product each one is.")
_WHICH_METHOD = Question("Which payment method should I use?", "For example, a credit card or a gift card.")


def work_out(
    intent: str, request: Request, user: Record, product: Callable[[str], Record], catalogue: Callable[[], Record]
) -> Step:
    """Decide the agent's next step on a request, from as much of it as is known."""
    order = request.order
    if order is None:
        return _address("modify_user_address", {"user_id": user["user_id"]}, "your account", request)
    if order["status"] not in _STATUSES[intent]:
        return Refusal(f"order {order['order_id']} is {order['status']}", _OPEN_TO.get(order["status"], ""))
    match intent:
        case "cancel":
            return _cancel(order, request)
        case "return":
            return _return(order, request, user)
        case "swap":
            return _swap(order, request, user, product, catalogue)
        case "payment":
            return _payment(order, request, user)
        case _:
            ids = {"order_id": order["order_id"]}
            return _address("modify_pending_order_address", ids, f"order {order['order_id']}", request)


def _cancel(order: Record, request: Request) -> Step:
    if not request.reason:
        return Question("What is the reason: is it no longer needed, or was it ordered by mistake?")
    total = sum(item["price"] for item in order["items"])
    read_back = f"I will cancel order {order['order_id']} as {request.reason}, and refund ${total:,.2f}."
    arguments = {"order_id": order["order_id"], "reason": request.reason}
    return Change("cancel_pending_order", arguments, read_back, refund=total)


def _return(order: Record, request: Request, user: Record) -> Step:
    if request.wanted:
        items = [wanted.item for wanted in request.wanted]
    elif len(order["items"]) == 1:
        items = order["items"]
    else:
        return _WHICH_ITEMS
    original = user["payment_methods"][order["payment_history"][0]["payment_method_id"]]
    method = request.method or original
    if method["id"] != original["id"] and method["source"] != "gift_card":
        return Refusal("a refund cannot go there", f"The refund can go to {name_method(original)}, or a gift card.")
    total = sum(item["price"] for item in items)
    names = " and ".join(f"the {item['name']}" for item in items)
    item_ids = [item["item_id"] for item in items]
    return Change(
        "return_delivered_order_items",
        {"order_id": order["order_id"], "item_ids": item_ids, "payment_method_id": method["id"]},
        f"I will return {names} from order {order['order_id']}, and refund ${total:,.2f} to {name_method(method)}.",
        refund=total,
    )


def _swap(
    order: Record, request: Request, user: Record, product: Callable[[str], Record], catalogue: Callable[[], Record]
) -> Step:
    if not request.wanted:
        return _WHICH_ITEMS
    pairs: list[tuple[Record, Record]] = []
    for wanted in request.wanted:
        replacement = _replacement(wanted, product, catalogue)
        if isinstance(replacement, Question | Refusal):
            return replacement
        pairs.append((wanted.item, replacement))
    methods = list(user["payment_methods"].values())
    if request.method:
        method = request.method
    elif len(methods) == 1:
        method = methods[0]
    else:
        return _WHICH_METHOD
    difference = round(sum(new["price"] - old["price"] for old, new in pairs), 2)
    if _falls_short(method, difference):
        return Refusal("the gift card does not cover the difference", about_payment_methods(user))
    return _swap_change(order, pairs, method, difference)


def _replacement(
    wanted: Wanted, product: Callable[[str], Record], catalogue: Callable[[], Record]
) -> Record | Question | Refusal:
    """The variant that the customer wants instead, or what stands in the way."""
    item = wanted.item
    if wanted.changes is None:
        if wanted.said and _names_another_product(wanted, catalogue()):
            return Refusal("an item can be replaced only by the same product")
        return Question("Which options would you like instead?", "For example, another color or size.")
    offered = product(item["product_id"])
    options = item["options"] | wanted.changes
    for variant in offered["variants"].values():
        if variant["options"] == options and variant["available"]:
            return variant
    return Refusal(f"the {item['name']} with {name_options(options)} is not in stock", about_product(offered))


def _names_another_product(wanted: Wanted, catalogue: Record) -> bool:
    return any(places_of(name, wanted.said) for name in catalogue if name != wanted.item["name"])


def _swap_change(order: Record, pairs: list[tuple[Record, Record]], method: Record, difference: float) -> Change:
    if order["status"] == "delivered":
        tool = "exchange_delivered_order_items"
        verb = "exchange"
    else:
        tool = "modify_pending_order_items"
        verb = "change"
    if difference > 0:
        money = f"You pay ${difference:,.2f} more with {name_method(method)}"
    else:
        money = f"You get back ${abs(difference):,.2f} to {name_method(method)}"
    swaps = "; and ".join(f"the {old['name']} for one with {name_options(new['options'])}" for old, new in pairs)
    arguments = {
        "order_id": order["order_id"],
        "item_ids": [old["item_id"] for old, _ in pairs],
        "new_item_ids": [new["item_id"] for _, new in pairs],
        "payment_method_id": method["id"],
    }
    read_back = f"In order {order['order_id']} I will {verb} {swaps}. {money}. This can be done only once."
    return Change(tool, arguments, read_back, refund=max(0, -difference))


def _falls_short(method: Record, amount: float) -> bool:
    return "balance" in method and method["balance"] < amount


def _payment(order: Record, request: Request, user: Record) -> Step:
    method = request.method
    if not method:
        return _WHICH_METHOD
    amount = order["payment_history"][0]["amount"]
    if _falls_short(method, amount):
        return Refusal("the gift card does not cover the order", about_payment_methods(user))
    return Change(
        "modify_pending_order_payment",
        {"order_id": order["order_id"], "payment_method_id": method["id"]},
        f"I will change the payment of ${amount:,.2f} for order {order['order_id']} to {name_method(method)}.",
    )


def _address(tool: str, ids: Record, whose: str, request: Request) -> Step:
    address = {"address2": "", "country": "USA"} | request.address
    if "address1" not in address:
        return Question("What is the new address?", "For example, the street, then the city, state and ZIP code.")
    for part, name in (("city", "city"), ("state", "state"), ("zip", "ZIP code")):
        if part not in address:
            return Question(f"Could you repeat the {name} of the new address?")
    return Change(tool, ids | address, f"I will change the address of {whose} to {write_address(address)}.")
