"""How the baseline agent puts the shop's records into words."""

from ....domains.database import Record
from ....domains.people import write_address
from ...language.normaliser import says


def name_method(method: Record) -> str:
    if method["source"] == "credit_card":
        return f"your {method['brand']} ending in {method['last_four']}"
    return "your gift card" if method["source"] == "gift_card" else "your PayPal account"


def name_options(options: Record) -> str:
    return ", ".join(f"{name} {value}" for name, value in options.items())


def about_tracking(order: Record) -> str:
    ids = [number for parcel in order["fulfillments"] for number in parcel["tracking_id"]]
    return f"The tracking number is {' and '.join(ids)}." if ids else "That order has no tracking number yet."


def about_order(order: Record) -> str:
    items = (
        f"It has the {i['name']} with {name_options(i['options'])}, at ${i['price']:,.2f}." for i in order["items"]
    )
    total = sum(item["price"] for item in order["items"])
    return (
        f"Order {order['order_id']} is {order['status']}. {' '.join(items)} The total is ${total:,.2f}, "
        f"and the address is {write_address(order['address'])}."
    )


def about_payment_methods(user: Record) -> str:
    methods = (
        name_method(method) + (f", with a balance of ${method['balance']:,.2f}" if "balance" in method else "")
        for method in user["payment_methods"].values()
    )
    return f"On file I have {'; '.join(methods)}."


def about_product(product: Record, question: str = "") -> str:
    stock = sorted((v for v in product["variants"].values() if v["available"]), key=lambda v: v["price"])
    count = f"We have {len(stock)} kinds of {product['name']} in stock."
    if says(question, "how many") or not stock:
        return count
    offers = [f"{name_options(variant['options'])}, at ${variant['price']:,.2f}" for variant in stock]
    return (
        f"The cheapest has {offers[0]}." if says(question, "cheapest") else f"{count} They have {'; or '.join(offers)}."
    )
