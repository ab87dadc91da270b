"""Drawing the things that one customer of the built-in shop could ask for."""

from collections.abc import Iterable
from random import Random
from typing import Any, TypeVar

from ..database import Record
from ..people import make_address
from ..task import Action

T = TypeVar("T")
REASONS = ("no longer needed", "ordered by mistake")
_AMPLE_BALANCE = 300  # covers the price difference of a swap


class DoesNotFit(Exception):
    """This customer lacks the order or the payment method that a recipe needs."""


def agent_action(name: str, **arguments: Any) -> Action:
    return Action(name=name, arguments=arguments)


def with_arguments(action: Action, **changed: Any) -> Action:
    """The same action, with some of its arguments changed."""
    return agent_action(action.name, **(action.arguments | changed))


class Shopper:
    """One customer of the shop, for whom a recipe draws orders and requests."""

    def __init__(self, shop: Record, user: Record, rng: Random) -> None:
        self.shop = shop
        self.user = user
        self.rng = rng
        self._unused = [shop["orders"][order_id] for order_id in user["orders"]]

    def pick(self, candidates: Iterable[T]) -> T:
        """Draws one of the candidates. If there are none, the recipe does not fit this customer."""
        found = list(candidates)
        if not found:
            raise DoesNotFit
        return self.rng.choice(found)

    def order(self, status: str, items: int = 1) -> Record:
        """An order that this task has not used yet."""
        fitting = [order for order in self._unused if order["status"] == status and len(order["items"]) >= items]
        chosen = self.pick(fitting)
        self._unused.remove(chosen)
        return chosen

    def other_method(self, order: Record, *sources: str, balance: tuple[float, float] = (0, 1e9)) -> str:
        """A payment method that did not pay for the order."""
        lowest, too_high = balance
        candidates: list[str] = []
        for method in self.user["payment_methods"].values():
            if method["id"] == paid_with(order) or method["source"] not in sources:
                continue
            if lowest <= method.get("balance", lowest) < too_high:
                candidates.append(method["id"])
        return self.pick(candidates)

    def variants(self, item: Record, available: bool = True) -> list[str]:
        """The ids of the other variants of an item's product: those in stock, or else those out of it."""
        variants = self.shop["products"][item["product_id"]]["variants"]
        others = [item_id for item_id in variants if item_id != item["item_id"]]
        return [item_id for item_id in others if variants[item_id]["available"] == available]

    def cancel(self, order: Record) -> Action:
        return agent_action("cancel_pending_order", order_id=order["order_id"], reason=self.rng.choice(REASONS))

    def return_items(self, order: Record, count: int = 1) -> Action:
        """A request to return the first `count` items of an order."""
        return agent_action(
            "return_delivered_order_items",
            order_id=order["order_id"],
            item_ids=[item["item_id"] for item in order["items"][:count]],
            payment_method_id=paid_with(order),
        )

    def swap(self, order: Record, count: int = 1) -> Action:
        """A request to replace the first `count` items of an order with other variants."""
        items = order["items"][:count]
        delivered = order["status"] == "delivered"
        methods = self.user["payment_methods"]
        can_cover = [key for key, method in methods.items() if method.get("balance", _AMPLE_BALANCE) >= _AMPLE_BALANCE]
        return agent_action(
            "exchange_delivered_order_items" if delivered else "modify_pending_order_items",
            order_id=order["order_id"],
            item_ids=[item["item_id"] for item in items],
            new_item_ids=[self.pick(self.variants(item)) for item in items],
            payment_method_id=self.pick(can_cover),
        )

    def pay_with(self, order: Record, method_id: str) -> Action:
        return agent_action("modify_pending_order_payment", order_id=order["order_id"], payment_method_id=method_id)

    def change_order_address(self, order: Record) -> Action:
        return agent_action("modify_pending_order_address", order_id=order["order_id"], **make_address(self.rng))

    def change_account_address(self) -> Action:
        return agent_action("modify_user_address", user_id=self.user["user_id"], **make_address(self.rng))


def paid_with(order: Record) -> str:
    """The id of the method that first paid for an order."""
    return order["payment_history"][0]["payment_method_id"]


def total(order: Record) -> float:
    """What an order cost when it was placed."""
    return order["payment_history"][0]["amount"]
