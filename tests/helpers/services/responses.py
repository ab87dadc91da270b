"""OpenAI's Responses API."""

import json
from itertools import pairwise

from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

from .exchange import Asked, Piece, Refused, problem_with_strict, text_pieces

_FIELDS = ResponseCreateParamsNonStreaming.__annotations__.keys()
_REASONS = {"cut_off": "max_output_tokens", "filtered": "content_filter"}


def read(body, model, signed):
    for name in body.keys() - _FIELDS:
        raise Refused.by_openai(f"Unknown parameter: {name!r}.", param=name, code="unknown_parameter")
    if "include" in body and not model.thinks:
        raise Refused.by_openai("Encrypted content is not supported with this model.", param="include")
    items = body["input"]
    _check_reasoning(items, signed)
    pieces = []
    for item in items:
        match item.get("type", "message"):
            case "message":
                _check_parts(item)
                pieces += text_pieces(item["role"], item["content"], "prompt_cache_breakpoint")
            case "function_call":
                json.loads(item["arguments"])
                pieces.append(Piece("call", json.dumps([item["name"], item["arguments"]])))
            case "function_call_output":
                pieces.append(Piece("tool", item["output"]))
    made, answered = ({i["call_id"] for i in items if i.get("type") == kind} for kind in _CALL_ITEMS)
    if made != answered:
        raise Refused.by_openai("No tool output found for a function call.", param="input")
    for tool in body.get("tools", ()):
        if "name" not in tool:
            raise Refused.by_openai("Missing required parameter: 'tools[0].name'.")
        if tool.get("strict", True):
            raise Refused.by_openai("This stand-in holds no tool to its schema, as the other APIs would not.")
    shape = body.get("text", {}).get("format", {})
    if shape.get("strict") and (problem := problem_with_strict(shape["schema"], model)):
        raise Refused.by_openai(problem, param="text.format.schema")
    return Asked("responses", body, pieces, body.get("tools", []), shape.get("schema"), body.get("max_output_tokens"))


_CALL_ITEMS = ("function_call", "function_call_output")


def _check_parts(message):
    wanted = "output_text" if message["role"] == "assistant" else "input_text"
    if not isinstance(message["content"], str) and any(part["type"] != wanted for part in message["content"]):
        raise Refused.by_openai(f"Invalid value. The supported one is {wanted!r}.", param="input")


def _check_reasoning(items, signed):
    """A reasoning item and the item that followed it come back together, and it comes back unchanged."""
    for before, item in pairwise([{}, *items, {}]):
        is_reasoning = before.get("type") == "reasoning"
        if is_reasoning and before.get("encrypted_content") not in signed:
            raise Refused.by_openai("The encrypted content could not be verified.", code="invalid_encrypted_content")
        if is_reasoning != item.get("id", "").startswith("after_") or (
            is_reasoning and item["id"] != f"after_{before['id']}"
        ):
            raise Refused.by_openai("An item of type 'reasoning' and its following item must both be given.")


def write(says, asked, model, counts, sign):
    items = []
    if says.text:
        part = {"type": "output_text", "text": says.text, "annotations": []}
        items.append({"type": "message", "id": sign(), "role": "assistant", "status": "completed", "content": [part]})
    for name, arguments in says.calls:
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        items.append({"type": "function_call", "id": sign(), "call_id": sign(), "name": name, "arguments": written})
    if model.thinks:
        reasoning = {"type": "reasoning", "id": sign(), "summary": [], "encrypted_content": sign()}
        for first in items[:1]:
            first["id"] = f"after_{reasoning['id']}"
        items.insert(0, reasoning)
    usage = {
        "input_tokens": counts.prompt,
        "input_tokens_details": {"cached_tokens": counts.cached, "cache_write_tokens": counts.written},
        "output_tokens": counts.output + counts.thought,
        "output_tokens_details": {"reasoning_tokens": counts.thought},
    }
    reason = _REASONS.get(says.finish)
    return {
        "model": asked.body["model"],
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "error": None,
        "output": items,
        "usage": usage,
    }
