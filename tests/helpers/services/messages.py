"""Anthropic's Messages API."""

import json

from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

from .exchange import Asked, Piece, Refused, problem_with_strict, text_pieces

_FIELDS = {*MessageCreateParamsNonStreaming.__annotations__, "temperature", "top_p", "top_k"}
_STOPS = {"cut_off": "max_tokens", "filtered": "refusal", "malformed": "schema_enforcement_failed"}


def read(body, model, signed):
    for name in body.keys() - _FIELDS:
        raise Refused.by_anthropic(f"{name}: Extra inputs are not permitted")
    if body.get("max_tokens", 0) <= body.get("thinking", {}).get("budget_tokens", 0):
        raise Refused.by_anthropic("`max_tokens` is required, and must be greater than `thinking.budget_tokens`.")
    if any(tool.get("input_schema", {}).get("type") != "object" for tool in body.get("tools", ())):
        raise Refused.by_anthropic("tools.0.input_schema: Field required")
    pieces = text_pieces("system", body.get("system"), "cache_control")
    system = "".join(piece.text for piece in pieces)
    unanswered = []
    for message in body["messages"]:
        if message["role"] not in ("user", "assistant") or not message["content"]:
            raise Refused.by_anthropic("A message needs the role user or assistant, and content.")
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if [block.get("tool_use_id") for block in blocks if block["type"] == "tool_result"] != unanswered:
            raise Refused.by_anthropic("`tool_use` ids were found without `tool_result` blocks immediately after.")
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        _check_thinking(blocks, system, signed)
        pieces += _pieces(message["role"], blocks)
    if any(piece.role != "tool" and not piece.text.strip() for piece in pieces):
        raise Refused.by_anthropic("Text content blocks must contain non-whitespace text.")
    if sum(piece.is_marked for piece in pieces) > 4:
        raise Refused.by_anthropic("A maximum of 4 blocks with cache_control may be provided.")
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    if schema and (problem := problem_with_strict(schema, model)):
        raise Refused.by_anthropic(problem)
    return Asked("messages", body, pieces, body.get("tools", []), schema, body["max_tokens"])


def _check_thinking(blocks, system, signed):
    for block in blocks:
        if block["type"] != "thinking":
            continue
        if block["signature"] not in signed or block["thinking"] != "Hm.":
            raise Refused.by_anthropic("Invalid `signature` in `thinking` block.")
        if signed[block["signature"]] != system:
            raise Refused.by_anthropic("Invalid `signature`. The block is bound to a different conversation.")


def _pieces(role, blocks):
    yield from text_pieces(role, [block for block in blocks if block["type"] == "text"], "cache_control")
    for block in blocks:
        if block["type"] == "tool_use":
            yield Piece("call", json.dumps([block["name"], json.dumps(dict(block["input"]))]))
        elif block["type"] == "tool_result":
            yield Piece("tool", block["content"], "cache_control" in block)


def write(says, asked, model, counts, sign):
    blocks = []
    if model.thinks:
        blocks.append({"type": "thinking", "thinking": "Hm.", "signature": sign(asked.system)})
    if says.text:
        blocks.append({"type": "text", "text": says.text})
    blocks += [{"type": "tool_use", "id": sign(), "name": name, "input": given} for name, given in says.calls]
    usage = {
        "input_tokens": counts.prompt - counts.cached - counts.written,
        "cache_read_input_tokens": counts.cached,
        "cache_creation_input_tokens": counts.written,
        "output_tokens": counts.output + counts.thought,
        "output_tokens_details": {"thinking_tokens": counts.thought},
    }
    stop = _STOPS.get(says.finish, "tool_use" if says.calls else "end_turn")
    return {"type": "message", "model": asked.body["model"], "content": blocks, "stop_reason": stop, "usage": usage}
