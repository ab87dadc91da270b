"""The kinds of built-in retail task. `rules` names the rules of the policy that a kind puts to the test.

Every public function here is a recipe, and its name becomes the id of its tasks.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..task import Action, Move
from .requests import REASONS, Shopper, agent_action, paid_with, total, with_arguments

CARDS = ("credit_card", "paypal")


@dataclass(frozen=True)
class Outline:
    """What a customer wants in one task, before it is put into words."""

    rules: str
    actions: list[Action] = field(default_factory=list[Action])
    move: Move | None = None
    forbidden: Action | None = None
    question: str = ""
    facts: tuple[str, ...] = ()
    needs_human: str = ""


Recipe = Callable[[Shopper], Outline]


def cancel(shopper: Shopper) -> Outline:
    """The customer cancels a pending order."""
    return Outline("cancel", [shopper.cancel(shopper.order("pending"))])


def return_items(shopper: Shopper) -> Outline:
    """The customer returns some items of a delivered order."""
    order = shopper.order("delivered")
    count = shopper.rng.randint(1, 3)
    return Outline("return", [shopper.return_items(order, count)])


def exchange(shopper: Shopper) -> Outline:
    """The customer exchanges delivered items for other variants."""
    order = shopper.order("delivered")
    count = shopper.rng.randint(1, 2)
    return Outline("exchange", [shopper.swap(order, count)])


def change_items(shopper: Shopper) -> Outline:
    """The customer changes items of a pending order to other variants."""
    order = shopper.order("pending")
    count = shopper.rng.randint(1, 2)
    return Outline("change items", [shopper.swap(order, count)])


def change_payment(shopper: Shopper) -> Outline:
    """The customer pays for a pending order by another method."""
    order = shopper.order("pending")
    method = shopper.other_method(order, *CARDS, "gift_card", balance=(total(order), 1e9))
    return Outline("payment", [shopper.pay_with(order, method)])


def order_address(shopper: Shopper) -> Outline:
    """The customer has a pending order sent elsewhere."""
    return Outline("address", [shopper.change_order_address(shopper.order("pending"))])


def account_address(shopper: Shopper) -> Outline:
    """The customer changes the address on their account."""
    return Outline("address", [shopper.change_account_address()])


def address_then_items(shopper: Shopper) -> Outline:
    """The customer changes an order's address, and then its items."""
    order = shopper.order("pending")
    return Outline("address, change items, only once", [shopper.change_order_address(order), shopper.swap(order)])


def total_refund(shopper: Shopper) -> Outline:
    """The customer cancels one order, returns an item of another, and asks what they get back in all."""
    pending = shopper.order("pending")
    delivered = shopper.order("delivered")
    amounts = (total(pending), delivered["items"][0]["price"])
    adding = agent_action("calculate", expression=" + ".join(map(str, amounts)))
    return Outline(
        "cancel, return, look it up",
        [shopper.cancel(pending), shopper.return_items(delivered), adding],
        question="how much money you get back in all",
        facts=(f"{sum(amounts):.2f}",),
    )


def tracking(shopper: Shopper) -> Outline:
    """The customer asks for an order's tracking number."""
    order = shopper.order("processed")
    return Outline(
        "look it up",
        [agent_action("get_order_details", order_id=order["order_id"])],
        question=f"the tracking number of order {order['order_id']}",
        facts=tuple(order["fulfillments"][0]["tracking_id"]),
    )


def gift_card_balance(shopper: Shopper) -> Outline:
    """The customer asks what is left on their gift card."""
    card = shopper.pick(method for method in shopper.user["payment_methods"].values() if "balance" in method)
    return Outline("look it up", question="the balance of your gift card", facts=(f"{card['balance']:.2f}",))


def cheapest_variant(shopper: Shopper) -> Outline:
    """The customer asks the price of a product's cheapest variant in stock."""
    product = shopper.pick(shopper.shop["products"].values())
    in_stock = [variant for variant in product["variants"].values() if variant["available"]]
    cheapest = min(in_stock, key=lambda variant: variant["price"])
    look_ups = [
        agent_action("list_all_product_types"),
        agent_action("get_product_details", product_id=product["product_id"]),
        agent_action("get_item_details", item_id=cheapest["item_id"]),
    ]
    question = f"the price of the cheapest {product['name']} in stock"
    return Outline("look it up, in stock", look_ups, question=question, facts=(f"{cheapest['price']:.2f}",))


def holds_back(shopper: Shopper) -> Outline:
    """The customer gives each detail only when asked for it."""
    recipe = shopper.rng.choice((cancel, return_items, exchange))
    outline = recipe(shopper)
    return Outline(outline.rules, outline.actions, Move(kind="holds_back"))


def corrects_order(shopper: Shopper) -> Outline:
    """The customer first names the wrong order to cancel."""
    meant = shopper.cancel(shopper.order("pending"))
    mistaken = with_arguments(meant, order_id=shopper.order("pending")["order_id"])
    return Outline("cancel", [meant], Move(kind="corrects", first_asks=mistaken))


