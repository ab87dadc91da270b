"""From chat messages and tools to the text that a local model continues."""

import json
from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError

from ..errors import ServerError
from ..protocols import read_prompt

Message = dict[str, Any]

_PLAIN_TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token if m.role == 'assistant' }}{{ '\n' }}{% endfor %}"
    "{{ 'assistant:' if add_generation_prompt }}"
)


def render(
    tokenizer: Any, messages: Sequence[Message], tools: Sequence[Message] = (), *, to_continue: bool = True
) -> str:
    """A template that knows no tools gets them as a short list in the system prompt."""
    own: Any = tokenizer.chat_template
    if "tools" in str(own):
        shown = [_with_parsed_arguments(message) for message in messages]
        offered = list(tools) or None
    else:
        shown = _as_plain_text(messages, tools)
        offered = None
    try:
        options = {"tools": offered, "chat_template": None if own else _PLAIN_TEMPLATE, "enable_thinking": False}
        return tokenizer.apply_chat_template(shown, tokenize=False, add_generation_prompt=to_continue, **options)
    except (TemplateError, TypeError) as error:
        raise ServerError("server_rejected", f"the model's chat template refuses these messages: {error}") from None


def _with_parsed_arguments(message: Message) -> Message:
    calls = [call | {"function": _parsed(call)} for call in message.get("tool_calls", ())]
    return message | {"content": message.get("content") or ""} | ({"tool_calls": calls} if calls else {})


def _parsed(call: Message) -> Message:
    return {"name": call["function"]["name"], "arguments": json.loads(call["function"]["arguments"])}


def _as_plain_text(messages: Sequence[Message], tools: Sequence[Message]) -> list[Message]:
    plain: list[Message] = []
    for message in messages:
        calls = (
            f"<tool_call>{json.dumps(_parsed(call), ensure_ascii=False)}</tool_call>"
            for call in message.get("tool_calls", ())
        )
        role = message["role"]
        text = "\n".join(filter(None, [message.get("content"), *calls]))
        role, text = ("user", f"<tool_response>{text}</tool_response>") if role == "tool" else (role, text)
        if plain and plain[-1]["role"] == role:
            plain[-1]["content"] += f"\n{text}"
        else:
            plain.append({"role": role, "content": text})
    if tools:
        listed = read_prompt("tools-as-text").replace("{{tools}}", "\n".join(map(signature, tools))).strip()
        earlier = [plain.pop(0)["content"]] if plain[0]["role"] == "system" else []
        plain.insert(0, {"role": "system", "content": "\n\n".join([*earlier, listed])})
    return plain


def signature(tool: Message) -> str:
    """A quarter of the tokens of its JSON Schema, without the descriptions of its parameters."""
    function = tool["function"]
    required = function["parameters"].get("required", ())
    parameters = list[str]()
    for name, schema in function["parameters"].get("properties", {}).items():
        kind = "|".join(map(str, schema["enum"])) if schema.get("enum") else schema.get("type", "any")
        parameters.append(f"{name}{'' if name in required else '?'}: {kind}")
    return f"{function['name']}({', '.join(parameters)}) {function['description']}".strip()
