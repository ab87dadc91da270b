"""A retail action in the second person, as a model customer is told what it wants."""

from ..database import Record
from ..people import write_address
from ..task import Action


def describe_request(action: Action, shop: Record) -> str:
    """An action in the words that follow "You want to"."""
    given = action.arguments
    if action.name == "modify_user_address":
        return f"change the address on your account to {write_address(given)}"
    order = shop["orders"][given["order_id"]]
    number = f"order {order['order_id']}"
    methods = shop["users"][order["user_id"]]["payment_methods"]
    method = None
    if "payment_method_id" in given:
        method = _describe_method(methods[given["payment_method_id"]])
    names = {item["item_id"]: item["name"] for item in order["items"]}
    items = [f"the {names[item_id]}" for item_id in given.get("item_ids", ())]
    match action.name:
        case "cancel_pending_order":
            return f"cancel {number} (your reason: {given['reason']})"
        case "modify_pending_order_address":
            return f"have {number} sent to {write_address(given)}"
        case "modify_pending_order_payment":
            return f"pay for {number} with {method} instead"
        case "return_delivered_order_items":
            return f"return {' and '.join(items)} from {number}, with the refund going to {method}"
        case _:
            verb = "exchange" if action.name.startswith("exchange") else "replace"
            wanted = (_describe_variant(item_id, shop) for item_id in given["new_item_ids"])
            swaps = ", and ".join(f"{old} with {new}" for old, new in zip(items, wanted, strict=True))
            return f"{verb}, in {number}, {swaps}, settling any difference with {method}"


def _describe_method(method: Record) -> str:
    if method["source"] == "credit_card":
        return f"your {method['brand']} card ending in {method['last_four']}"
    if method["source"] == "gift_card":
        return "your gift card"
    return "your PayPal account"


def _describe_variant(item_id: str, shop: Record) -> str:
    product = next(product for product in shop["products"].values() if item_id in product["variants"])
    options = ", ".join(f"{name}: {value}" for name, value in product["variants"][item_id]["options"].items())
    return f"the {product['name']} variant ({options})"
