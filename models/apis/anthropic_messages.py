"""Anthropic's Messages API."""

from collections.abc import Sequence
from typing import Any

from ..errors import ServerError
from ..messages import Api, AssistantMessage, ChatMessage, Original, SystemMessage, ToolResultMessage, UserMessage
from ..plain_json import object_at, text_of
from ..usage import Tokens
from .cache_marks import content_of, finish_anthropic_marks
from .codec import Completion, Dialect, Finish, Request, Sdk, count, requested_call

REPLY_TOKENS = 16_000
"""The API demands a cap. This one stands where the user gives none."""
_FINISHES: dict[str | None, Finish] = {
    "max_tokens": "cut_off",
    "refusal": "filtered",
    "schema_enforcement_failed": "malformed_call",
}
_TOOL_CHOICES = {"auto": "auto", "none": "none", "required": "any"}


class AnthropicMessages:
    """Writes requests for the Messages API, and reads its replies."""

    api: Api = "messages"
    title = "the Messages API"
    path = "/messages"
    sdk: Sdk = "anthropic"
    lacks: tuple[str, ...] = (
        "seed",
        "frequency_penalty",
        "presence_penalty",
        "logit_bias",
        "logprobs",
        "top_logprobs",
        "response_format",
        "store",
        "user",
    )

    def encode(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        messages = _messages(request.messages, dialect)
        if dialect.cache_marks:
            finish_anthropic_marks(messages, request)
        cap, params = request.cap_and_params()
        if request.max_tokens or cap is None:  # the API wants room for the whole budget of thinking, and more
            cap = (cap or REPLY_TOKENS) + count(object_at(params, "thinking"), "budget_tokens")
        body: dict[str, Any] = {"model": request.model, "max_tokens": cap, **_translated(params)}
        if messages[0]["role"] == "system":
            body["system"] = messages.pop(0)["content"]
        body["messages"] = messages
        if request.tools:
            body["tools"] = [_tool(tool["function"]) for tool in request.tools]
        else:
            body.pop("tool_choice", None)
        if request.shape:
            form = {"type": "json_schema", "schema": request.shape.closed().schema}
            body["output_config"] = object_at(body, "output_config") | {"format": form}
        return body

    def decode(self, body: dict[str, Any], call_prefix: str) -> Completion:
        if body.get("stop_reason") == "model_context_window_exceeded":
            raise ServerError("context_overflow", "the reply ran into the end of the model's context window")
        blocks: list[dict[str, Any]] = body["content"] or []
        raw_calls = (block for block in blocks if block["type"] == "tool_use")
        calls = tuple(
            requested_call(raw.get("id") or f"{call_prefix}_{place}", raw.get("name"), raw.get("input"))
            for place, raw in enumerate(raw_calls)
        )
        finish = _FINISHES.get(body.get("stop_reason"), "done")
        if finish == "cut_off" and blocks and blocks[-1]["type"] == "tool_use":
            calls = ()  # its arguments are valid JSON, but only as many as were written in time
        return Completion(
            text=text_of(blocks),
            calls=calls,
            finish=finish,
            tokens=_tokens(object_at(body, "usage")),
            original=Original("messages", blocks),
            has_reasoning=any("thinking" in block["type"] for block in blocks),
            model=text_of(body.get("model")),
        )

    def failure_in(self, body: dict[str, Any]) -> dict[str, Any] | None:
        return object_at(body, "error") or None


def _messages(history: Sequence[ChatMessage], dialect: Dialect) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    previous = None
    for message in history:
        match message:
            case AssistantMessage():
                messages.append({"role": "assistant", "content": _assistant_blocks(message)})
            case UserMessage():
                messages.append({"role": "user", "content": content_of(message, dialect)})
            case ToolResultMessage():
                if not isinstance(previous, ToolResultMessage):  # the results of one reply share a message
                    messages.append({"role": "user", "content": []})
                result = {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}
                messages[-1]["content"].append(result)
            case SystemMessage():
                messages.append({"role": "system", "content": content_of(message, dialect)})
        previous = message
    return messages


def _assistant_blocks(message: AssistantMessage) -> list[dict[str, Any]]:
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in (call.repaired() for call in message.calls)
    ]
    given: list[dict[str, Any]] = message.original_in("messages") or []
    if not given or sum(block["type"] == "tool_use" for block in given) != len(calls):
        said = [{"type": "text", "text": message.text}] if message.text else []
        return said + calls
    blocks: list[dict[str, Any]] = []
    for block in given:
        if block["type"] == "tool_use":
            blocks.append(block | calls.pop(0))
        elif block["type"] != "text" or text_of([block]).strip():  # the API refuses a blank block, even its own
            blocks.append(block)
    return blocks


def _tool(function: dict[str, Any]) -> dict[str, Any]:
    schema = {"type": "object", **object_at(function, "parameters")}
    return {"name": function["name"], "description": function.get("description") or "", "input_schema": schema}


def _translated(params: dict[str, Any]) -> dict[str, Any]:
    """Those that were written for chat completions, under their names here."""
    params = dict(params)
    if stop := params.pop("stop", None):
        params["stop_sequences"] = [stop] if isinstance(stop, str) else stop
    if effort := params.pop("reasoning_effort", None):
        params["output_config"] = object_at(params, "output_config") | {"effort": effort}
    choice = params.get("tool_choice")
    if isinstance(choice, str):
        params["tool_choice"] = {"type": _TOOL_CHOICES.get(choice, choice)}
    elif function := object_at(choice, "function"):
        params["tool_choice"] = {"type": "tool", **function}
    if params.pop("parallel_tool_calls", True) is False:
        params["tool_choice"] = {"type": "auto", **object_at(params, "tool_choice"), "disable_parallel_tool_use": True}
    return params


def _tokens(usage: dict[str, Any]) -> Tokens:
    cache_read = count(usage, "cache_read_input_tokens")
    cache_write = count(usage, "cache_creation_input_tokens")
    read = count(usage, "input_tokens") + cache_read + cache_write
    reasoning = count(object_at(usage, "output_tokens_details"), "thinking_tokens")
    return Tokens(read, count(usage, "output_tokens"), cache_read, cache_write, reasoning)
