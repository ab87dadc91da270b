"""A shopper's request, as the baseline agent pieces it together from what it heard."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ....domains.database import Record
from ...language.normaliser import holds_words, says, words
from .listening import address_in, first_match, numbers, places_of

_REASONS = {
    "ordered by mistake": r"mistake|accident|not mean to|by error|wrong (thing|button)",
    "no longer needed": r"no longer|not need|not want|any ?more|no use",
}
_SOURCES = {"gift_card": r"gift", "paypal": r"pay ?pal", "credit_card": r"credit|visa|master ?card|card end"}
_STARTS_THE_WISH = {"like", "want", "need", "prefer", "into", "to", "for", "give", "make"}


@dataclass
class Wanted:
    """A line of the order, and the options that its replacement should have instead."""

    item: Record
    changes: dict[str, str] | None
    said: list[str]


@dataclass
class Request:
    order: Record | None = None
    wanted: list[Wanted] = field(default_factory=list[Wanted])
    method: Record | None = None
    reason: str | None = None
    address: dict[str, str] = field(default_factory=dict[str, str])


def piece_together(texts: list[str], order: Record | None, user: Record, product: Callable[[str], Record]) -> Request:
    """What was said later overrides what was said before."""
    request = Request(order)
    for text in texts:
        request.reason = first_match(text, _REASONS) or request.reason
        request.address |= address_in(text)
        request.method = _method(text, user, order) or request.method
        if order and (wanted := _items(text, order, product)):
            kept = [old for old in request.wanted if all(old.item is not new.item for new in wanted)]
            request.wanted = kept + wanted if says(text, r"also|as well|too\b") else wanted
    return request


def order_number(text: str) -> str | None:
    """The digits that were given as an order number, right or not."""
    runs = [run for run in numbers(text) if 6 <= len(run) <= 8]
    return next((run for run in runs if len(run) == 7), runs[0] if runs else None)


def _method(text: str, user: Record, order: Record | None) -> Record | None:
    methods: list[Record] = list(user["payment_methods"].values())
    if source := first_match(text, _SOURCES):
        methods = [method for method in methods if method["source"] == source]
        named = [m for m in methods if m.get("last_four") in numbers(text)] or [
            m for m in methods if "brand" in m and says(text, m["brand"])
        ]
        return next(iter(named or methods)) if len(named or methods) == 1 else None
    if order and says(text, r"original|same (card|way|method)|way i paid"):
        return user["payment_methods"].get(order["payment_history"][0]["payment_method_id"])
    return None


def _items(text: str, order: Record, product: Callable[[str], Record]) -> list[Wanted]:
    heard = words(text)
    names = {item["name"] for item in order["items"]}
    mentions = sorted((start, name) for name in names for start in places_of(name, heard))
    if not mentions and says(text, r"everything|all (of )?(the |it|them)|whole order"):
        return [Wanted(item, None, []) for item in order["items"]]
    wanted: list[Wanted] = []
    for (start, name), (end, _) in zip(mentions, [*mentions[1:], (len(heard), "")], strict=False):
        said = heard[start + len(words(name)) : end]
        cut = next((place for place, word in enumerate(said) if word in _STARTS_THE_WISH), 0)
        lines = [item for item in order["items"] if item["name"] == name]
        free = [item for item in lines if all(item is not taken.item for taken in wanted)]
        if not free:  # the same line again
            free = lines[-1:]
            wanted = [taken for taken in wanted if taken.item is not lines[-1]]
        item = max(free, key=lambda line: sum(_states(said[:cut] or said, *o) for o in line["options"].items()))
        wanted.append(Wanted(item, _changes(said[cut:], item, product), said[cut:]))
    return wanted


def _changes(said: list[str], item: Record, product: Callable[[str], Record]) -> dict[str, str] | None:
    if not said:
        return None
    variants = product(item["product_id"])["variants"].values()
    values = {
        name: sorted({v["options"][name] for v in variants}, key=lambda v: (-len(v), v)) for name in item["options"]
    }
    changes = {name: value for name in values for value in reversed(values[name]) if _states(said, name, value)}
    for name in values.keys() - changes.keys():
        # A value alone will do, if no other option could have it.
        others = {value for other in values if other != name for value in values[other]} | {"yes", "no", "none"}
        telling = (value for value in values[name] if value not in others and re.search(r"[a-zA-Z]{3}", value))
        if value := next((value for value in telling if holds_words(said, words(value))), None):
            changes[name] = value
    return changes or ({} if "same" in said or "identical" in said else None)


def _states(said: list[str], name: str, value: str) -> bool:
    return holds_words(said, words(f"{name} {value}"))
