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
    """The prompt for these messages, by the model's chat template.

    A template that knows no tools gets them as a short list in the system prompt.
    """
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
    shown = message | {"content": message.get("content") or ""}
    if calls := message.get("tool_calls", ()):
        shown["tool_calls"] = [call | {"function": _parsed(call)} for call in calls]
    return shown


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
        if role == "tool":
            role = "user"
            text = f"<tool_response>{text}</tool_response>"
        if plain and plain[-1]["role"] == role:
            plain[-1]["content"] += f"\n{text}"
        else:
            plain.append({"role": role, "content": text})
    if tools:
        signatures = "\n".join(map(signature, tools))
        system = read_prompt("tools-as-text").replace("{{tools}}", signatures).strip()
        if plain[0]["role"] == "system":
            earlier = plain.pop(0)["content"]
            system = f"{earlier}\n\n{system}"
        plain.insert(0, {"role": "system", "content": system})
    return plain


def signature(tool: Message) -> str:
    """A tool in one line, without the descriptions of its parameters: a quarter of the tokens of its JSON Schema."""
    function = tool["function"]
    required = function["parameters"].get("required", ())
    parameters = list[str]()
    for name, schema in function["parameters"].get("properties", {}).items():
        optional_mark = "" if name in required else "?"
        parameters.append(f"{name}{optional_mark}: {_type_in_words(schema)}")
    return f"{function['name']}({', '.join(parameters)}) {function['description']}".strip()


def _type_in_words(schema: dict[str, Any]) -> str:
    if schema.get("enum"):
        return "|".join(map(str, schema["enum"]))
    return str(schema.get("type", "any"))
