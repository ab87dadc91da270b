"""Whether two pieces of data mean the same: the arguments of two tool calls, or two stored fields."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, cast

from .language import english
from .phones import dialled
from .reading import Reading, read
from .value import Value, is_same

_MEASURED = ("money", "quantity", "range", "fraction", "date", "time", "email")
# Inside an identifier these only group its characters. At its end they may mean something, as in blood group A-.
_GROUPING = re.compile(r"""[\s#_'"()]|[-.,/:]+(?=\W*\w)|[.,]+$""")
_LONGEST_READ = 200


def same_number(first: float | Decimal, second: float | Decimal) -> bool:
    """Equal up to floating-point error. Whole numbers are compared exactly, as one may be an identifier."""
    if first == second:
        return True
    try:
        return bool(first % 1 or second % 1) and math.isclose(first, second, rel_tol=1e-12, abs_tol=1e-9)
    except ArithmeticError:
        return False


def is_number(value: Any) -> bool:
    """True and False are none."""
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def same_argument(expected: Any, given: Any, is_ordered: bool = False) -> bool:
    """Whether two arguments mean the same. A list's order counts only if `is_ordered`, and null is as left out."""
    if isinstance(expected, dict) and isinstance(given, dict):
        ours = cast(dict[str, Any], expected)
        theirs = cast(dict[str, Any], given)
        return all(same_argument(ours.get(key), theirs.get(key), is_ordered) for key in ours.keys() | theirs.keys())
    if isinstance(expected, list | tuple) and isinstance(given, list | tuple):
        lists = cast(tuple[Sequence[Any], Sequence[Any]], (expected, given))
        return same_items(*lists, lambda one, other: same_argument(one, other, is_ordered), is_ordered)
    return _same_scalar(expected, given)


def _same_scalar(expected: Any, given: Any) -> bool:
    if is_number(expected) and is_number(given):
        return same_number(expected, given)
    if all(isinstance(value, str) or is_number(value) for value in (expected, given)):
        return same_text(str(expected), str(given))
    return type(expected) is type(given) and expected == given


def same_items(first: Sequence[Any], second: Sequence[Any], same: Callable[[Any, Any], bool], is_ordered: bool) -> bool:
    """Whether the items pair up, each with one other."""
    if len(first) != len(second):
        return False
    if is_ordered:
        return all(map(same, first, second))
    unmatched = list(second)
    for item in first:
        place = next((place for place, other in enumerate(unmatched) if same(item, other)), None)
        if place is None:
            return False
        del unmatched[place]
    return True


def same_text(first: str, second: str) -> bool:
    """Letter case and the punctuation of an identifier never count. That of an amount, a date or an address does."""
    if first.casefold().split() == second.casefold().split():
        return True
    if same_values(first, second):
        return True
    if _GROUPING.sub("", first.casefold()) != _GROUPING.sub("", second.casefold()):
        return False
    return same_items(_measured(_read(first)), _measured(_read(second)), is_same, is_ordered=True)


def same_values(first: str, second: str) -> bool:
    """Whether two texts consist of the same typed values and of nothing else, as `14:30` and `2:30 PM` do."""
    if max(len(first), len(second)) > _LONGEST_READ:
        return False
    ours = _only_values(_read(first))
    theirs = _only_values(_read(second))
    if len(ours) == len(theirs) == 1 and "phone" in (ours[0].kind, theirs[0].kind):
        return not dialled(first).isdisjoint(dialled(second))
    return bool(ours) and same_items(ours, theirs, is_same, is_ordered=True)


def _read(data: str) -> Reading:
    """A tool takes its data in one form, whatever the language of the call."""
    return read(data, english())


def _only_values(text: Reading) -> list[Value]:
    rest = text.plain.text
    for value in reversed(text.values):
        rest = rest[: value.start] + rest[value.end :]
    return [] if rest.strip(" ,.") else text.values


def _measured(text: Reading) -> list[Value]:
    """The values whose punctuation is part of their meaning."""
    return [value for value in text.values if value.kind in _MEASURED or _has_point_or_sign(text, value)]


def _has_point_or_sign(text: Reading, value: Value) -> bool:
    return value.kind == "number" and not text.plain.text[value.start : value.end].isdigit()


def leaves(data: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each text and number in some JSON, as text, with the name of the field that holds it."""
    for field, value in scalars(data, name):
        if value not in (None, "") and not isinstance(value, bool):
            yield field, str(value)


def scalars(data: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """All in some JSON that is neither a list nor an object, with the name of the field that holds it."""
    if isinstance(data, dict):
        for key, value in cast(dict[str, Any], data).items():
            yield from scalars(value, key)
    elif isinstance(data, list):
        for item in cast(list[Any], data):
            yield from scalars(item, name)
    else:
        yield name, data
