"""A steered model as a support agent: Search is a tool call, and AskUser its reply to the customer."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ...inputs.errors import choose
from ...inputs.forms import AnyCase, Form, validate
from ..protocols import read_prompt
from .generating import Continuation, generate
from .loading import LocalModel
from .prompting import Message, signature
from .sections import ANSWER, FORMATS, RESULT, TOOLS
from .steering import Headings, Steering
from .vectors import Vectors

_FORM = FORMATS["markdown"]
_ACTS = (*TOOLS, ANSWER)


class _Params(Form):
    steer: AnyCase[Literal["suppress", "amplify", "none"]] = "suppress"
    heading: str = "AskUser"
    alpha: float = 1


STEERING_PARAMS = tuple(_Params.model_fields)


class SteeredAgent:
    def __init__(self, model: LocalModel, vectors: Vectors, params: Mapping[str, Any]) -> None:
        vectors.check_fits(model)
        asked = validate(_Params, {key: params[key] for key in STEERING_PARAMS if key in params}, "params")
        heading = choose(asked.heading, vectors.choices, "heading with a vector")
        layer = next(choice.layer for tool, choice in vectors.choices.items() if tool == heading)
        steering = Steering(layer, vectors.tensors[heading], asked.alpha if asked.steer == "suppress" else None)
        self._model = model
        self._steering = None if asked.steer == "none" else steering

    def as_sections(self, messages: Sequence[Message], tools: Sequence[Message]) -> list[Message]:
        """The history, as if it had all been written in sections."""
        how = read_prompt("sections-for-an-agent").replace("{{tools}}", "\n".join(map(signature, tools)))
        system = [message["content"] for message in messages if message["role"] == "system"]
        return [{"role": "system", "content": "\n\n".join([*system, how])}] + [
            _in_sections(m) for m in messages if m["role"] != "system"
        ]

    def write(self, rows: Sequence[Continuation], temperature: float) -> None:
        headings = _UntilItActs(self._model)
        with headings.steered(self._steering):
            generate(self._model, rows, headings, temperature)


def as_reply(written: str) -> str:
    """Its first section that does something. Reasoning reaches nobody, and text under no heading is spoken."""
    sections = _FORM.read(written)
    heading, text = next((s for s in sections if s[0] in _ACTS), next((s for s in sections if not s[0]), ("", "")))
    if heading == "Code":
        text = json.dumps({"name": "calculate", "arguments": {"expression": text}})
    return f"<tool_call>{text}</tool_call>" if heading in ("Code", "Search") else text


class _UntilItActs(Headings):
    """Ends a row at the heading after its first act, or it would make up the result too."""

    def __init__(self, model: LocalModel) -> None:
        super().__init__(model, _FORM)

    def after_token(self, rows: Sequence[Continuation]) -> None:
        super().after_token(rows)
        for row in (rows[place] for place in self.forming):
            row.is_done = any(heading in _ACTS for heading, _ in _FORM.read(self._model.tokenizer.decode(row.tokens)))


def _in_sections(message: Message) -> Message:
    text: str = message.get("content") or ""
    if message["role"] != "assistant":
        return {"role": "user", "content": _FORM.write((RESULT, text)) if message["role"] == "tool" else text}
    functions = (call["function"] for call in message.get("tool_calls", ()))
    calls = [("Search", f'{{"name": "{f["name"]}", "arguments": {f["arguments"]}}}') for f in functions]
    return {"role": "assistant", "content": _FORM.write(*calls or [("AskUser" if "?" in text else ANSWER, text)])}
