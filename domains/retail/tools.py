"""The shop's tools. Their docstrings are what a model agent reads."""

from collections import Counter
from typing import Literal

from ..database import Database, Record
from ..tools import ToolError, tool
from .arithmetic import evaluate

_SET_BY_LATER_STEPS = dict.fromkeys(
    (
        "cancel_reason",
        "exchange_items",
        "exchange_new_items",
        "exchange_payment_method_id",
        "exchange_price_difference",
        "return_items",
        "return_payment_method_id",
    )
)


@tool()
def find_user_id_by_email(db: Database, email: str) -> str:
    """Identify a customer by e-mail address. Returns their user id."""
    wanted = _comparable(db, email)
    return _first_user_id(db["users"].where(lambda user: user["email"].lower() == wanted))


@tool()
def find_user_id_by_name_zip(db: Database, first_name: str, last_name: str, zip: str) -> str:
    """Identify a customer by name and the ZIP code of their account. Returns their user id."""
    wanted = (_comparable(db, first_name), _comparable(db, last_name))

    def matches(user: Record) -> bool:
        name = (user["name"]["first_name"].lower(), user["name"]["last_name"].lower())
        return name == wanted and db.same_id(zip, user["address"]["zip"])

    return _first_user_id(db["users"].where(matches))


@tool()
def get_user_details(db: Database, user_id: str) -> Record:
    """A customer's name, address, e-mail, payment methods and order ids."""
    return db["users"].lookup(user_id, "user")


@tool()
def get_order_details(db: Database, order_id: str) -> Record:
    """An order's status, items, address, tracking numbers and payments. Order ids look like '#W1234567'."""
    return _shown(db["orders"].lookup(order_id, "order"))


@tool()
def list_all_product_types(db: Database) -> dict[str, str]:
    """The name and product id of everything that the shop sells."""
    return dict(sorted((product["name"], product["product_id"]) for product in db["products"].values()))


@tool()
def get_product_details(db: Database, product_id: str) -> Record:
    """Every variant of a product, with its item id, options, price and whether it is in stock."""
    return db["products"].lookup(product_id, "product")


@tool()
def get_item_details(db: Database, item_id: str) -> Record:
    """One variant's options, price and stock. Takes an item id, not a product id."""

    def has_item(product: Record) -> bool:
        return any(db.same_id(item_id, key) for key in product["variants"])

    products = db["products"].where(has_item)
    if not products:
        raise ToolError(f"There is no item {item_id!r}.")
    return _variant(db, products[0], item_id)


@tool()
def calculate(db: Database, expression: str) -> str:
    """Work out a sum such as '(19.90 + 5) * 2', to two decimal places."""
    return str(round(evaluate(expression), 2))


@tool("irreversible")
def cancel_pending_order(
    db: Database, order_id: str, reason: Literal["no longer needed", "ordered by mistake"]
) -> Record:
    """Cancel a whole pending order and refund it. Cannot be undone: get the customer's yes first."""
    order = _order_with_status(db, order_id, "pending")
    for method_id, amount in _still_paid(order).items():
        _record_transaction(db, order, "refund", amount, method_id)
    order.update(status="cancelled", cancel_reason=reason)
    return _shown(order)


@tool("irreversible")
def return_delivered_order_items(db: Database, order_id: str, item_ids: list[str], payment_method_id: str) -> Record:
    """Start a return of delivered items, refunded to the method that paid or to a gift card. List an item
    id once for each unit. Works once for an order, and cannot be undone: get the customer's yes first."""
    order = _order_with_status(db, order_id, "delivered")
    method = _payment_method(db, order, payment_method_id)
    if method["source"] != "gift_card" and method["id"] != order["payment_history"][0]["payment_method_id"]:
        raise ToolError("A refund goes to the method that paid for the order, or to a gift card.")
    returned = sorted(item["item_id"] for item in _ordered_items(db, order, item_ids))
    order.update(status="return requested", return_items=returned, return_payment_method_id=method["id"])
    return _shown(order)


