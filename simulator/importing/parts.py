"""What a log consists of, whichever SDK wrote it, and how that becomes a dialogue's events."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...domains.task import Side
from ..records.events import Event, Message, ToolCall

NO_RESULT = "(No result was recorded.)"
_SIGNALS = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")
_ERROR_TEXT = re.compile(r'(?i)\s*(error\b|\{\s*"error"\s*:\s*["{t])')


@dataclass(frozen=True)
class Instruction:
    """A system prompt."""

    text: str


@dataclass(frozen=True)
class Words:
    """One message. On a call it has times, and what the other side made of it is not known."""

    side: Side
    text: str
    times: tuple[float, float] | None = None
    audio: str | None = None
    unread: tuple[str, ...] = field(default=(), compare=False)
    """The kinds of thing in it that could not be read. Its text names each."""


@dataclass(frozen=True)
class Request:
    """A tool call without its result."""

    side: Side
    id: str
    name: str
    arguments: Any


@dataclass(frozen=True)
class Result:
    """What a tool gave back."""

    id: str
    text: str
    is_error: bool = field(default=False, compare=False)
    unread: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Unread:
    """Something that has no place in any message or result."""

    what: str


Part = Instruction | Words | Request | Result | Unread


def not_read(what: str) -> str:
    """What stands in a text for something that could not be read."""
    return f"[not read: {what}]"


def joined(parts: Sequence[Part]) -> list[Part]:
    """The parts of one message, with each run of words as one."""
    found: list[Part] = []
    for part in parts:
        last = found[-1] if found else None
        if isinstance(part, Words) and isinstance(last, Words):
            space = "" if last.text[-1:].isspace() or part.text[:1].isspace() else " "
            found[-1] = replace(last, text=f"{last.text}{space}{part.text}", unread=(*last.unread, *part.unread))
        else:
            found.append(part)
    return found


def instructions_in(parts: Sequence[Part]) -> str:
    """All the system prompts, as one text."""
    return "\n\n".join(part.text for part in parts if isinstance(part, Instruction))


def unread_in(parts: Sequence[Part]) -> list[str]:
    """The kind of each thing that could not be read."""
    found: list[str] = []
    for part in parts:
        if isinstance(part, Unread):
            found.append(part.what)
        elif isinstance(part, Words | Result):
            found += part.unread
        elif isinstance(part, Request) and not part.name:
            found.append("the name of a tool call")
    strays = sum(isinstance(part, Result) for part in parts) - len(_results_by_request(parts))
    return found + ["a tool result with no tool call"] * strays


def events_from(parts: Sequence[Part]) -> tuple[Event, ...]:
    """The messages, and the tool calls with their results."""
    results = _results_by_request(parts)
    events: list[Event] = []
    turn = 0
    speaker = None
    for place, part in enumerate(parts):
        if not isinstance(part, Words | Request):
            continue
        if part.side == "customer" and speaker != "customer":
            turn += 1
        speaker = part.side
        where: dict[str, Any] = {"id": len(events) + 1, "turn": turn, "side": part.side}
        if isinstance(part, Request):
            result = results.get(place, Result("", NO_RESULT))
            failed = result.is_error or bool(_ERROR_TEXT.match(result.text))
            events.append(ToolCall(**where, name=part.name, arguments=part.arguments, result=result.text, error=failed))
        elif message := _message(part, where):
            events.append(message)
    return tuple(events)


def _message(words: Words, where: dict[str, Any]) -> Message | None:
    text, signals = _SIGNALS.subn("", words.text)
    said = text.strip()
    if not said:
        return None
    hangs_up = bool(signals) and words.side == "customer"
    if not words.times:
        return Message(**where, said=said, heard=said, hangs_up=hangs_up)
    start, end = words.times
    return Message(**where, said=said, heard=None, hangs_up=hangs_up, start=start, end=end, audio=words.audio)


def _results_by_request(parts: Sequence[Part]) -> dict[int, Result]:
    """Logs reuse ids and leave them out. A result goes to the nearest request with its id, or else by its order."""
    found: dict[int, Result] = {}
    by_id: dict[str, list[int]] = {}
    batch: list[int] = []
    without_match: list[tuple[list[int], Result]] = []
    for place, part in enumerate(parts):
        if isinstance(part, Request):
            if batch and batch[-1] != place - 1:
                batch = []
            batch.append(place)
            same_batch = [other for other in by_id.get(part.id, ()) if other >= batch[0]]
            by_id[part.id] = [*same_batch, place]
        elif isinstance(part, Result):
            if part.id and by_id.get(part.id):
                found[by_id[part.id].pop(0)] = part
            else:
                without_match.append((batch, part))
    for requests, result in without_match:
        place = next((place for place in requests if place not in found), None)
        if place is not None:
            found[place] = result
    return found
