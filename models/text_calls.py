"""Tool calls that a model wrote into its text, in the forms that common templates teach."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any, cast

_TAGGED = re.compile(r"<tool_call>(.*?)(?:</tool_call>|(?=<tool_call>)|\Z)|\[TOOL_CALLS\](.*)", re.DOTALL)
_OPENING = re.compile(r"(<tool_call>|\[TOOL_CALLS\])\s*")
_FUNCTION = re.compile(r"<function=([\w.-]+)>(.*?)(?:</function>|\Z)", re.DOTALL)
_PARAMETER = re.compile(r"<parameter=([\w.-]+)>\s*(.*?)\s*</parameter>", re.DOTALL)
_BARE = re.compile(r'(?:```\w*|<\|python_tag\|>|\A)\s*(\[?\s*\{\s*"(?:name|type)"\s*:.*?)(?:```|\Z)', re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([\w.-]+)"')
Written = dict[str, Any]
"""A call's `name` and `arguments`. The arguments are text when they could not be read."""


def split_calls(text: str, tools: Collection[str]) -> tuple[str, list[Written]]:
    """The words that remain, and the calls. Untagged JSON is a call only if it names one of the tools."""
    calls: list[Written] = []

    def tagged(found: re.Match[str]) -> str:
        inner = found[1] if found[1] is not None else found[2]
        functions = [_function(call) for call in _FUNCTION.finditer(inner)]
        calls.extend(functions or _read(inner))
        return ""

    def function(found: re.Match[str]) -> str:
        calls.append(_function(found))
        return ""

    def bare(found: re.Match[str]) -> str:
        written = _read(found[1])
        if not all(call["name"] in tools for call in written):
            return found[0]
        calls.extend(written)
        return ""

    if "{" in text or "<" in text:
        text = _with_arguments_escaped(text)
        text = _TAGGED.sub(tagged, text)
        text = _FUNCTION.sub(function, text)
        text = _BARE.sub(bare, text)
    return text.strip(), calls


def _with_arguments_escaped(text: str) -> str:
    """A tag inside a string of a whole call is only text."""
    at = 0
    while opening := _OPENING.search(text, at):
        at = opening.end()
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(text, at)[1]
            text = text[:at] + text[at:end].replace("<", "\\u003c") + text[end:]
    return text


def as_call(value: Any) -> Written | None:
    """The tool call that a JSON value stands for, with or without OpenAI's wrapper. None if it has no name."""
    if not isinstance(value, dict):
        return None
    call = cast(Written, value)
    if isinstance(call.get("function"), dict):
        call = cast(Written, call["function"])
    if not isinstance(call.get("name"), str):
        return None
    return {"name": call["name"], "arguments": call.get("arguments", call.get("parameters"))}


def _read(written: str) -> list[Written]:
    try:
        value = json.JSONDecoder().raw_decode(written.strip())[0]
    except (ValueError, RecursionError):
        value = None
    items = cast(list[Any], value) if isinstance(value, list) else [value]
    calls = [as_call(item) for item in items]
    if calls and all(calls):
        return list(filter(None, calls))
    name = _NAME.search(written)
    return [{"name": name[1] if name else "", "arguments": f"(unreadable) {written.strip()}"}]


def _function(found: re.Match[str]) -> Written:
    """Its arguments are JSON, or a tag each. In a tag only a list or an object is taken for JSON: 19122 is text."""
    parameters = {name: _structured(value) for name, value in _PARAMETER.findall(found[2])}
    return {"name": found[1], "arguments": parameters or found[2].strip()}


def _structured(value: str) -> Any:
    try:
        return json.loads(value) if value.startswith(("[", "{")) else value
    except (ValueError, RecursionError):
        return value
