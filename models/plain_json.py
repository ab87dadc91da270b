"""Text and JSON from a model, made fit to be stored."""

import json
from typing import Any, cast

from ..inputs.errors import InputError
from ..inputs.files import check_size

MAX_JSON_STARTS = 50


def storable(text: str) -> str:
    """The text as UTF-8 can hold it. A JSON escape can spell half of a character, which it cannot."""
    return text.encode(errors="replace").decode()


def plain_json(text: str) -> Any:
    """The value, as a record can hold it. None if the text is no JSON, or is nested past the limit."""
    try:
        unescaped = json.dumps(json.loads(text), ensure_ascii=False, allow_nan=False)
        value = json.loads(storable(unescaped))
        check_size(value, "")
    except (ValueError, RecursionError, InputError):
        return None
    return value


def find_json(text: str) -> dict[str, Any] | None:
    """The last whole JSON object in a reply, which may sit in a code fence or among prose."""
    found = None
    start = text.find("{")
    for _ in range(MAX_JSON_STARTS):
        if start < 0:
            break
        try:
            found, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        start = text.find("{", end)
    return found


def text_of(content: Any) -> str:
    """The words of a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        parts = cast(list[dict[str, Any]], content)
        return "".join(text_of(part.get("text")) for part in parts if part.get("type") == "text")
    return storable(content) if isinstance(content, str) else ""


def object_at(value: Any, *keys: str) -> dict[str, Any]:
    """The object under these keys, or an empty one: servers leave out, or null, what they have nothing to say in."""
    for key in keys:
        value = object_at(value).get(key)
    return cast(dict[str, Any], value) if isinstance(value, dict) else {}
