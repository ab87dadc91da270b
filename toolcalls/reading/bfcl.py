"""Berkeley Function Calling Leaderboard: a file of questions, with its answers in `possible_answer/` beside it."""

import ast
import re
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any, cast

from ...inputs.errors import InputError
from ...inputs.tables import read_entries

_CLASS_FILES = {
    "GorillaFileSystem": "gorilla_file_system",
    "MathAPI": "math_api",
    "MessageAPI": "message_api",
    "TicketAPI": "ticket_api",
    "TradingBot": "trading_bot",
    "TravelAPI": "travel_booking",
    "TwitterAPI": "posting_api",
    "VehicleControlAPI": "vehicle_control",
}
_LEFT_OUT = ""
_TOOLS_ADDED = "You have more tools now. Can you do it with those?"
_MOST_COMBINATIONS = 256


class Bfcl:
    """Turns the entries of one BFCL file into records, reading its answers and tools when they are first needed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._classes: dict[str, list[dict[str, Any]]] = {}

    def record(self, entry: dict[str, Any]) -> dict[str, Any]:
        # These sets have no answers. In the first no call is right, and in the second any.
        relevance = re.search(r"(?:^|_)(ir)?relevance_", str(entry["id"]))
        truth: Any = [] if relevance else self._answers.get(entry["id"])
        questions = entry["question"]
        if truth is None:
            raise ValueError(f"possible_answer/{self._path.name} has no answer for {entry['id']}")
        if "function" in entry:
            tools = entry["function"]
            actions = [[_with_alternatives(call) for call in truth]]
            order = "parallel"
        else:
            offered = (tool for name in entry["involved_classes"] for tool in self._tools_of(name))
            tools = [tool for tool in offered if tool["name"] not in entry.get("excluded_function", ())]
            actions = [[_from_python(call, tools) for call in turn] for turn in truth]
            order = "serial"
        added: dict[str, list[str]] = entry.get("missed_function") or {}
        turns = [
            {
                "query": _said(messages, "user") or (_TOOLS_ADDED if str(place) in added else ""),
                "actions": calls,
                "order": order,
                "withheld": [name for turn, names in added.items() if place < int(turn) for name in names],
                "any_call": bool(relevance and not relevance[1]),
            }
            for place, (messages, calls) in enumerate(zip(questions, actions, strict=True))
        ]
        return {"id": entry["id"], "system": _said(questions[0], "system"), "tools": tools, "turns": turns}

    @cached_property
    def _answers(self) -> dict[str, Any]:
        path = self._path.parent / "possible_answer" / self._path.name
        if not path.is_file():
            raise InputError(
                f"{self._path}: holds BFCL's questions, and their answers belong in {path}. Copy that too."
            )
        return {entry["id"]: entry["ground_truth"] for _, entry in read_entries(path)}

    def _tools_of(self, name: str) -> list[dict[str, Any]]:
        if name not in self._classes:
            path = self._path.parent / "multi_turn_func_doc" / f"{_CLASS_FILES[name]}.json"
            self._classes[name] = [entry for _, entry in read_entries(path)]
        return self._classes[name]


def _said(messages: list[dict[str, Any]], role: str) -> str:
    return "\n".join(message["content"] for message in messages if message["role"] == role)


def _with_alternatives(call: dict[str, dict[str, list[Any]]]) -> dict[str, Any]:
    ((name, arguments),) = call.items()
    values = {key: _alternatives(options) for key, options in arguments.items()}
    return {
        "name": name,
        "arguments": {key: options[0] for key, options in values.items() if options},
        "accepts": {key: options[1:] for key, options in values.items() if options[1:]},
        "optional": [key for key, options in arguments.items() if _LEFT_OUT in options or None in options],
    }


def _alternatives(options: list[Any]) -> list[Any]:
    values: list[Any] = []
    for option in options:
        if option not in (_LEFT_OUT, None):
            values += _spelt_out(option)
    return values


def _spelt_out(option: Any) -> list[Any]:
    """Inside an object, too, each key has a list of right values."""
    if isinstance(option, list):
        by_item = [_spelt_out(item) for item in cast(list[Any], option)]
        return [list(items) for items in islice(product(*by_item), _MOST_COMBINATIONS)]
    if not isinstance(option, dict):
        return [option]
    choices: list[list[dict[str, Any]]] = []
    for key, values in cast(dict[str, Any], option).items():
        listed = cast(list[Any], values) if isinstance(values, list) else [values]
        for_key: list[dict[str, Any]] = [{key: value} for value in _alternatives(listed)]
        if _LEFT_OUT in listed:
            for_key.append({})
        choices.append(for_key)
    combined = islice(product(*choices), _MOST_COMBINATIONS)
    return [{key: value for part in parts for key, value in part.items()} for parts in combined]


def _from_python(written: str, tools: list[dict[str, Any]]) -> dict[str, Any]:
    """It is parsed, and never run."""
    try:
        call = ast.parse(written.strip(), mode="eval").body
    except SyntaxError:
        call = None
    if not isinstance(call, ast.Call):
        raise ValueError(f"the answer {written!r:.60} is not a call")
    name = ast.unparse(call.func)
    positional = list(zip(_parameter_names(name, tools), call.args, strict=False))
    named = [(keyword.arg, keyword.value) for keyword in call.keywords]
    return {"name": name, "arguments": {key: ast.literal_eval(value) for key, value in positional + named}}


def _parameter_names(name: str, tools: list[dict[str, Any]]) -> list[str]:
    for tool in tools:
        if tool["name"] == name:
            return list(tool["parameters"]["properties"])
    return []
