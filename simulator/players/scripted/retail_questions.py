"""From the facts that a retail task wants told to the questions that bring them out."""

from collections.abc import Iterator

from ....domains.database import Database, Record
from ....domains.domain import Domain
from ....domains.task import Task
from ....values.matching import was_heard
from .retail_wishes import lines_of, listed, order_detail
from .wishes import CannotPlay, Wish

_Answered = tuple[Wish | None, str]
"""A question and its true answer. The question is None for what the agent tells unasked."""


def questions(domain: Domain, task: Task, user: Record) -> Iterator[Wish]:
    """The fewest questions whose true answers hold the facts that the task wants told."""
    open_facts = set(task.facts)
    if not open_facts:
        return
    world = domain.expected(task)
    answers = list(_answers(domain.mechanics.data.tables, world.snapshot(), task, user))
    while open_facts:
        question, answer = max(answers, key=lambda answered: len(_facts_in(answered[1], open_facts)))
        covered = _facts_in(answer, open_facts)
        if not covered:
            raise CannotPlay(f"no question that it knows has {min(open_facts)!r} for an answer")
        open_facts -= covered
        if question:
            yield question


def _facts_in(answer: str, facts: set[str]) -> set[str]:
    return {fact for fact in facts if was_heard(fact, answer)}


def _answers(before: Record, after: Database, task: Task, user: Record) -> Iterator[_Answered]:
    """Each question that could be asked once the changes are made, with its answer. The likelier come first."""
    touched = [action.arguments.get("order_id") for action in (*task.actions, *task.forbidden)]
    touched_first = sorted(user["orders"], key=lambda order_id: order_id not in touched)
    orders = [after["orders"][order_id] for order_id in touched_first]

    amounts = [_money_back(before["orders"][order["order_id"]], order) for order in orders]
    told_unasked = [after["orders"][action.arguments["order_id"]]["status"] for action in task.forbidden]
    told_unasked += [f"{abs(amount):.2f}" for amount in amounts if amount]
    yield None, "; ".join(told_unasked)

    refund_total = sum(amount for amount in amounts if amount > 0)
    yield Wish("ask refund total"), f"{refund_total:.2f}"

    methods = after["users"][user["user_id"]]["payment_methods"].values()
    balances_and_brands = [f"{method.get('balance', '')}; {method.get('brand', '')}" for method in methods]
    yield Wish("ask methods"), "; ".join(balances_and_brands)

    stocks = [(product["name"], _stock(product)) for product in _likely_products(before["products"], task, orders)]
    for name, stock in stocks:
        if _mentions(task.goal, name):
            yield Wish("ask count", subject=name), str(len(stock))
    for order in orders:
        tracking_ids = [parcel["tracking_id"] for parcel in order["fulfillments"]]
        yield Wish("ask tracking", {"order": order_detail(order)}), str(tracking_ids)
    for order in orders:
        yield Wish("ask order", {"order": order_detail(order)}), _describe_order(order)
    for name, stock in stocks:
        variants = [_describe_item(variant) for variant in stock]
        yield Wish("ask cheapest", subject=name), variants[0] if variants else ""
        yield Wish("ask stock", subject=name), "; ".join(variants)


def _likely_products(products: Record, task: Task, orders: list[Record]) -> list[Record]:
    """Those that the task looks up, then those that its goal names, then those that were ordered."""
    ids = [action.arguments.get("product_id") for action in task.actions]
    ids += [key for key, product in products.items() if _mentions(task.goal, product["name"])]
    for order in orders:
        ids += [item["product_id"] for item in order["items"]]
    return [products[key] for key in dict.fromkeys(ids) if key in products]


def _stock(product: Record) -> list[Record]:
    """The available variants, cheapest first."""
    available = [variant for variant in product["variants"].values() if variant["available"]]
    return sorted(available, key=lambda variant: variant["price"])


def _mentions(goal: str, product: str) -> bool:
    return product.lower().replace("-", "") in goal.lower().replace("-", "")


def _describe_order(order: Record) -> str:
    contents = "; ".join(f"{item['name']}; {_describe_item(item)}" for item in order["items"])
    address = "; ".join(order["address"].values())
    return f"{contents}; {_price_of(order['items']):.2f}; {address}"


def _describe_item(item: Record) -> str:
    return f"{listed(item['options'])}; {item['price']:.2f}"


def _price_of(items: list[Record]) -> float:
    return sum(item["price"] for item in items)


def _money_back(before: Record, after: Record) -> float:
    """What the changes to one order give back to the customer. Negative if they pay more."""
    if after["status"] == "cancelled" and before["status"] != "cancelled":
        return _price_of(after["items"])
    returned = lines_of(after, after.get("return_items") or [])
    paid_for_exchange = after.get("exchange_price_difference") or 0
    saved_by_changes = _price_of(before["items"]) - _price_of(after["items"])
    return round(saved_by_changes + _price_of(returned) - paid_for_exchange, 2)
