"""OpenAI's chat completions, which nearly every server speaks."""

import json
from collections.abc import Sequence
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
from .cache_marks import content_of, finish_anthropic_marks, openai_options
from .codec import TOKEN_CAPS, Completion, Dialect, Finish, JsonShape, Request, Sdk, count, requested_call

_SIGNED_REASONING = ("reasoning_details", "extra_content")
_REASONING = ("reasoning_content", "reasoning", *_SIGNED_REASONING)
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_FILTERS = ("content_filter", "safety", "recitation", "prohibited_content", "blocklist", "spii", "guardrail", "refusal")
_PLAIN = Dialect("chat")


class ChatCompletions:
    """Writes requests for chat completions, and reads their replies."""

    api: Api = "chat"
    title = "chat completions"
    path = "/chat/completions"
    sdk: Sdk = "openai"
    lacks: tuple[str, ...] = ()

    def encode(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        messages = as_chat(request.messages, dialect)
        if dialect.cache_marks == "anthropic":
            finish_anthropic_marks(messages, request)
        if "gemini" in request.model.lower():
            _mark_as_unsigned(messages, request.messages)
        cap, params = request.cap_and_params()
        body = {"model": request.model, "messages": messages, **openai_options(request, dialect), **params}
        if cap is not None:
            body[_cap_name(request, dialect)] = cap
        if request.tools:
            body["tools"] = request.tools
        if request.shape:
            shape = request.shape.closed() if dialect.strict_schemas_only else request.shape
            body["response_format"] = _response_format(shape)
        return body

    def decode(self, body: dict[str, Any], call_prefix: str) -> Completion:
        choice: dict[str, Any] = body["choices"][0]
        message = object_at(choice, "message")
        raw_calls: list[dict[str, Any]] = message.get("tool_calls") or []
        reasoning = _reasoning_in(message)
        tokens = _tokens(object_at(body, "usage"))
        return Completion(
            text=text_of(message.get("content")) or text_of(message.get("refusal")),
            calls=tuple(read_call(raw, f"{call_prefix}_{place}") for place, raw in enumerate(raw_calls)),
            finish=_finish(choice),
            tokens=tokens,
            original=Original("chat", message),
            has_reasoning=bool(reasoning or tokens.reasoning),
            model=text_of(body.get("model")),
            fingerprint=text_of(body.get("system_fingerprint")),
        )

    def failure_in(self, body: dict[str, Any]) -> dict[str, Any] | None:
        if not body.get("choices"):
            if error := object_at(body, "error"):
                return error
            if "choices" in body:
                return {"code": "no_choices", "message": "the reply has no choices"}
            return None
        choice: dict[str, Any] = body["choices"][0]
        if _finish(choice) != "done":
            return None
        if choice.get("error") or choice.get("finish_reason") in _BROKEN_OFF:
            return object_at(choice, "error") or {"message": choice.get("error") or choice["finish_reason"]}
        return None


def as_chat(messages: Sequence[ChatMessage], dialect: Dialect = _PLAIN) -> list[dict[str, Any]]:
    """In OpenAI's form, which is also what chat templates, users' functions and training files take."""
    return [_message(message, dialect) for message in messages]


def read_call(raw: dict[str, Any], fallback_id: str) -> RequestedCall:
    """One tool call in OpenAI's form."""
    function = object_at(raw, "function")
    return requested_call(raw.get("id") or fallback_id, function.get("name"), function.get("arguments"))


def _message(message: ChatMessage, dialect: Dialect) -> dict[str, Any]:
    match message:
        case AssistantMessage():
            return _assistant_message(message)
        case UserMessage():
            return {"role": "user", "content": content_of(message, dialect)}
        case ToolResultMessage():
            return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
        case SystemMessage():
            return {"role": "system", "content": content_of(message, dialect)}


def _assistant_message(message: AssistantMessage) -> dict[str, Any]:
    given: dict[str, Any] = message.original_in("chat") or {}
    if not message.calls:
        # Servers want plain reasoning back only within a turn, and some refuse it afterwards.
        return {"role": "assistant", "content": message.text, **_reasoning_in(given, _SIGNED_REASONING)}
    calls = [_call(call) for call in message.calls]
    for call, raw in zip(calls, given.get("tool_calls") or (), strict=False):
        call |= _reasoning_in(raw)
    return {"role": "assistant", "content": message.text or None, "tool_calls": calls, **_reasoning_in(given)}


def _mark_as_unsigned(written: list[dict[str, Any]], messages: Sequence[ChatMessage]) -> None:
    """Gemini refuses a tool call that it did not sign, such as one that a fork kept, unless it has this mark."""
    for chat, message in zip(written, messages, strict=True):
        if isinstance(message, AssistantMessage) and message.calls and message.original is None:
            chat["tool_calls"][0]["extra_content"] = {
                "google": {"thought_signature": "skip_thought_signature_validator"}
            }


def _call(call: RequestedCall) -> dict[str, Any]:
    call = call.repaired()
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}


def _reasoning_in(given: dict[str, Any], keys: Sequence[str] = _REASONING) -> dict[str, Any]:
    return {key: given[key] for key in keys if given.get(key)}


def _cap_name(request: Request, dialect: Dialect) -> str:
    """OpenAI's newer models refuse `max_tokens`, and Ollama ignores `max_completion_tokens`."""
    given = (name for name in TOKEN_CAPS[:2] if name in request.params)
    return dialect.token_cap or next(given, "max_tokens")


def _response_format(shape: JsonShape) -> dict[str, Any]:
    described: dict[str, Any] = {"name": shape.name, "schema": shape.schema}
    if shape.strict is not None:
        described["strict"] = shape.strict
    return {"type": "json_schema", "json_schema": described}


def _finish(choice: dict[str, Any]) -> Finish:
    """Gemini's reason may stand in either field, alone or after a prefix."""
    reason = f"{choice.get('finish_reason')} {choice.get('native_finish_reason')}".lower()
    if "malformed" in reason or "function_call_filter" in reason:
        return "malformed_call"
    if any(name in reason for name in _FILTERS):
        return "filtered"
    return "cut_off" if choice.get("finish_reason") == "length" else "done"


def _tokens(usage: dict[str, Any]) -> Tokens:
    details = object_at(usage, "prompt_tokens_details")
    cache_read = (
        count(details, "cached_tokens")
        or count(usage, "cache_read_input_tokens")
        or count(usage, "prompt_cache_hit_tokens")
    )
    cache_write = count(details, "cache_write_tokens") or count(usage, "cache_creation_input_tokens")
    read = count(usage, "prompt_tokens")
    written = count(usage, "completion_tokens")
    beyond = count(usage, "total_tokens") - read - written
    through_cache = cache_read + cache_write
    if through_cache > read or through_cache == beyond:  # a gateway has left them out of the prompt's count
        read += through_cache
        beyond -= through_cache
    thought = max(0, beyond) if read else 0  # Gemini counts thinking only in the total
    reasoning = count(object_at(usage, "completion_tokens_details"), "reasoning_tokens") or thought
    return Tokens(read, written + thought, cache_read, cache_write, reasoning)
