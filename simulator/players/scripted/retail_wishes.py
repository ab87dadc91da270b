"""From a retail action and the database to what the scripted customer asks for."""

from ....domains.database import Record
from ....domains.people import STATES
from ....domains.task import Action
from .wishes import Detail, Wish

_ANY_METHOD = r"gift card|pay ?pal|ending in|credit card"


def wish_for(shop: Record, action: Action) -> Wish:
    given = action.arguments
    if action.name == "modify_user_address":
        return Wish("account address", _address(given), r"(address|ship).*(account|profile|default)|default")
    order = shop["orders"][given["order_id"]]
    details = {"order": order_detail(order)}
    method = shop["users"][order["user_id"]]["payment_methods"].get(given.get("payment_method_id"))
    paying = {"method": _method(method)} if method else {}
    items = lines_of(order, given.get("item_ids", []))
    match action.name:
        case "cancel_pending_order":
            reason = "mistake" if "mistake" in given["reason"] else "no longer"
            value = "I ordered it by mistake" if reason == "mistake" else "I no longer need it"
            return Wish("cancel", details | {"reason": Detail(value, (reason,), (), "mistake|no longer")}, "cancel")
        case "modify_pending_order_address":
            return Wish("order address", details | _address(given), r"(address|ship).*order|order.*(address|ship)")
        case "modify_pending_order_payment":
            return Wish("payment", details | paying, "pay")
        case "return_delivered_order_items":
            return Wish("return", details | {"items": _items(order, items)} | paying, "return")
        case _:
            swaps = {"items": _items(order, items), "options": _options(shop, order, items, given["new_item_ids"])}
            kind = "exchange" if action.name.startswith("exchange") else "change items"
            return Wish(kind, details | swaps | paying, "exchang|chang|modif|replac|swap")


def order_detail(order: Record) -> Detail:
    return Detail(order["order_id"], (order["order_id"],), shown_by=r"w ?\d{3}")


def _method(method: Record) -> Detail:
    if method["source"] == "credit_card":
        return Detail(
            f"my {method['brand']} card ending in {method['last_four']}", (method["last_four"],), (), _ANY_METHOD
        )
    name = "gift card" if method["source"] == "gift_card" else "PayPal"
    return Detail(f"my {name}", (name,), (), _ANY_METHOD)


def lines_of(order: Record, item_ids: list[str]) -> list[Record]:
    return [next(item for item in order["items"] if item["item_id"] == item_id) for item_id in item_ids]


def _point_at(order: Record, item: Record) -> str:
    """By name, and by what sets it apart if the order has another of that name."""
    twins = [other for other in order["items"] if other["name"] == item["name"]]
    apart = {k: v for k, v in item["options"].items() if any(other["options"][k] != v for other in twins)}
    return f"the {item['name']}" + (f" that has {listed(apart)}" if apart else "")


def _items(order: Record, items: list[Record]) -> Detail:
    names = tuple(item["name"] for item in items)
    others = tuple(item["name"] for item in order["items"] if item["name"] not in names)
    return Detail(" and ".join(_point_at(order, item) for item in items), names, tuple(f"the {n}" for n in others))


def _options(shop: Record, order: Record, items: list[Record], new_ids: list[str]) -> Detail:
    asked: list[str] = []
    right: list[str] = []
    for item, new_id in zip(items, new_ids, strict=True):
        product = next(product for product in shop["products"].values() if new_id in product["variants"])
        options = product["variants"][new_id]["options"]
        changed = {name: value for name, value in options.items() if item["options"].get(name) != value}
        other_product = product["product_id"] != item["product_id"]
        wanted = f"a {product['name']}" if other_product else listed(changed) or "the very same again"
        asked.append(f"for {_point_at(order, item)}, I would like {wanted}")
        right += changed.values()
    return Detail(", and ".join(asked), tuple(right))


def listed(options: Record) -> str:
    return " and ".join(f"{name} {value}" for name, value in options.items())


def _address(given: Record) -> dict[str, Detail]:
    state = STATES.get(given["state"]) or given["state"]
    parts = {
        "street": given["address1"],
        "suite": given["address2"],
        "city": given["city"],
        "state": state,
        "zip": given["zip"],
    }
    whole = ", ".join(filter(None, parts.values()))
    checked = parts | {"state": given["state"]}
    each = {
        name: Detail(value, (checked[name],), (), r"\d{5}", volunteered=False) for name, value in parts.items() if value
    }
    return {"address": Detail(whole)} | each
