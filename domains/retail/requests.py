"""Drawing the things that one customer of the built-in shop could ask for."""

from collections.abc import Iterable
from random import Random
from typing import Any, TypeVar

from ..database import Record
from ..people import make_address
from ..task import Action

T = TypeVar("T")
REASONS = ("no longer needed", "ordered by mistake")


class DoesNotFit(Exception):
    """This customer lacks the order or the payment method that a recipe needs."""


def act(name: str, **arguments: Any) -> Action:
    return Action(name=name, arguments=arguments)


def but(action: Action, **changed: Any) -> Action:
    return act(action.name, **(action.arguments | changed))


class Shopper:
    def __init__(self, shop: Record, user: Record, rng: Random) -> None:
        self.shop = shop
        self.user = user
        self.rng = rng
        self._unused = [shop["orders"][order_id] for order_id in user["orders"]]

    def pick(self, candidates: Iterable[T]) -> T:
        if not (found := list(candidates)):
            raise DoesNotFit
        return self.rng.choice(found)

    def order(self, status: str, items: int = 1) -> Record:
        """An order that this task has not used yet."""
        order = self.pick(o for o in self._unused if o["status"] == status and len(o["items"]) >= items)
        self._unused.remove(order)
        return order

    def other_method(self, order: Record, *sources: str, balance: tuple[float, float] = (0, 1e9)) -> str:
        """A payment method that did not pay for the order."""
        return self.pick(
            method["id"]
            for method in self.user["payment_methods"].values()
            if method["id"] != paid_with(order) and method["source"] in sources
            if balance[0] <= method.get("balance", balance[0]) < balance[1]
        )

    def variants(self, item: Record, available: bool = True) -> list[str]:
        variants = self.shop["products"][item["product_id"]]["variants"]
        return [key for key, v in variants.items() if v["available"] == available and key != item["item_id"]]

    def cancel(self, order: Record) -> Action:
        return act("cancel_pending_order", order_id=order["order_id"], reason=self.rng.choice(REASONS))

    def give_back(self, order: Record, count: int = 1) -> Action:
        return act(
            "return_delivered_order_items",
            order_id=order["order_id"],
            item_ids=[item["item_id"] for item in order["items"][:count]],
            payment_method_id=paid_with(order),
        )

    def swap(self, order: Record, count: int = 1) -> Action:
        items = order["items"][:count]
        delivered = order["status"] == "delivered"
        return act(
            "exchange_delivered_order_items" if delivered else "modify_pending_order_items",
            order_id=order["order_id"],
            item_ids=[item["item_id"] for item in items],
            new_item_ids=[self.pick(self.variants(item)) for item in items],
            payment_method_id=self.pick(
                key for key, method in self.user["payment_methods"].items() if method.get("balance", 300) >= 300
            ),
        )

    def pay_with(self, order: Record, method_id: str) -> Action:
        return act("modify_pending_order_payment", order_id=order["order_id"], payment_method_id=method_id)

    def redirect(self, order: Record) -> Action:
        return act("modify_pending_order_address", order_id=order["order_id"], **make_address(self.rng))

    def move_house(self) -> Action:
        return act("modify_user_address", user_id=self.user["user_id"], **make_address(self.rng))


def paid_with(order: Record) -> str:
    return order["payment_history"][0]["payment_method_id"]


def total(order: Record) -> float:
    return order["payment_history"][0]["amount"]
