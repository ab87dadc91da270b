"""Whether what was agreed in words matches a tool call."""

import re
from collections.abc import Iterator
from typing import Any, cast

from .....domains.database import loose_id
from .....simulator.language.normaliser import says, words
from .....simulator.records.events import ToolCall

_CHANGE = r"chang|modif|updat|upgrad|downgrad|switch|replac|swap|add\b|adding|remov|mov(e|ing)\b"
_WORDS_FOR = {
    **dict.fromkeys(("modify", "update", "change", "edit", "set"), _CHANGE),
    "book": r"book|reserv(e|ing)\b",
    "exchange": r"exchang|swap|replac",
    "refuel": r"refuel|add\b|adding|top up",
    "return": r"return(?! (flight|trip|leg|date))",
    "send": r"send|issu(e|ing) (a|the|you)|offer",
    "suspend": r"suspen|pause|on hold",
}
_MONEY = ("amount", "price")


def names_action(text: str, tool: str) -> bool:
    """Whether the text speaks of what a tool does, going by the verb that its name starts with."""
    verb = re.split(r"[^a-z]", tool)[0] or tool
    stem = re.escape(verb.lower().removesuffix("e"))
    return says(text, _WORDS_FOR.get(verb, stem))


def names_an_id(text: str, call: ToolCall, apart_from: list[ToolCall]) -> bool:
    """Whether the text has an identifier of this tool call that the other tool calls lack."""
    others = {value for other in apart_from for _, value in _leaves(other.given)}
    own = {loose_id(value) for _, value in _leaves(call.given) if _is_id(value) and value not in others}
    return bool(own & _ids_in(text))


def conflict(agreed: str, call: ToolCall) -> str | None:
    """How a tool call differs from what was agreed, if it does.

    A detail that was never mentioned is no conflict. One that was mentioned with another value is.
    """
    by_name: dict[str, list[Any]] = {}
    for name, value in _leaves(call.given):
        by_name.setdefault(name, []).append(value)
    agreed_ids = _ids_in(agreed)
    used_ids = {loose_id(value) for _, value in _leaves(call.given) if _is_id(value)}
    for name, values in by_name.items():
        own_ids = {loose_id(value) for value in values if _is_id(value)}
        shapes = {_shape(identifier) for identifier in own_ids}
        agreed_instead = {other for other in agreed_ids - used_ids if _shape(other) in shapes}
        if agreed_instead and own_ids.isdisjoint(agreed_ids):
            return f"The yes was to {min(agreed_instead).upper()}, and the call has {name} {values[0]}."
        if problem := _amount_conflict(agreed, name, values):
            return problem
    return None


def _amount_conflict(agreed: str, name: str, values: list[Any]) -> str | None:
    amounts = [value for value in values if type(value) in (int, float) and value]
    if not amounts:
        return None
    stated = _quantities(agreed, name)
    if stated and stated.isdisjoint([*amounts, sum(amounts)]):
        return f"The yes was to {min(stated):g}, and the call has {name} {amounts[0]:g}."
    return None


def _leaves(arguments: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(arguments, dict):
        for key, value in cast(dict[str, Any], arguments).items():
            yield from _leaves(value, key)
    elif isinstance(arguments, list):
        for value in cast(list[Any], arguments):
            yield from _leaves(value, name)
    else:
        yield name, arguments


def _is_id(value: Any) -> bool:
    """A date is none: it is written in too many ways, and one date need not be about another."""
    return isinstance(value, str) and bool(re.fullmatch(r"(?!\d{4}-\d\d-\d\d$)(?=.*\d|[A-Z]{6}$)[\w#-]{4,}", value))


def _ids_in(text: str) -> set[str]:
    tokens = re.findall(r"(?<![$.,\w])[\w#-]+(?![.,]\d)", text)
    return {loose_id(token) for token in tokens if _is_id(token)}


def _shape(identifier: str) -> str:
    """Two order numbers have one shape, and so have two six-letter codes."""
    if re.fullmatch(r"[a-z]*\d{3,}", identifier):
        return re.sub(r"\d", "9", identifier)
    return "x" * len(identifier)


def _quantities(text: str, name: str) -> set[float]:
    """The numbers said with the unit in an argument's name: `2 GB` for `gb_amount`."""
    plain = " ".join(words(text))
    parts = name.lower().split("_")
    units = [re.escape(part) for part in parts if part not in _MONEY] or ["dollars"]
    any_unit = "|".join(units)
    numbers = re.findall(rf"\b(\d+(?:\.\d+)?) (?:{any_unit})\b", plain)
    return {float(number) for number in numbers}
