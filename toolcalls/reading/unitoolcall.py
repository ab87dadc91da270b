"""UniToolCall's files: `conversations` of human, function_call, observation and gpt items."""

import json
from typing import Any, cast

from ...models.apis.chat_completions import read_call
from ...models.text_calls import as_call

UNREADABLE = {"name": ""}


def from_unitoolcall(entry: dict[str, Any], predicted: bool) -> dict[str, Any]:
    """The fields of a record, from an entry in UniToolCall's format."""
    turns: list[dict[str, Any]] = []
    for item in entry["conversations"]:
        speaker = item["from"].lower()
        value = item["value"]
        if speaker == "human":
            turns.append({"query": value, "actions": []})
        elif not turns:
            raise ValueError("its conversation must begin with `human`")
        elif speaker == "function_call":
            turns[-1]["actions"] += calls_in(value, predicted)
        elif speaker == "observation":
            waiting = [call for call in turns[-1]["actions"] if "observation" not in call]
            if waiting:
                waiting[0]["observation"] = value if isinstance(value, str) else json.dumps(value)
        elif speaker == "gpt":
            turns[-1]["answer"] = value
        else:
            raise ValueError(f"`from` is {speaker!r}, and not human, function_call, observation or gpt")
    tools = entry.get("tools")
    if isinstance(tools, str):
        tools = json.loads(tools or "[]")
    parts = {"system": entry.get("system"), "tools": tools, "turns": turns}
    if "id" in entry:
        parts["id"] = entry["id"]
    return parts


def calls_in(value: Any, predicted: bool) -> list[dict[str, Any]]:
    """The tool calls in a value or in JSON text. Only in a prediction may one be unreadable: it gets no name."""
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        parsed = None
    items = cast(list[Any], parsed) if isinstance(parsed, list) else [parsed]
    found: list[dict[str, Any]] = []
    for item in items:
        if written := as_call(item):
            call = read_call({"function": written}, "")
            if not isinstance(call.arguments, str):
                found.append({"name": call.name, "arguments": call.arguments})
    unreadable = len(items) - len(found)
    if unreadable and not predicted:
        raise ValueError(f"a function_call is not JSON with `name` and `arguments`: {value!r:.60}")
    return found + [dict[str, Any](UNREADABLE) for _ in range(unreadable)]
