"""Which values the customer had to get across in one dialogue."""

from collections.abc import Iterator, Mapping, Sequence

from rapidfuzz.distance import DamerauLevenshtein

from ...domains.database import loose_id
from ...domains.task import CriticalField, Task
from ...domains.tools import ToolSpec
from ...simulator.language.alignment import said_for
from ...simulator.records.dialogue import calls, messages
from ...simulator.records.events import Event, Message, ToolCall
from ...values.equality import leaves, same_text
from ...values.matching import locate, was_heard
from ...values.reading import read

_SHORTEST_LOOKED_UP = 2
_SHORTEST_NUMBER = 3
_LONGEST_LOOKED_UP = 80
_A_SLIP = 0.75
"""How like a value that the customer said a failed look-up's must be, to be taken for a try at it."""


def critical_fields(
    task: Task, tools: Mapping[str, ToolSpec], events: Sequence[Event], said_at: Mapping[CriticalField, int]
) -> dict[CriticalField, int]:
    """The task's fields that the customer said and the agent needed, and what the agent's look-ups were after."""
    found = {field: event for field, event in said_at.items() if _was_needed(field, task, tools, events, said_at)}
    for field in _looked_up(tools, events):
        if any(_is_same(field, other) for other in found):
            continue
        if event := first_said(field.value, events):
            found[field] = event
    return found


def first_said(value: str, events: Sequence[Event]) -> int | None:
    """The customer's first message that holds the value."""
    return next((message.id for message in messages(events, "customer") if was_heard(value, message.said)), None)


def _is_same(first: CriticalField, second: CriticalField) -> bool:
    """One value may go by two names, and a look-up may take a full name where the task has its parts."""
    is_part = first.name == second.name and was_heard(first.value, second.value)
    return is_part or same_text(first.value, second.value)


def _was_needed(
    field: CriticalField,
    task: Task,
    tools: Mapping[str, ToolSpec],
    events: Sequence[Event],
    said_at: Mapping[CriticalField, int],
) -> bool:
    """Of several ways to be found, such as a name and an e-mail address, one that the agent did without is not."""
    takers = [tool for tool in tools.values() if field.name in tool.parameters.get("properties", {})]
    expected = (action for action in task.actions if action.name in tools and tools[action.name].writes)
    if not takers or any((field.name, field.value) in leaves(action.arguments) for action in expected):
        return True
    look_ups = [call for call in calls(events) if _is_look_up(call, tools)]
    if any(field.name in call.given for call in look_ups):
        return True
    used = [pair for call in look_ups if not call.error for pair in leaves(call.given)]
    return not any(name == other.name and same_text(value, other.value) for name, value in used for other in said_at)


def _looked_up(tools: Mapping[str, ToolSpec], events: Sequence[Event]) -> Iterator[CriticalField]:
    """The true value behind each argument of a look-up, where it came from the customer."""
    tried: set[tuple[str, str]] = set()
    said = messages(events, "customer")
    for call in calls(events):
        if not _is_look_up(call, tools):
            continue
        given = {name: value for name, value in call.given.items() if name not in tools[call.name].free_text}
        earlier = [message for message in said if message.id < call.id]
        for name, value in leaves(given):
            if (name, value) not in tried and _can_be_a_field(value) and (true := _true_value(value, call, earlier)):
                tried.add((name, value))
                yield CriticalField(name=name, value=true)


def _is_look_up(call: ToolCall, tools: Mapping[str, ToolSpec]) -> bool:
    return call.name in tools and tools[call.name].effect == "read" and not tools[call.name].is_distractor


def _can_be_a_field(value: str) -> bool:
    """A small number is more often a page size than anything that the customer said."""
    shortest = _SHORTEST_NUMBER if value.isdigit() else _SHORTEST_LOOKED_UP
    return shortest <= len(value) <= _LONGEST_LOOKED_UP


def _true_value(given: str, call: ToolCall, earlier: list[Message]) -> str | None:
    if any(was_heard(given, message.said) for message in earlier):
        return given
    for message in reversed(earlier):
        place = locate(given, message.received) if message.transcribed else None
        if place and (words := said_for(place, message.said, message.received)):
            return _whole_value(words, message.said)
    return _nearest_said(given, earlier) if call.error else None


def _whole_value(words: str, said: str) -> str:
    """A mishearing may stand for only a part of an identifier or an address."""
    start = said.find(words)
    reading = read(said)
    for value in reading.values:
        first, last = reading.plain.origin(value.start, value.end)
        if first <= start and start + len(words) <= last:
            return said[first:last]
    return words


def _nearest_said(given: str, earlier: list[Message]) -> str | None:
    readings = [read(message.said) for message in earlier]
    said = [reading.written(value.start, value.end) for reading in readings for value in reading.values]
    likeness = {text: DamerauLevenshtein.normalized_similarity(given, text, processor=loose_id) for text in said}
    nearest = max(likeness, key=likeness.__getitem__, default=None)
    return nearest if nearest and likeness[nearest] >= _A_SLIP else None