@tool("irreversible")
def exchange_delivered_order_items(
    db: Database, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Record:
    """Exchange delivered items for variants of the same products; the two lists pair up by position. The
    payment method settles the difference. Works once for an order, and cannot be undone: get the
    customer's yes first."""
    order = _order_with_status(db, order_id, "delivered")
    swaps, difference = _swaps(db, order, item_ids, new_item_ids)
    method = _payment_method(db, order, payment_method_id, difference)
    order.update(
        status="exchange requested",
        exchange_items=sorted(item["item_id"] for item, _ in swaps),
        exchange_new_items=sorted(variant["item_id"] for _, variant in swaps),
        exchange_payment_method_id=method["id"],
        exchange_price_difference=difference,
    )
    return _shown(order)


@tool("irreversible")
def modify_pending_order_items(
    db: Database, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Record:
    """Change items of a pending order to other variants of the same products; the two lists pair up by
    position. The payment method settles the difference. Afterwards the order can be neither changed nor
    cancelled: collect every change, and get the customer's yes first."""
    order = _order_with_status(db, order_id, "pending")
    swaps, difference = _swaps(db, order, item_ids, new_item_ids)
    method = _payment_method(db, order, payment_method_id, difference)
    for item, variant in swaps:
        if item["item_id"] == variant["item_id"]:
            raise ToolError(f"Item {item['item_id']} would be changed to itself.")
        item.update(item_id=variant["item_id"], price=variant["price"], options=dict(variant["options"]))
    kind = "payment" if difference > 0 else "refund"
    _record_transaction(db, order, kind, abs(difference), method["id"])
    order["status"] = "pending (item modified)"
    return _shown(order)


@tool("irreversible")
def modify_pending_order_payment(db: Database, order_id: str, payment_method_id: str) -> Record:
    """Pay for a pending order by another of the customer's methods, and refund the first. Works once for
    an order, and cannot be undone: get the customer's yes first."""
    order = _order_with_status(db, order_id, "pending", "pending (item modified)")
    paid, *later = order["payment_history"]
    if later or paid["transaction_type"] != "payment":
        raise ToolError("The payment of this order has been changed before.")
    method = _payment_method(db, order, payment_method_id, paid["amount"])
    if method["id"] == paid["payment_method_id"]:
        raise ToolError("The order is already paid by that method.")
    _record_transaction(db, order, "payment", paid["amount"], method["id"])
    _record_transaction(db, order, "refund", paid["amount"], paid["payment_method_id"])
    return _shown(order)


@tool("needs_confirmation")
def modify_pending_order_address(
    db: Database, order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Record:
    """Ship a pending order somewhere else. address1 is the street, address2 the suite or '', state a
    two-letter code, and country is written 'USA'. Get the customer's yes first."""
    order = _order_with_status(db, order_id, "pending", "pending (item modified)")
    order["address"].update(address1=address1, address2=address2, city=city, country=country, state=state, zip=zip)
    return _shown(order)


@tool("needs_confirmation")
def modify_user_address(
    db: Database, user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Record:
    """Change the address on a customer's account; orders keep theirs. address1 is the street, address2
    the suite or '', state a two-letter code, and country is written 'USA'. Get the customer's yes first."""
    user = db["users"].lookup(user_id, "user")
    user["address"].update(address1=address1, address2=address2, city=city, country=country, state=state, zip=zip)
    return user


def _comparable(db: Database, text: str) -> str:
    if db.strict_ids:
        return text.lower()
    return text.lower().strip()


def _first_user_id(users: list[Record]) -> str:
    if not users:
        raise ToolError("No customer matches those details.")
    return users[0]["user_id"]


def _shown(order: Record) -> Record:
    return order | {key: order.get(key) for key in _SET_BY_LATER_STEPS}


def _order_with_status(db: Database, order_id: str, *statuses: str) -> Record:
    order = db["orders"].lookup(order_id, "order")
    if order["status"] not in statuses:
        raise ToolError(f"This needs a {statuses[0]} order, and {order['order_id']} is {order['status']}.")
    return order


def _ordered_items(db: Database, order: Record, item_ids: list[str]) -> list[Record]:
    """A line of the order for each id, none of them twice."""
    if not item_ids:
        raise ToolError("Name at least one item.")
    remaining: list[Record] = list(order["items"])
    chosen: list[Record] = []
    for item_id in item_ids:
        places = [place for place, item in enumerate(remaining) if db.same_id(item_id, item["item_id"])]
        if not places:
            raise ToolError(f"Item {item_id!r} is not in the order, or not that many times.")
        chosen.append(remaining.pop(places[0]))
    return chosen


def _variant(db: Database, product: Record, item_id: str) -> Record:
    for key, variant in product["variants"].items():
        if db.same_id(item_id, key):
            return variant
    raise ToolError(f"Item {item_id!r} is not a variant of {product['name']}.")


def _swaps(
    db: Database, order: Record, item_ids: list[str], new_item_ids: list[str]
) -> tuple[list[tuple[Record, Record]], float]:
    """Each ordered item with its replacement, and how much more they cost in all."""
    if len(item_ids) != len(new_item_ids):
        raise ToolError("Give one new item for each old one.")
    swaps: list[tuple[Record, Record]] = []
    for item, new_id in zip(_ordered_items(db, order, item_ids), new_item_ids, strict=True):
        variant = _variant(db, db["products"][item["product_id"]], new_id)
        if not variant["available"]:
            raise ToolError(f"Item {new_id!r} is out of stock.")
        swaps.append((item, variant))
    difference = sum(variant["price"] - item["price"] for item, variant in swaps)
    return swaps, round(difference, 2)


def _payment_method(db: Database, order: Record, method_id: str, to_cover: float = 0) -> Record:
    for key, method in db["users"][order["user_id"]]["payment_methods"].items():
        if db.same_id(method_id, key):
            if method["source"] == "gift_card" and method["balance"] < to_cover:
                raise ToolError(f"The gift card holds ${method['balance']:.2f}, less than ${to_cover:.2f}.")
            return method
    raise ToolError(f"The customer has no payment method {method_id!r}.")


def _still_paid(order: Record) -> dict[str, float]:
    """What each method has paid, minus what it got back."""
    net = Counter[str]()
    for entry in order["payment_history"]:
        sign = 1 if entry["transaction_type"] == "payment" else -1
        net[entry["payment_method_id"]] += sign * round(entry["amount"] * 100)
    return {method_id: cents / 100 for method_id, cents in net.items() if cents > 0}


def _record_transaction(db: Database, order: Record, kind: str, amount: float, method_id: str) -> None:
    order["payment_history"].append({"transaction_type": kind, "amount": amount, "payment_method_id": method_id})
    method = db["users"][order["user_id"]]["payment_methods"].get(method_id, {})
    if method.get("source") == "gift_card":
        change = amount if kind == "refund" else -amount
        method["balance"] = round(method["balance"] + change, 2)
