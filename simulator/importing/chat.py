"""From OpenAI-style chat messages to events."""

import json
import re
from typing import Any

from ...domains.task import Side
from ...inputs.errors import InputError
from ...models.apis.chat_completions import read_call
from ...models.plain_json import storable, text_of
from ..records.events import Event, Message, ToolCall

_SIDES: dict[str, Side] = {"user": "customer", "assistant": "agent"}
_SIGNALS = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")


def system_prompt(messages: list[dict[str, Any]]) -> str:
    return "\n\n".join(text_of(m.get("content")) for m in messages if _role(m) in ("system", "developer"))


def events_of(messages: list[dict[str, Any]], place: str) -> tuple[Event, ...]:
    events: list[Event] = []
    turn = 0
    speaker = None
    for index, message in enumerate(messages):
        role = _role(message)
        if role in ("system", "developer", "tool", "function"):
            continue
        if role not in _SIDES:
            raise InputError(
                f"{place}: message {index + 1} has the role {role!r}. Use user, assistant, tool or system."
            )
        side = _SIDES[role]
        turn = turn + (side == "customer" and speaker != side)
        speaker = side
        text, signals = _SIGNALS.subn("", text_of(message.get("content")))
        if said := text.strip():
            hangs_up = bool(signals) and side == "customer"
            events.append(Message(id=len(events) + 1, turn=turn, side=side, said=said, heard=said, hangs_up=hangs_up))
        requested: list[Any] = message.get("tool_calls") or list(filter(None, [message.get("function_call")]))
        try:
            for call in _calls(requested, messages[index + 1 :]):
                events.append(ToolCall(id=len(events) + 1, turn=turn, side=side, **call))
        except (TypeError, AttributeError):
            raise InputError(f"{place}: message {index + 1} has tool_calls that are not in OpenAI's form.") from None
    return tuple(events)


def _calls(requested: list[dict[str, Any]], later: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Logs reuse ids, so a result is sought only among the messages right after its call."""
    results: list[dict[str, Any]] = []
    for message in later if requested else ():
        if _role(message) not in ("tool", "function"):
            break
        results += message.get("tool_messages") or [message]
    found: list[dict[str, Any]] = []
    for raw in requested:
        call = read_call(raw if "function" in raw else {"id": raw.get("id"), "function": raw}, "")
        matching = [result for result in results if (result.get("tool_call_id") or result.get("id")) == call.id]
        answer: dict[str, Any] = next(iter(matching or results), {"content": "(No result was recorded.)"})
        results = [result for result in results if result is not answer]
        content = answer.get("content")
        text = text_of(content) or (storable(json.dumps(content, ensure_ascii=False)) if content else "")
        failed = bool(
            answer.get("error")
            or answer.get("is_error")
            or re.match(r'(?i)\s*(error\b|\{\s*"error"\s*:\s*["{t])', text)
        )
        found.append({"name": call.name, "arguments": call.arguments, "result": text, "error": failed})
    return found


def _role(message: dict[str, Any]) -> str:
    return str(message.get("role")).strip().lower()
