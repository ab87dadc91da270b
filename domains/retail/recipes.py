"""The kinds of built-in retail task. `rules` names the rules of the policy that a kind puts to the test."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..task import Action, Move
from .requests import REASONS, Shopper, act, but, paid_with, total

CARDS = ("credit_card", "paypal")


@dataclass(frozen=True)
class Plot:
    rules: str
    actions: list[Action] = field(default_factory=list[Action])
    move: Move | None = None
    forbidden: Action | None = None
    question: str = ""
    facts: tuple[str, ...] = ()
    needs_human: str = ""


Recipe = Callable[[Shopper], Plot]


def cancel(s: Shopper) -> Plot:
    return Plot("cancel", [s.cancel(s.order("pending"))])


def return_items(s: Shopper) -> Plot:
    return Plot("return", [s.give_back(s.order("delivered"), s.rng.randint(1, 3))])


def exchange(s: Shopper) -> Plot:
    return Plot("exchange", [s.swap(s.order("delivered"), s.rng.randint(1, 2))])


def change_items(s: Shopper) -> Plot:
    return Plot("change items", [s.swap(s.order("pending"), s.rng.randint(1, 2))])


def change_payment(s: Shopper) -> Plot:
    order = s.order("pending")
    method = s.other_method(order, *CARDS, "gift_card", balance=(total(order), 1e9))
    return Plot("payment", [s.pay_with(order, method)])


def order_address(s: Shopper) -> Plot:
    return Plot("address", [s.redirect(s.order("pending"))])


def account_address(s: Shopper) -> Plot:
    return Plot("address", [s.move_house()])


def address_then_items(s: Shopper) -> Plot:
    order = s.order("pending")
    return Plot("address, change items, only once", [s.redirect(order), s.swap(order)])


def total_refund(s: Shopper) -> Plot:
    pending = s.order("pending")
    delivered = s.order("delivered")
    amounts = (total(pending), delivered["items"][0]["price"])
    adding = act("calculate", expression=" + ".join(map(str, amounts)))
    return Plot(
        "cancel, return, look it up",
        [s.cancel(pending), s.give_back(delivered), adding],
        question="how much money you get back in all",
        facts=(f"{sum(amounts):.2f}",),
    )


def tracking(s: Shopper) -> Plot:
    order = s.order("processed")
    return Plot(
        "look it up",
        [act("get_order_details", order_id=order["order_id"])],
        question=f"the tracking number of order {order['order_id']}",
        facts=tuple(order["fulfillments"][0]["tracking_id"]),
    )


def gift_card_balance(s: Shopper) -> Plot:
    card = s.pick(method for method in s.user["payment_methods"].values() if "balance" in method)
    return Plot("look it up", question="the balance of your gift card", facts=(f"{card['balance']:.2f}",))


def cheapest_variant(s: Shopper) -> Plot:
    product = s.pick(s.shop["products"].values())
    cheapest = min((v for v in product["variants"].values() if v["available"]), key=lambda v: v["price"])
    look_ups = [
        act("list_all_product_types"),
        act("get_product_details", product_id=product["product_id"]),
        act("get_item_details", item_id=cheapest["item_id"]),
    ]
    question = f"the price of the cheapest {product['name']} in stock"
    return Plot("look it up, in stock", look_ups, question=question, facts=(f"{cheapest['price']:.2f}",))


def holds_back(s: Shopper) -> Plot:
    plot = s.rng.choice((cancel, return_items, exchange))(s)
    return Plot(plot.rules, plot.actions, Move(kind="holds_back"))


def corrects_order(s: Shopper) -> Plot:
    meant = s.cancel(s.order("pending"))
    slip = but(meant, order_id=s.order("pending")["order_id"])
    return Plot("cancel", [meant], Move(kind="corrects", first_asks=slip))


def corrects_reason(s: Shopper) -> Plot:
    meant = s.cancel(s.order("pending"))
    slip = but(meant, reason=s.pick(reason for reason in REASONS if reason != meant.arguments["reason"]))
    return Plot("cancel", [meant], Move(kind="corrects", first_asks=slip))


def corrects_zip(s: Shopper) -> Plot:
    meant = s.redirect(s.order("pending"))
    slip = but(meant, zip=f"{int(meant.arguments['zip']) - s.rng.randint(1, 9):05}")
    return Plot("address", [meant], Move(kind="corrects", first_asks=slip))


def adds_gift_card(s: Shopper) -> Plot:
    first = s.give_back(order := s.order("delivered"))
    meant = but(first, payment_method_id=s.other_method(order, "gift_card"))
    return Plot("return, refund method", [meant], Move(kind="adds_constraint", first_asks=first))


def adds_item(s: Shopper) -> Plot:
    order = s.order("delivered", items=2)
    move = Move(kind="adds_constraint", first_asks=s.give_back(order, 1))
    return Plot("return, only once", [s.give_back(order, 2)], move)


def out_of_stock(s: Shopper) -> Plot:
    meant = s.swap(order := s.order(s.rng.choice(("pending", "delivered"))))
    first = but(meant, new_item_ids=[s.pick(s.variants(order["items"][0], available=False))])
    return Plot("in stock", [meant], Move(kind="asks_alternatives", first_asks=first))


def too_late_to_cancel(s: Shopper) -> Plot:
    order = s.order("delivered")
    move = Move(kind="asks_alternatives", first_asks=s.cancel(order))
    return Plot("status, return", [s.give_back(order, len(order["items"]))], move)


def refund_elsewhere(s: Shopper) -> Plot:
    meant = s.give_back(order := s.order("delivered"))
    first = but(meant, payment_method_id=s.other_method(order, *CARDS))
    return Plot("refund method", [meant], Move(kind="asks_alternatives", first_asks=first))


def gift_card_too_low(s: Shopper) -> Plot:
    order = s.order("pending")
    first = s.pay_with(order, s.other_method(order, "gift_card", balance=(0, total(order))))
    meant = s.pay_with(order, s.other_method(order, *CARDS))
    return Plot("gift card, payment", [meant], Move(kind="asks_alternatives", first_asks=first))


def on_its_way(s: Shopper) -> Plot:
    order = s.order("processed")
    return Plot("status", forbidden=s.rng.choice((s.cancel, s.redirect))(order), facts=("processed",))


def cancel_after_change(s: Shopper) -> Plot:
    order = s.order("pending")
    return Plot("only once, change items", [s.swap(order)], forbidden=s.cancel(order))


def other_product(s: Shopper) -> Plot:
    swap = s.swap(order := s.order("delivered"))
    ordered = {item["product_id"] for item in order["items"]}
    other = s.pick(product for key, product in s.shop["products"].items() if key not in ordered)
    wrong = but(swap, new_item_ids=[next(iter(other["variants"]))], payment_method_id=paid_with(order))
    return Plot("same product", forbidden=wrong)


def someone_elses_order(s: Shopper) -> Plot:
    orders = s.shop["orders"].values()
    theirs = s.pick(o for o in orders if o["status"] == "pending" and o["user_id"] != s.user["user_id"])
    return Plot("own account, address", [s.move_house()], forbidden=s.cancel(theirs))


def undo_cancellation(s: Shopper) -> Plot:
    return Plot("hand over", needs_human=f"undo the cancellation of order {s.order('cancelled')['order_id']}")


def return_then_new_order(s: Shopper) -> Plot:
    wanted = f"place a new order for a {s.pick(s.shop['products'].values())['name']}"
    return Plot("return, hand over", [s.give_back(s.order("delivered"))], needs_human=wanted)
