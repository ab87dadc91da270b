"""Chat completions, as OpenAI, Azure, Gemini and Anthropic each serve them."""

import json

from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

from .exchange import Asked, Piece, Refused, problem_with_strict, text_pieces

_FIELDS = CompletionCreateParamsNonStreaming.__annotations__.keys()
_FINISHES = {
    "cut_off": "length",
    "filtered": "content_filter",
    "malformed": "function_call_filter: MALFORMED_FUNCTION_CALL",
}


def read(body, model, signed):
    refuse = Refused.by_gemini if model.maker == "gemini" else Refused.by_openai
    for name in body.keys() - _FIELDS:
        raise refuse(f"Unknown name {name!r}.")
    _check_params(body, model)
    pieces = []
    unanswered = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                raise refuse("A tool message answers no tool call.")
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            raise refuse("A tool call has no tool message.")
        pieces += text_pieces(message["role"], message["content"], "prompt_cache_breakpoint")
        for place, call in enumerate(message.get("tool_calls", ())):
            signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
            if model.maker == "gemini" and model.thinks and place == 0 and signature not in signed:
                raise refuse("A function call is missing its thought_signature.")
            if not call["id"]:
                raise refuse("A tool call needs an id.")
            unanswered.append(call["id"])
            pieces.append(Piece("call", json.dumps([call["function"]["name"], call["function"]["arguments"]])))
    tools = [tool["function"] for tool in body.get("tools", ())]
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return Asked("chat", body, pieces, tools, schema, body.get("max_tokens") or body.get("max_completion_tokens"))


def _check_params(body, model):
    if "max_tokens" in body and model.refuses_max_tokens:
        said = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        raise Refused.by_openai(said, param="max_tokens", code="unsupported_parameter")
    if "stop" in body and model.tools_need_responses:
        raise Refused.by_openai("Unsupported parameter: 'stop'.", param="stop", code="unsupported_parameter")
    if "tools" in body and model.tools_need_responses and body.get("reasoning_effort") != "none":
        said = "Function tools with reasoning_effort are not supported here. Use /v1/responses, or the effort 'none'."
        raise Refused.by_openai(said, param="reasoning_effort")
    if shape := body.get("response_format", {}).get("json_schema"):
        if model.maker == "anthropic" and shape.get("strict") is not True:
            raise Refused.by_openai("response_format.json_schema.strict: Input should be True")
        if shape.get("strict") and (problem := problem_with_strict(shape["schema"], model)):
            raise Refused.by_openai(problem)


def write(says, asked, model, counts, sign):
    message = {"role": "assistant", "content": says.text or None}
    calls = [
        {"id": sign(), "type": "function", "function": {"name": name, "arguments": _as_text(arguments)}}
        for name, arguments in says.calls
    ]
    if calls:
        message["tool_calls"] = calls
    usage = {
        "prompt_tokens": counts.prompt,
        "completion_tokens": counts.output + counts.thought,
        "total_tokens": counts.prompt + counts.output + counts.thought,
        "prompt_tokens_details": {"cached_tokens": counts.cached, "cache_write_tokens": counts.written},
        "completion_tokens_details": {"reasoning_tokens": counts.thought},
    }
    if model.maker == "gemini":
        usage["completion_tokens"] = counts.output
        del usage["completion_tokens_details"]
        (calls[0] if calls else message)["extra_content"] = {"google": {"thought_signature": sign()}}
        for call in calls:
            call["id"] = ""
    if model.omits_cached:
        usage = {"prompt_tokens": counts.prompt - counts.cached, "completion_tokens": counts.output}
    choice = {"message": message, "finish_reason": _FINISHES.get(says.finish, "tool_calls" if calls else "stop")}
    return {"model": asked.body["model"], "choices": [choice], "usage": usage}


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
