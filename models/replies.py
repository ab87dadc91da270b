"""What a model's reply amounts to, whichever API brought it."""

import re
from dataclasses import dataclass, replace
from typing import Any, cast

from .apis.codec import Completion, Finish, requested_call
from .messages import AssistantMessage, RequestedCall
from .plain_json import find_json, text_of
from .protocols import ToolConfig
from .text_calls import Written, as_call, split_calls
from .usage import CallOutcome, Tokens

# Some templates open the tag in the prompt, and a reply that is cut off never closes it.
_THINKING = re.compile(r"\A.*?</think(?:ing)?>|<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", re.DOTALL)
NOTHING_TO_USE: tuple[CallOutcome, ...] = ("empty", "cut_off", "malformed_call", "too_long")
MOST_CHARACTERS = 1_000_000
"""In a reply's text and arguments, with any reasoning that is written among them."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's reply as players and judges use it: its words, its tool calls and its outcome."""

    text: str
    """Without the model's reasoning, and without calls that were written as text."""
    calls: tuple[RequestedCall, ...]
    outcome: CallOutcome
    message: AssistantMessage
    """The reply as it goes back into this model's history."""
    has_reasoning: bool
    model: str
    fingerprint: str
    tokens: Tokens


def read_reply(completion: Completion, tool_config: ToolConfig, call_prefix: str) -> Reply:
    """Separates what is said from what is thought, and finds the tool calls that were written as text."""
    if len(completion.text) + sum(len(str(call.arguments)) for call in completion.calls) > MOST_CHARACTERS:
        nothing = replace(completion, text="", calls=(), original=None)
        return replace(read_reply(nothing, tool_config, call_prefix), outcome="too_long")
    text = completion.text
    if "think" in text:
        text = _THINKING.sub("", text)
    text = text.strip()
    spoken = text
    calls = completion.calls
    if completion.finish == "malformed_call":
        spoken = ""
        calls = ()
    elif tool_config.tools and not calls:
        if tool_config.is_constrained:
            spoken, written = _constrained(text)
        else:
            spoken, written = split_calls(text, tool_config.names)
        calls = tuple(
            requested_call(f"{call_prefix}_{place}", call["name"], call["arguments"])
            for place, call in enumerate(written)
        )
    if calls and tool_config.is_native:
        message = AssistantMessage(spoken, calls, completion.original)
    else:
        message = AssistantMessage(text, (), completion.original)
    return Reply(
        text=spoken,
        calls=calls,
        outcome=_outcome(spoken, calls, bool(completion.calls), completion.finish),
        message=message,
        has_reasoning=completion.has_reasoning,
        model=completion.model,
        fingerprint=completion.fingerprint,
        tokens=completion.tokens,
    )


def _outcome(text: str, calls: tuple[RequestedCall, ...], is_native: bool, finish: Finish) -> CallOutcome:
    if finish in ("filtered", "malformed_call"):
        return finish
    if calls and all(call.is_readable for call in calls):
        return "native_call" if is_native else "text_call"
    if finish == "cut_off":
        return "cut_off"
    if calls:
        return "unparsable_call"
    return "reply" if text else "empty"


def _constrained(text: str) -> tuple[str, list[Written]]:
    """A server may ignore the schema, so anything else is read as free text would be."""
    action = (find_json(text) or {}).get("action")
    if call := as_call(action):
        return "", [call]
    if isinstance(action, dict) and "say" in action:
        return text_of(cast(dict[str, Any], action)["say"]).strip(), []
    if text.startswith(("{", "`")):
        text = f"<tool_call>{text}"
    return split_calls(text, ())
