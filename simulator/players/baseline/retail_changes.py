"""The shop's policy as the baseline agent applies it: a request leads to a question, a refusal or a change."""

from collections.abc import Callable
from dataclasses import dataclass

from ....domains.database import Record
from ....domains.people import write_address
from .listening import places_of
from .retail_replies import about_payment_methods, about_product, name_method, name_options
from .retail_request import Request


@dataclass(frozen=True)
class Question:
    text: str
    hint: str = ""


@dataclass(frozen=True)
class Refusal:
    why: str
    alternative: str = ""


@dataclass(frozen=True)
class Change:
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
    if (order := request.order) is None:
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
    return Change("cancel_pending_order", {"order_id": order["order_id"], "reason": request.reason}, read_back, total)


def _return(order: Record, request: Request, user: Record) -> Step:
    items = [wanted.item for wanted in request.wanted] or (order["items"] if len(order["items"]) == 1 else [])
    if not items:
        return _WHICH_ITEMS
    original = user["payment_methods"][order["payment_history"][0]["payment_method_id"]]
    method = request.method or original
    if method["id"] != original["id"] and method["source"] != "gift_card":
        return Refusal("a refund cannot go there", f"The refund can go to {name_method(original)}, or a gift card.")
    total = sum(item["price"] for item in items)
    names = " and ".join(f"the {item['name']}" for item in items)
    return Change(
        "return_delivered_order_items",
        {"order_id": order["order_id"], "item_ids": [i["item_id"] for i in items], "payment_method_id": method["id"]},
        f"I will return {names} from order {order['order_id']}, and refund ${total:,.2f} to {name_method(method)}.",
        total,
    )


def _swap(
    order: Record, request: Request, user: Record, product: Callable[[str], Record], catalogue: Callable[[], Record]
) -> Step:
    if not request.wanted:
        return _WHICH_ITEMS
    pairs: list[tuple[Record, Record]] = []
    for wanted in request.wanted:
        item = wanted.item
        if wanted.changes is None:
            if wanted.said and any(places_of(name, wanted.said) for name in catalogue() if name != item["name"]):
                return Refusal("an item can be replaced only by the same product")
            return Question("Which options would you like instead?", "For example, another color or size.")
        offered = product(item["product_id"])
        options = item["options"] | wanted.changes
        stock = [v for v in offered["variants"].values() if v["options"] == options and v["available"]]
        if not stock:
            return Refusal(f"the {item['name']} with {name_options(options)} is not in stock", about_product(offered))
        pairs.append((item, stock[0]))
    methods = list(user["payment_methods"].values())
    if not (method := request.method or (methods[0] if len(methods) == 1 else None)):
        return _WHICH_METHOD
    more = round(sum(new["price"] - old["price"] for old, new in pairs), 2)
    if method.get("balance", more) < more:
        return Refusal("the gift card does not cover the difference", about_payment_methods(user))
    delivered = order["status"] == "delivered"
    swaps = "; and ".join(f"the {old['name']} for one with {name_options(new['options'])}" for old, new in pairs)
    money = f"You pay ${more:,.2f} more with" if more > 0 else f"You get back ${-more + 0:,.2f} to"
    return Change(
        "exchange_delivered_order_items" if delivered else "modify_pending_order_items",
        {
            "order_id": order["order_id"],
            "item_ids": [old["item_id"] for old, _ in pairs],
            "new_item_ids": [new["item_id"] for _, new in pairs],
            "payment_method_id": method["id"],
        },
        f"In order {order['order_id']} I will {'exchange' if delivered else 'change'} {swaps}. "
        f"{money} {name_method(method)}. This can be done only once.",
        max(0, -more),
    )


def _payment(order: Record, request: Request, user: Record) -> Step:
    if not (method := request.method):
        return _WHICH_METHOD
    amount = order["payment_history"][0]["amount"]
    if method.get("balance", amount) < amount:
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
