"""OpenAI's Responses API, used with no state on the server: each request carries the whole history."""

import json
from typing import Any

from ..messages import (
    Api,
    AssistantMessage,
    ChatMessage,
    Original,
    RequestedCall,
    SystemMessage,
    ToolResultMessage,
    UserMessage,
)
from ..plain_json import object_at, text_of
from ..usage import Tokens
from .cache_marks import content_of, openai_options
from .codec import Completion, Dialect, Finish, Request, Sdk, count, requested_call

_NESTED_PARAMS = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


class Responses:
    """Writes requests for the Responses API, and reads its replies."""

    api: Api = "responses"
    title = "the Responses API"
    path = "/responses"
    sdk: Sdk = "openai"
    lacks: tuple[str, ...] = (
        "seed",
        "stop",
        "frequency_penalty",
        "presence_penalty",
        "logit_bias",
        "logprobs",
        "prediction",
        "response_format",
        "modalities",
        "audio",
        "web_search_options",
    )

    def encode(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        items = [item for message in request.messages for item in _items(message, dialect)]
        body: dict[str, Any] = {"model": request.model, "input": items, "store": False}
        if dialect.takes_include:
            body["include"] = ["reasoning.encrypted_content"]
        cap, params = request.cap_and_params()
        body |= openai_options(request, dialect) | params
        for name, (section, key) in _NESTED_PARAMS.items():
            if name in body:
                body[section] = object_at(body, section) | {key: body.pop(name)}
        if function := object_at(body, "tool_choice", "function"):
            body["tool_choice"] = {"type": "function", **function}
        if cap is not None:
            body["max_output_tokens"] = cap
        if request.tools:
            # Left out, `strict` means true here, which would hold the model to its schemas as the other APIs do not.
            body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in request.tools]
        if shape := request.shape:
            form = {"type": "json_schema", "name": shape.name, "schema": shape.schema, "strict": bool(shape.strict)}
            body["text"] = object_at(body, "text") | {"format": form}
        return body

    def decode(self, body: dict[str, Any], call_prefix: str) -> Completion:
        items: list[dict[str, Any]] = body["output"] or []
        texts = (_words(item) for item in items if item["type"] == "message")
        raw_calls = (item for item in items if item["type"] == "function_call")
        calls = tuple(
            requested_call(raw.get("call_id") or f"{call_prefix}_{place}", raw.get("name"), raw.get("arguments"))
            for place, raw in enumerate(raw_calls)
        )
        return Completion(
            text="\n".join(filter(None, texts)),
            calls=calls,
            finish=_finish(body),
            tokens=_tokens(object_at(body, "usage")),
            original=Original("responses", items),
            has_reasoning=any(item["type"] == "reasoning" for item in items),
            model=text_of(body.get("model")),
        )

    def failure_in(self, body: dict[str, Any]) -> dict[str, Any] | None:
        if body.get("status") in ("failed", "cancelled"):
            return object_at(body, "error") or {"message": f"the response is {body['status']}"}
        return object_at(body, "error") or None


def _items(message: ChatMessage, dialect: Dialect) -> list[dict[str, Any]]:
    match message:
        case AssistantMessage():
            return _assistant_items(message)
        case UserMessage():
            return [{"role": "user", "content": content_of(message, dialect, "input_text")}]
        case ToolResultMessage():
            return [{"type": "function_call_output", "call_id": message.call_id, "output": message.text}]
        case SystemMessage():
            return [{"role": "system", "content": content_of(message, dialect, "input_text")}]


def _assistant_items(message: AssistantMessage) -> list[dict[str, Any]]:
    """A reasoning item is refused without the very item that followed it, so a reply goes back whole."""
    given: list[dict[str, Any]] = message.original_in("responses") or []
    if given and sum(item["type"] == "function_call" for item in given) == len(message.calls):
        calls = iter(message.calls)
        return [_repaired(item, next(calls)) if item["type"] == "function_call" else item for item in given]
    said = [{"role": "assistant", "content": message.text}] if message.text else []
    return said + [_call(call) for call in message.calls]


def _repaired(item: dict[str, Any], call: RequestedCall) -> dict[str, Any]:
    is_sound = call.is_readable and call.name and item.get("arguments") and item.get("call_id")
    return item if is_sound else item | _call(call)


def _call(call: RequestedCall) -> dict[str, Any]:
    call = call.repaired()
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": json.dumps(call.arguments)}


def _words(message: dict[str, Any]) -> str:
    parts: list[dict[str, Any]] = message.get("content") or []
    return "".join(text_of(part.get("text") or part.get("refusal")) for part in parts)


def _finish(body: dict[str, Any]) -> Finish:
    if object_at(body, "incomplete_details").get("reason") == "content_filter":
        return "filtered"
    return "cut_off" if body.get("status") == "incomplete" else "done"


def _tokens(usage: dict[str, Any]) -> Tokens:
    details = object_at(usage, "input_tokens_details")
    cache_read = count(details, "cached_tokens")
    cache_write = count(details, "cache_write_tokens")
    read = count(usage, "input_tokens")
    if cache_read + cache_write > read:  # a gateway has left them out of the prompt's count
        read += cache_read + cache_write
    reasoning = count(object_at(usage, "output_tokens_details"), "reasoning_tokens")
    return Tokens(read, count(usage, "output_tokens"), cache_read, cache_write, reasoning)
