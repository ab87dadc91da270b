"""One block of a message's content, in the shape of any SDK."""

import json
from typing import Any, cast

from ...domains.task import Side
from ...inputs.text import shortened
from ...models.apis.codec import requested_call
from ...models.plain_json import object_at, plain_json, storable
from .parts import Part, Request, Result, Words, not_read

Block = dict[str, Any]
_TEXTS = ("text", "inputtext", "outputtext", "refusal", "audio", "inputaudio", "outputaudio")
_REQUESTS = ("tooluse", "toolcall", "functioncall", "function", "customtoolcall", "custom", "invalidtoolcall")
_SERVERS_OWN = ("servertooluse", "mcptooluse", "servertoolcall")
_RESULTS = ("toolresult", "toolcallresponse", "functioncalloutput", "functionresponse", "customtoolcalloutput")
_NEVER_SAID = (
    "thinking",
    "redactedthinking",
    "reasoning",
    "reasoningcontent",
    "redactedreasoning",
    "cachepoint",
    "stepstart",
    "mcplisttools",
)
_FAILED = ("error", "failed", "error-text", "error-json", "execution-denied", "output-error", "output-denied")
_LONGEST_KIND = 40


def plain_keys(written: Any) -> Block:
    """An object in which `toolCalls`, `tool_calls` and `Tool-Calls` are one key. What is null is left out."""
    return {_plain(key): value for key, value in object_at(written).items() if value is not None}


def first_of(block: Block, *keys: str) -> Any:
    """The value of the first of these keys that it has."""
    return next((block[key] for key in keys if key in block), None)


def as_list(value: Any) -> list[Any]:
    """Nothing, one thing or a list, as a list."""
    if value is None:
        return []
    return cast(list[Any], value) if isinstance(value, list) else [value]


def parts_of_block(written: Any, side: Side) -> list[Part]:
    """A block that is not known becomes words that say so."""
    if not isinstance(written, dict):
        return [Words(side, as_text(written))]
    kind, block = _kind_and_fields(cast(Block, written))
    if kind in _NEVER_SAID or block.get("thought") is True:
        return []
    if kind in _TEXTS and (text := _words_in(block)) is not None:
        return [Words(side, storable(text))]
    if kind in (*_REQUESTS, *_SERVERS_OWN):
        return [request_in(block, side)]
    if kind in _RESULTS or kind.endswith(_RESULTS):
        return [result_in(block)]
    if kind == "mcpcall" or (kind.startswith(("tool", "dynamictool")) and "state" in block):
        return request_with_result(block, side)
    what = shortened(as_text(block.get("type") or next(iter(cast(Block, written)), "an empty block")), _LONGEST_KIND)
    return [Words(side, not_read(what), unread=(what,))]


def request_in(block: Block, side: Side) -> Request:
    """A tool call, whether or not it is wrapped as OpenAI's are."""
    inner = plain_keys(first_of(block, "function", "custom")) or block
    arguments = first_of(inner, "arguments", "input", "args")
    if isinstance(arguments, str) and isinstance(encoded_again := plain_json(arguments), str):
        arguments = encoded_again
    call = requested_call(_id_of(block), first_of(inner, "name", "toolname"), arguments)
    return Request(side, call.id, call.name, call.arguments)


def request_with_result(block: Block, side: Side) -> list[Part]:
    """For a block that holds both. The AI SDK puts the tool's name in its type."""
    named = {"name": str(block.get("type", "")).removeprefix("tool-")}
    request = request_in(block if block.keys() & {"name", "toolname"} else block | named, side)
    has_result = block.keys() & {"output", "result", "errortext", "error"} or block.get("state") in _FAILED
    return [request, result_in(block)] if has_result else [request]


def result_in(block: Block) -> Result:
    """What a tool gave back, from a block or from a whole message."""
    content = first_of(block, "errortext", "content", "output", "result", "response", "error")
    statuses = [block.get("status"), block.get("state")]
    wrapper = object_at(content)
    if wrapper.get("type") in ("text", "json", "content", *_FAILED) and wrapper.keys() & {"value", "reason"}:
        statuses.append(wrapper["type"])
        content = first_of(wrapper, "value", "reason")
    failed = bool(block.get("iserror") or block.get("error")) or any(status in _FAILED for status in statuses)
    text, unread = _text_of_result(content)
    return Result(_id_of(block), text, failed, unread)


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "")


def _kind_and_fields(written: Block) -> tuple[str, Block]:
    """Bedrock and Gemini give a block no type. Its key says what it is."""
    block = plain_keys(written)
    if "toolinvocation" in block:
        return "tool", plain_keys(block["toolinvocation"])
    if "type" in block:
        return _plain(str(block["type"])), block
    if "text" in block:
        return "text", block
    kind = next((key for key in block if key in (*_REQUESTS, *_RESULTS, *_NEVER_SAID)), "")
    return kind, plain_keys(block.get(kind))


def _words_in(block: Block) -> str | None:
    nested = plain_keys(first_of(block, "audio", "inputaudio"))
    words = first_of(nested | block, "text", "content", "refusal", "transcript")
    words = object_at(words).get("value", words)
    return words if isinstance(words, str) else None


def _id_of(block: Block) -> str:
    return str(first_of(block, "callid", "toolcallid", "tooluseid", "id") or "")


def _text_of_result(content: Any) -> tuple[str, tuple[str, ...]]:
    """A list is the tool's own data, unless each item is a block of content."""
    items = as_list(content)
    if not isinstance(content, list) or not items or not all(map(_is_content, items)):
        return ("" if content is None else as_text(content)), ()
    texts: list[str] = []
    unread: list[str] = []
    for item in items:
        if "json" in item or "text" in item:
            texts.append(as_text(first_of(item, "json", "text")))
        else:
            unread.append(str(item.get("type") or next(iter(item))))
            texts.append(not_read(unread[-1]))
    return "".join(texts), tuple(unread)


def _is_content(item: Any) -> bool:
    block = object_at(item)
    if len(block) == 1:
        return next(iter(block)) in ("text", "json", "image", "document")
    is_text = block.get("type") in ("text", "input_text", "output_text") and "text" in block
    is_media = block.keys() & {"source", "image_url", "data", "file_data", "file_id"}
    return is_text or (block.get("type") in ("image", "input_image", "input_file", "media") and bool(is_media))
