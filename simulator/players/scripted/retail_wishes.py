"""From a retail action and the database to what the scripted customer asks for."""

from ....domains.database import Record
from ....domains.task import Action
from ....values.english import ENGLISH
from .wishes import Detail, Wish

_ANY_METHOD = r"gift card|pay ?pal|ending in|credit card"
_ANY_REASON = r"mistake|no longer"


def wish_for(shop: Record, action: Action) -> Wish:
    """What a customer would ask for, to get the agent to take this action."""
    given = action.arguments
    if action.name == "modify_user_address":
        return Wish("account address", _address(given), r"(address|ship).*(account|profile|default)|default")
    order = shop["orders"][given["order_id"]]
    details = {"order": order_detail(order)}
    methods = shop["users"][order["user_id"]]["payment_methods"]
    method = methods.get(given.get("payment_method_id"))
    paying = {"method": _method(method)} if method else {}
    items = lines_of(order, given.get("item_ids", []))
    match action.name:
        case "cancel_pending_order":
            return Wish("cancel", details | {"reason": _reason(given["reason"])}, "cancel")
        case "modify_pending_order_address":
            return Wish("order address", details | _address(given), r"(address|ship).*order|order.*(address|ship)")
        case "modify_pending_order_payment":
            return Wish("payment", details | paying, "pay")
        case "return_delivered_order_items":
            details["items"] = _items(order, items)
            return Wish("return", details | paying, "return")
        case _:
            details["items"] = _items(order, items)
            details["options"] = _options(shop, order, items, given["new_item_ids"])
            kind = "exchange" if action.name.startswith("exchange") else "change items"
            return Wish(kind, details | paying, "exchang|chang|modif|replac|swap")


def order_detail(order: Record) -> Detail:
    """The order's number, as a detail of a wish."""
    return Detail(order["order_id"], right=(order["order_id"],), shown_by=r"w ?\d{3}")


def _reason(reason: str) -> Detail:
    if "mistake" in reason:
        return Detail("I ordered it by mistake", right=("mistake",), shown_by=_ANY_REASON)
    return Detail("I no longer need it", right=("no longer",), shown_by=_ANY_REASON)


def _method(method: Record) -> Detail:
    if method["source"] == "credit_card":
        card = f"my {method['brand']} card ending in {method['last_four']}"
        return Detail(card, right=(method["last_four"],), shown_by=_ANY_METHOD)
    name = "gift card" if method["source"] == "gift_card" else "PayPal"
    return Detail(f"my {name}", right=(name,), shown_by=_ANY_METHOD)


def lines_of(order: Record, item_ids: list[str]) -> list[Record]:
    """The order's item for each id. Raises `StopIteration` for an id that it does not have."""
    lines: list[Record] = []
    for item_id in item_ids:
        lines.append(next(item for item in order["items"] if item["item_id"] == item_id))
    return lines


def _refer_to(order: Record, item: Record) -> str:
    """By name, and by what sets it apart if the order has another of that name."""
    same_name = [other for other in order["items"] if other["name"] == item["name"]]
    distinctive: Record = {}
    for name, value in item["options"].items():
        if any(other["options"][name] != value for other in same_name):
            distinctive[name] = value
    if distinctive:
        return f"the {item['name']} that has {listed(distinctive)}"
    return f"the {item['name']}"


def _items(order: Record, items: list[Record]) -> Detail:
    names = tuple(item["name"] for item in items)
    others = tuple(f"the {item['name']}" for item in order["items"] if item["name"] not in names)
    said = " and ".join(_refer_to(order, item) for item in items)
    return Detail(said, right=names, wrong=others)


def _options(shop: Record, order: Record, items: list[Record], new_ids: list[str]) -> Detail:
    asked: list[str] = []
    right: list[str] = []
    for item, new_id in zip(items, new_ids, strict=True):
        product = next(product for product in shop["products"].values() if new_id in product["variants"])
        options = product["variants"][new_id]["options"]
        changed = {name: value for name, value in options.items() if item["options"].get(name) != value}
        if product["product_id"] != item["product_id"]:
            wanted = f"a {product['name']}"
        elif changed:
            wanted = listed(changed)
        else:
            wanted = "the very same again"
        asked.append(f"for {_refer_to(order, item)}, I would like {wanted}")
        right += changed.values()
    return Detail(", and ".join(asked), right=tuple(right))


def listed(options: Record) -> str:
    """An item's options in words, such as `color blue and size M`."""
    return " and ".join(f"{name} {value}" for name, value in options.items())


def _address(given: Record) -> dict[str, Detail]:
    state = ENGLISH.states.get(given["state"]) or given["state"]
    parts = {
        "street": given["address1"],
        "suite": given["address2"],
        "city": given["city"],
        "state": state,
        "zip": given["zip"],
    }
    whole = ", ".join(value for value in parts.values() if value)
    checked = parts | {"state": given["state"]}
    details = {"address": Detail(whole)}
    for name, value in parts.items():
        if value:
            details[name] = Detail(value, right=(checked[name],), shown_by=r"\d{5}", volunteered=False)
    return details