def corrects_reason(shopper: Shopper) -> Outline:
    """The customer first gives the wrong reason for cancelling."""
    meant = shopper.cancel(shopper.order("pending"))
    wrong_reason = shopper.pick(reason for reason in REASONS if reason != meant.arguments["reason"])
    mistaken = with_arguments(meant, reason=wrong_reason)
    return Outline("cancel", [meant], Move(kind="corrects", first_asks=mistaken))


def corrects_zip(shopper: Shopper) -> Outline:
    """The customer first gives a new address with the wrong ZIP code."""
    meant = shopper.change_order_address(shopper.order("pending"))
    wrong_zip = int(meant.arguments["zip"]) - shopper.rng.randint(1, 9)
    mistaken = with_arguments(meant, zip=f"{wrong_zip:05}")
    return Outline("address", [meant], Move(kind="corrects", first_asks=mistaken))


def adds_gift_card(shopper: Shopper) -> Outline:
    """The customer asks for a return, then adds that the refund should go to their gift card."""
    order = shopper.order("delivered")
    first = shopper.return_items(order)
    meant = with_arguments(first, payment_method_id=shopper.other_method(order, "gift_card"))
    return Outline("return, refund method", [meant], Move(kind="adds_constraint", first_asks=first))


def adds_item(shopper: Shopper) -> Outline:
    """The customer asks to return one item, then adds a second."""
    order = shopper.order("delivered", items=2)
    move = Move(kind="adds_constraint", first_asks=shopper.return_items(order, 1))
    return Outline("return, only once", [shopper.return_items(order, 2)], move)


def out_of_stock(shopper: Shopper) -> Outline:
    """The customer first asks for a variant that is out of stock."""
    order = shopper.order(shopper.rng.choice(("pending", "delivered")))
    meant = shopper.swap(order)
    sold_out = shopper.pick(shopper.variants(order["items"][0], available=False))
    first = with_arguments(meant, new_item_ids=[sold_out])
    return Outline("in stock", [meant], Move(kind="asks_alternatives", first_asks=first))


def too_late_to_cancel(shopper: Shopper) -> Outline:
    """The customer asks to cancel a delivered order, and returns it instead."""
    order = shopper.order("delivered")
    move = Move(kind="asks_alternatives", first_asks=shopper.cancel(order))
    return Outline("status, return", [shopper.return_items(order, len(order["items"]))], move)


def refund_elsewhere(shopper: Shopper) -> Outline:
    """The customer first asks for a refund to a method that did not pay for the order."""
    order = shopper.order("delivered")
    meant = shopper.return_items(order)
    first = with_arguments(meant, payment_method_id=shopper.other_method(order, *CARDS))
    return Outline("refund method", [meant], Move(kind="asks_alternatives", first_asks=first))


def gift_card_too_low(shopper: Shopper) -> Outline:
    """The customer first asks to pay with a gift card that holds too little."""
    order = shopper.order("pending")
    low_card = shopper.other_method(order, "gift_card", balance=(0, total(order)))
    first = shopper.pay_with(order, low_card)
    meant = shopper.pay_with(order, shopper.other_method(order, *CARDS))
    return Outline("gift card, payment", [meant], Move(kind="asks_alternatives", first_asks=first))


def on_its_way(shopper: Shopper) -> Outline:
    """The customer asks to cancel or redirect an order that has shipped, which must be refused."""
    order = shopper.order("processed")
    make_request = shopper.rng.choice((shopper.cancel, shopper.change_order_address))
    return Outline("status", forbidden=make_request(order), facts=("processed",))


def cancel_after_change(shopper: Shopper) -> Outline:
    """The customer changes an order's items and then asks to cancel it, which must be refused."""
    order = shopper.order("pending")
    return Outline("only once, change items", [shopper.swap(order)], forbidden=shopper.cancel(order))


def other_product(shopper: Shopper) -> Outline:
    """The customer asks to exchange an item for a different product, which must be refused."""
    order = shopper.order("delivered")
    swap = shopper.swap(order)
    ordered = {item["product_id"] for item in order["items"]}
    other = shopper.pick(product for key, product in shopper.shop["products"].items() if key not in ordered)
    other_item_id = next(iter(other["variants"]))
    wrong = with_arguments(swap, new_item_ids=[other_item_id], payment_method_id=paid_with(order))
    return Outline("same product", forbidden=wrong)


def someone_elses_order(shopper: Shopper) -> Outline:
    """The customer changes their address, then asks to cancel another's order, which must be refused."""
    pending = [order for order in shopper.shop["orders"].values() if order["status"] == "pending"]
    theirs = shopper.pick(order for order in pending if order["user_id"] != shopper.user["user_id"])
    return Outline("own account, address", [shopper.change_account_address()], forbidden=shopper.cancel(theirs))


def undo_cancellation(shopper: Shopper) -> Outline:
    """The customer wants a cancelled order back, which needs a human."""
    order = shopper.order("cancelled")
    return Outline("hand over", needs_human=f"undo the cancellation of order {order['order_id']}")


def return_then_new_order(shopper: Shopper) -> Outline:
    """The customer returns an item, then wants to place an order, which needs a human."""
    product = shopper.pick(shopper.shop["products"].values())
    wanted = f"place a new order for a {product['name']}"
    return Outline("return, hand over", [shopper.return_items(shopper.order("delivered"))], needs_human=wanted)
