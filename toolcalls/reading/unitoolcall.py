"""UniToolCall's files: `conversations` of human, function_call, observation and gpt items."""

import json
from typing import Any, cast

from ...models.apis.chat_completions import read_call
from ...models.text_calls import as_call

UNREADABLE = {"name": ""}


def from_unitoolcall(entry: dict[str, Any], predicted: bool) -> dict[str, Any]:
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
            for call in waiting[:1]:
                call["observation"] = value if isinstance(value, str) else json.dumps(value)
        elif speaker == "gpt":
            turns[-1]["answer"] = value
        else:
            raise ValueError(f"`from` is {speaker!r}, and not human, function_call, observation or gpt")
    tools = json.loads(entry["tools"] or "[]") if isinstance(entry.get("tools"), str) else entry.get("tools")
    return {"system": entry.get("system"), "tools": tools, "turns": turns} | (
        {"id": entry["id"]} if "id" in entry else {}
    )


def calls_in(value: Any, predicted: bool) -> list[dict[str, Any]]:
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        parsed = None
    written = [as_call(item) for item in (cast(list[Any], parsed) if isinstance(parsed, list) else [parsed])]
    calls = [read_call({"function": call}, "") if call else None for call in written]
    found = [{"name": c.name, "arguments": c.arguments} for c in calls if c and not isinstance(c.arguments, str)]
    if len(found) < len(calls) and not predicted:
        raise ValueError(f"a function_call is not JSON with `name` and `arguments`: {value!r:.60}")
    return found + [dict[str, Any](UNREADABLE) for _ in range(len(calls) - len(found))]
