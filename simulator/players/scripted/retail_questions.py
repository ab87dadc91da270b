"""From the facts that a retail task wants told to the questions that bring them out."""

from collections.abc import Iterator

from ....domains.database import Database, Record
from ....domains.domain import Domain
from ....domains.task import Task
from ...language.normaliser import was_heard
from .retail_wishes import lines_of, listed, order_detail
from .wishes import CannotPlay, Wish


def questions(domain: Domain, task: Task, user: Record) -> Iterator[Wish]:
    """The fewest questions whose true answers hold the facts that the task wants told."""
    open_facts = set(task.facts)
    if not open_facts:
        return
    world = domain.expected(task)
    answers = list(_answers(domain.mechanics.data.tables, world.snapshot(), task, user))
    while open_facts:
        covered = [{fact for fact in open_facts if was_heard(fact, answer)} for _, answer in answers]
        best = max(range(len(answers)), key=lambda place: len(covered[place]))
        if not covered[best]:
            raise CannotPlay(f"no question that it knows has {min(open_facts)!r} for an answer")
        open_facts -= covered[best]
        if question := answers[best][0]:
            yield question


def _answers(before: Record, after: Database, task: Task, user: Record) -> Iterator[tuple[Wish | None, str]]:
    """Each question that could be asked once the changes are made, with its answer. The likelier come first."""
    touched = [action.arguments.get("order_id") for action in (*task.actions, *task.forbidden)]
    orders = [after["orders"][key] for key in sorted(user["orders"], key=lambda key: key not in touched)]
    amounts = [_money_back(before["orders"][order["order_id"]], order) for order in orders]
    refused = [after["orders"][action.arguments["order_id"]]["status"] for action in task.forbidden]
    yield None, "; ".join([*refused, *(f"{abs(amount):.2f}" for amount in amounts if amount)])  # told unasked
    yield Wish("ask refund total"), f"{sum(amount for amount in amounts if amount > 0):.2f}"
    methods = after["users"][user["user_id"]]["payment_methods"].values()
    yield Wish("ask methods"), "; ".join(f"{m.get('balance', '')}; {m.get('brand', '')}" for m in methods)
    looked_up = [action.arguments.get("product_id") for action in task.actions]
    ordered = [item["product_id"] for order in orders for item in order["items"]]
    named = [key for key, product in before["products"].items() if _names(task.goal, product["name"])]
    products = [
        before["products"][key] for key in dict.fromkeys([*looked_up, *named, *ordered]) if key in before["products"]
    ]
    stocks = [
        (p["name"], sorted((v for v in p["variants"].values() if v["available"]), key=lambda v: v["price"]))
        for p in products
    ]
    for name, stock in stocks:
        if _names(task.goal, name):
            yield Wish("ask count", subject=name), str(len(stock))
    for order in orders:
        yield (
            Wish("ask tracking", {"order": order_detail(order)}),
            str([p["tracking_id"] for p in order["fulfillments"]]),
        )
    for order in orders:
        total = sum(item["price"] for item in order["items"])
        contents = "; ".join(f"{item['name']}; {_described(item)}" for item in order["items"])
        yield (
            Wish("ask order", {"order": order_detail(order)}),
            f"{contents}; {total:.2f}; {'; '.join(order['address'].values())}",
        )
    for name, stock in stocks:
        yield Wish("ask cheapest", subject=name), "; ".join(map(_described, stock[:1]))
        yield Wish("ask stock", subject=name), "; ".join(map(_described, stock))


def _names(goal: str, product: str) -> bool:
    return product.lower().replace("-", "") in goal.lower().replace("-", "")


def _described(item: Record) -> str:
    return f"{listed(item['options'])}; {item['price']:.2f}"


def _money_back(before: Record, after: Record) -> float:
    def total(order: Record) -> float:
        return sum(item["price"] for item in order["items"])

    if after["status"] == "cancelled" != before["status"]:
        return total(after)
    returned = lines_of(after, after.get("return_items") or [])
    exchanged = after.get("exchange_price_difference") or 0
    return round(total(before) - total(after) + sum(item["price"] for item in returned) - exchanged, 2)
