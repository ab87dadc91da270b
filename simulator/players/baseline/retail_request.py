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
    """As much of a request for a change as the customer has told so far."""

    order: Record | None = None
    wanted: list[Wanted] = field(default_factory=list[Wanted])
    method: Record | None = None
    reason: str | None = None
    address: dict[str, str] = field(default_factory=dict[str, str])


def piece_together(texts: list[str], order: Record | None, user: Record, product: Callable[[str], Record]) -> Request:
    """Gather one request from several messages. What was said later overrides what was said before."""
    request = Request(order)
    for text in texts:
        request.reason = first_match(text, _REASONS) or request.reason
        request.address |= address_in(text)
        request.method = _method(text, user, order) or request.method
        if not order:
            continue
        wanted = _items(text, order, product)
        if wanted and says(text, r"also|as well|too\b"):
            kept = [old for old in request.wanted if not _is_among(old.item, wanted)]
            request.wanted = kept + wanted
        elif wanted:
            request.wanted = wanted
    return request


def order_number(text: str) -> str | None:
    """The digits that were given as an order number, right or not."""
    runs = [run for run in numbers(text) if 6 <= len(run) <= 8]
    for run in runs:
        if len(run) == 7:
            return run
    return runs[0] if runs else None


def _method(text: str, user: Record, order: Record | None) -> Record | None:
    methods: list[Record] = list(user["payment_methods"].values())
    if source := first_match(text, _SOURCES):
        methods = [method for method in methods if method["source"] == source]
        by_digits = [method for method in methods if method.get("last_four") in numbers(text)]
        by_brand = [method for method in methods if "brand" in method and says(text, method["brand"])]
        candidates = by_digits or by_brand or methods
        return candidates[0] if len(candidates) == 1 else None
    if order and says(text, r"original|same (card|way|method)|way i paid"):
        return user["payment_methods"].get(order["payment_history"][0]["payment_method_id"])
    return None


def _items(text: str, order: Record, product: Callable[[str], Record]) -> list[Wanted]:
    mentions = _mentions(words(text), order)
    if not mentions and says(text, r"everything|all (of )?(the |it|them)|whole order"):
        return [Wanted(item, None, []) for item in order["items"]]
    wanted: list[Wanted] = []
    for name, said in mentions:
        wish_start = next((place for place, word in enumerate(said) if word in _STARTS_THE_WISH), 0)
        description = said[:wish_start] or said
        wish = said[wish_start:]
        lines = [item for item in order["items"] if item["name"] == name]
        free = [item for item in lines if not _is_among(item, wanted)]
        if free:
            item = _best_described(free, description)
        else:  # the same line again
            item = lines[-1]
            wanted = [taken for taken in wanted if taken.item is not item]
        wanted.append(Wanted(item, _changes(wish, item, product), wish))
    return wanted


def _mentions(heard: list[str], order: Record) -> list[tuple[str, list[str]]]:
    """Each name of an ordered item that was heard, with the words from there to the next such name."""
    found: list[tuple[int, str]] = []
    for name in {item["name"] for item in order["items"]}:
        found += [(start, name) for start in places_of(name, heard)]
    found.sort()
    bounds = [start for start, _ in found] + [len(heard)]
    mentions: list[tuple[str, list[str]]] = []
    for (start, name), end in zip(found, bounds[1:], strict=True):
        after_name = start + len(words(name))
        mentions.append((name, heard[after_name:end]))
    return mentions


def _is_among(item: Record, wanted: list[Wanted]) -> bool:
    """By identity, because an order can have two equal lines."""
    return any(item is other.item for other in wanted)


def _best_described(items: list[Record], description: list[str]) -> Record:
    def options_stated(item: Record) -> int:
        return sum(_states(description, name, value) for name, value in item["options"].items())

    return max(items, key=options_stated)


def _changes(said: list[str], item: Record, product: Callable[[str], Record]) -> dict[str, str] | None:
    """The options that are to change. Empty for the very same again, and None if that was not said either."""
    if not said:
        return None
    values = _option_values(item, product(item["product_id"]))
    changes: dict[str, str] = {}
    for name in values:
        value = _value_with_name(said, name, values)
        if value is None:
            value = _value_alone(said, name, values)
        if value is not None:
            changes[name] = value
    if changes or "same" in said or "identical" in said:
        return changes
    return None


def _option_values(item: Record, product: Record) -> dict[str, list[str]]:
    """The values that each of the item's options can have, longest first."""
    values: dict[str, list[str]] = {}
    for name in item["options"]:
        offered = {variant["options"][name] for variant in product["variants"].values()}
        values[name] = sorted(offered, key=lambda value: (-len(value), value))
    return values


def _value_with_name(said: list[str], name: str, values: dict[str, list[str]]) -> str | None:
    return next((value for value in values[name] if _states(said, name, value)), None)


def _value_alone(said: list[str], name: str, values: dict[str, list[str]]) -> str | None:
    """A value without its option's name will do, if no other option could have it."""
    ambiguous = {"yes", "no", "none"}
    for other in values:
        if other != name:
            ambiguous.update(values[other])
    for value in values[name]:
        is_distinctive = value not in ambiguous and re.search(r"[a-zA-Z]{3}", value)
        if is_distinctive and holds_words(said, words(value)):
            return value
    return None


def _states(said: list[str], name: str, value: str) -> bool:
    return holds_words(said, words(f"{name} {value}"))
