"""How the baseline agent puts the shop's records into words."""

from ....domains.database import Record
from ....domains.people import write_address
from ...language.normaliser import says


def name_method(method: Record) -> str:
    """A payment method as the agent refers to it, such as `your gift card`."""
    if method["source"] == "credit_card":
        return f"your {method['brand']} ending in {method['last_four']}"
    if method["source"] == "gift_card":
        return "your gift card"
    return "your PayPal account"


def name_options(options: Record) -> str:
    """An item's options in words, such as `color blue, size M`."""
    return ", ".join(f"{name} {value}" for name, value in options.items())


def about_tracking(order: Record) -> str:
    """The answer to a customer who asks where an order is."""
    numbers: list[str] = []
    for parcel in order["fulfillments"]:
        numbers += parcel["tracking_id"]
    if not numbers:
        return "That order has no tracking number yet."
    return f"The tracking number is {' and '.join(numbers)}."


def about_order(order: Record) -> str:
    """An order's status, items, total and address, in sentences."""
    items = " ".join(_about_item(item) for item in order["items"])
    total = sum(item["price"] for item in order["items"])
    return (
        f"Order {order['order_id']} is {order['status']}. {items} The total is ${total:,.2f}, "
        f"and the address is {write_address(order['address'])}."
    )


def _about_item(item: Record) -> str:
    return f"It has the {item['name']} with {name_options(item['options'])}, at ${item['price']:,.2f}."


def about_payment_methods(user: Record) -> str:
    """A sentence that lists the account's payment methods, with their balances."""
    methods: list[str] = []
    for method in user["payment_methods"].values():
        described = name_method(method)
        if "balance" in method:
            described += f", with a balance of ${method['balance']:,.2f}"
        methods.append(described)
    return f"On file I have {'; '.join(methods)}."


def about_product(product: Record, question: str = "") -> str:
    """What is in stock of a product: how many kinds, the cheapest or all of them, as the question asks."""
    stock = [variant for variant in product["variants"].values() if variant["available"]]
    stock.sort(key=lambda variant: variant["price"])
    count = f"We have {len(stock)} kinds of {product['name']} in stock."
    if says(question, "how many") or not stock:
        return count
    offers = [f"{name_options(variant['options'])}, at ${variant['price']:,.2f}" for variant in stock]
    if says(question, "cheapest"):
        return f"The cheapest has {offers[0]}."
    return f"{count} They have {'; or '.join(offers)}."
