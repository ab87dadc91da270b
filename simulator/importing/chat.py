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
_ERROR_TEXT = re.compile(r'(?i)\s*(error\b|\{\s*"error"\s*:\s*["{t])')


def system_prompt(messages: list[dict[str, Any]]) -> str:
    """All the system and developer messages, as one text."""
    instructions = [message for message in messages if _role(message) in ("system", "developer")]
    return "\n\n".join(text_of(message.get("content")) for message in instructions)


def events_of(messages: list[dict[str, Any]], place: str) -> tuple[Event, ...]:
    """The messages and tool calls of one chat log. `place` says where the log is, in an error."""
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
        if side == "customer" and speaker != "customer":
            turn += 1
        speaker = side
        text, signals = _SIGNALS.subn("", text_of(message.get("content")))
        if said := text.strip():
            hangs_up = bool(signals) and side == "customer"
            events.append(Message(id=len(events) + 1, turn=turn, side=side, said=said, heard=said, hangs_up=hangs_up))
        try:
            for tool_call in _tool_calls(message, messages[index + 1 :]):
                events.append(ToolCall(id=len(events) + 1, turn=turn, side=side, **tool_call))
        except (TypeError, AttributeError):
            raise InputError(f"{place}: message {index + 1} has tool_calls that are not in OpenAI's form.") from None
    return tuple(events)


def _tool_calls(message: dict[str, Any], later: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The fields of each tool call that the message makes, with its result."""
    if message.get("tool_calls"):
        requested: list[dict[str, Any]] = message["tool_calls"]
    elif message.get("function_call"):
        requested = [message["function_call"]]
    else:
        return []
    results = _leading_results(later)
    found: list[dict[str, Any]] = []
    for raw in requested:
        if "function" not in raw:
            raw = {"id": raw.get("id"), "function": raw}
        tool_call = read_call(raw, "")
        answer = _result_for(tool_call.id, results)
        results = [result for result in results if result is not answer]
        text = _result_text(answer.get("content"))
        failed = bool(answer.get("error") or answer.get("is_error") or _ERROR_TEXT.match(text))
        found.append({"name": tool_call.name, "arguments": tool_call.arguments, "result": text, "error": failed})
    return found


def _leading_results(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Logs reuse ids, so a result is sought only among the messages right after its tool call."""
    results: list[dict[str, Any]] = []
    for message in messages:
        if _role(message) not in ("tool", "function"):
            break
        results += message.get("tool_messages") or [message]
    return results


def _result_for(tool_call_id: str, results: list[dict[str, Any]]) -> dict[str, Any]:
    """The result with that id, or else the next one."""
    matching = [result for result in results if (result.get("tool_call_id") or result.get("id")) == tool_call_id]
    if matching:
        return matching[0]
    if results:
        return results[0]
    return {"content": "(No result was recorded.)"}


def _result_text(content: Any) -> str:
    text = text_of(content)
    if content and not text:
        return storable(json.dumps(content, ensure_ascii=False))
    return text


def _role(message: dict[str, Any]) -> str:
    return str(message.get("role")).strip().lower()
