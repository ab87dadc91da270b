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
from .sections import ANSWER, FORMATS, RESULT, TOOLS, Section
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
    """Has a local model write an agent's replies in sections, steered as its params ask."""

    def __init__(self, model: LocalModel, vectors: Vectors, params: Mapping[str, Any]) -> None:
        vectors.check_fits(model)
        asked = validate(_Params, {key: params[key] for key in STEERING_PARAMS if key in params}, "params")
        heading = choose(asked.heading, vectors.choices, "heading with a vector")
        layer = next(choice.layer for tool, choice in vectors.choices.items() if tool == heading)
        self._model = model
        self._steering: Steering | None = None
        if asked.steer == "suppress":
            self._steering = Steering(layer, vectors.tensors[heading], asked.alpha)
        elif asked.steer == "amplify":
            self._steering = Steering(layer, vectors.tensors[heading], None)

    def as_sections(self, messages: Sequence[Message], tools: Sequence[Message]) -> list[Message]:
        """The history, as if it had all been written in sections."""
        how = read_prompt("sections-for-an-agent").replace("{{tools}}", "\n".join(map(signature, tools)))
        system = [message["content"] for message in messages if message["role"] == "system"]
        history = [_in_sections(message) for message in messages if message["role"] != "system"]
        return [{"role": "system", "content": "\n\n".join([*system, how])}, *history]

    def write(self, rows: Sequence[Continuation], temperature: float) -> None:
        headings = _UntilItActs(self._model)
        with headings.steered(self._steering):
            generate(self._model, rows, headings, temperature)


def as_reply(written: str) -> str:
    """The reply that some sections amount to: the first of them that does something.

    Reasoning reaches nobody, and text under no heading is spoken.
    """
    sections = _FORM.read(written)
    for heading, text in sections:
        if heading == "Code":
            call = json.dumps({"name": "calculate", "arguments": {"expression": text}})
            return f"<tool_call>{call}</tool_call>"
        if heading == "Search":
            return f"<tool_call>{text}</tool_call>"
        if heading in _ACTS:
            return text
    return next((text for heading, text in sections if not heading), "")


class _UntilItActs(Headings):
    """Ends a row at the heading after its first act, or it would make up the result too."""

    def __init__(self, model: LocalModel) -> None:
        super().__init__(model, _FORM)

    def after_token(self, rows: Sequence[Continuation]) -> None:
        super().after_token(rows)
        for place in self.forming:
            row = rows[place]
            sections = _FORM.read(self._model.tokenizer.decode(row.tokens))
            row.is_done = any(heading in _ACTS for heading, _ in sections)


def _in_sections(message: Message) -> Message:
    text: str = message.get("content") or ""
    if message["role"] == "tool":
        return {"role": "user", "content": _FORM.write((RESULT, text))}
    if message["role"] != "assistant":
        return {"role": "user", "content": text}
    sections = list[Section]()
    for call in message.get("tool_calls", ()):
        function = call["function"]
        sections.append(("Search", f'{{"name": "{function["name"]}", "arguments": {function["arguments"]}}}'))
    if not sections:
        heading = "AskUser" if "?" in text else ANSWER
        sections.append((heading, text))
    return {"role": "assistant", "content": _FORM.write(*sections)}
