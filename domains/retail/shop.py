"""The built-in shop's database, drawn from a seed."""

from itertools import product as combinations
from pathlib import Path
from random import Random

from ...inputs.files import read_data
from ..database import Record
from ..people import Person, make_people

USERS = 140
STATUSES = ("pending", "pending", "delivered", "delivered", "processed", "cancelled")


def make_shop(seed: int) -> Record:
    """Draws the shop's products, users and orders."""
    rng = Random(f"shop/{seed}")
    catalogue = read_data(Path(__file__).with_name("catalogue.yaml"))
    products = [_product(name, entry, rng) for name, entry in catalogue.items()]
    users = [_user(person, rng) for person in make_people(USERS, rng)]
    order_numbers = iter(rng.sample(range(10**6, 10**7), USERS * len(STATUSES)))
    orders: list[Record] = []
    for user in users:
        for status in rng.sample(STATUSES, rng.randint(2, 4)):
            order_id = f"#W{next(order_numbers)}"
            orders.append(_order(order_id, user, status, products, rng))
            user["orders"].append(order_id)
    return {
        "products": {product["product_id"]: product for product in products},
        "users": {user["user_id"]: user for user in users},
        "orders": {order["order_id"]: order for order in orders},
    }


def _digits(count: int, rng: Random) -> str:
    return str(rng.randrange(10 ** (count - 1), 10**count))


def _product(name: str, entry: Record, rng: Random) -> Record:
    choices = list(combinations(*entry["options"].values()))
    count = min(len(choices), rng.randint(7, 10))
    variants: Record = {}
    for place, values in enumerate(rng.sample(choices, count)):
        item_id = _digits(10, rng)
        variants[item_id] = {
            "item_id": item_id,
            "options": dict(zip(entry["options"], values, strict=True)),
            "available": place % 4 != 3,  # every fourth is out of stock
            "price": round(entry["price"] * rng.uniform(0.9, 1.15), 2),
        }
    return {"name": name, "product_id": _digits(10, rng), "variants": variants}


def _payment_methods(rng: Random) -> list[Record]:
    card = {"source": "credit_card", "brand": rng.choice(("visa", "mastercard")), "last_four": _digits(4, rng)}
    low_balance = rng.randint(11, 40)
    high_balance = rng.randint(300, 900)
    gift_card = {"source": "gift_card", "balance": float(rng.choice((low_balance, high_balance)))}
    possible: list[Record] = [card, {"source": "paypal"}, gift_card]
    methods = rng.sample(possible, rng.randint(2, 3))
    for method in methods:
        method["id"] = f"{method['source']}_{_digits(7, rng)}"
    return methods


def _user(person: Person, rng: Random) -> Record:
    methods = _payment_methods(rng)
    return {
        "user_id": f"{person.first_name}_{person.last_name}_{_digits(4, rng)}".lower(),
        "name": {"first_name": person.first_name, "last_name": person.last_name},
        "address": person.address,
        "email": person.email,
        "payment_methods": {method["id"]: method for method in methods},
        "orders": [],
    }


def _order(order_id: str, user: Record, status: str, products: list[Record], rng: Random) -> Record:
    items: list[Record] = []
    for product in rng.sample(products, rng.randint(1, 3)):
        variant = rng.choice(list(product["variants"].values()))
        bought = {key: variant[key] for key in ("item_id", "price", "options")}
        items.append({"name": product["name"], "product_id": product["product_id"], **bought})
    total = round(sum(item["price"] for item in items), 2)
    payment = {"amount": total, "payment_method_id": rng.choice(list(user["payment_methods"]))}
    history = [{"transaction_type": "payment", **payment}]
    if status == "cancelled":
        history.append({"transaction_type": "refund", **payment})
    parcel = {"tracking_id": [_digits(12, rng)], "item_ids": [item["item_id"] for item in items]}
    return {
        "order_id": order_id,
        "user_id": user["user_id"],
        "address": dict(user["address"]),
        "items": items,
        "status": status,
        "fulfillments": [parcel] if status in ("processed", "delivered") else [],
        "payment_history": history,
    }
