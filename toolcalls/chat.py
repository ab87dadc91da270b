"""A record as the chat messages that a model sees."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from ..inputs.files import read_text
from ..metrics.scoring.tool_calls import Call
from ..models.apis.chat_completions import as_chat
from ..models.messages import AssistantMessage, ChatMessage, RequestedCall, SystemMessage, UserMessage
from ..models.protocols import ToolConfig, ToolProtocol
from .records import Record, Turn

NO_OBSERVATION = "Done."
NO_ANSWER = "..."


def prompt(name: str) -> str:
    """The text of one of the files in `prompts/`."""
    return read_text(Path(__file__).with_name("prompts") / f"{name}.md").strip()


def tool_config_of(record: Record, protocol: ToolProtocol = "native", withheld: Sequence[str] = ()) -> ToolConfig:
    """The record's tools, as they are offered to a model."""
    return ToolConfig([tool.openai_schema() for tool in record.tools if tool.name not in withheld], protocol)


def opening(record: Record, tool_config: ToolConfig, addition: str = "") -> SystemMessage:
    """The system message for a record, with `addition` after its own prompt."""
    system = "\n\n".join(filter(None, [record.system or prompt("assistant"), addition]))
    return SystemMessage(tool_config.system_prompt(system))


def as_messages(record: Record) -> list[dict[str, Any]]:
    """The record with its right answers, in OpenAI's form."""
    tool_config = tool_config_of(record)
    numbers = count(1)
    messages: list[ChatMessage] = [opening(record, tool_config)]
    for turn in record.turns:
        messages += [UserMessage(turn.query), *right_replies(record, turn, tool_config, numbers)]
    return as_chat(messages)


def for_fine_tuning(record: Record) -> dict[str, Any]:
    """The record in OpenAI's fine-tuning format, where a weight of 0 keeps a missing answer from being learnt."""
    messages = as_messages(record)
    for message in messages:
        if message["content"] == NO_ANSWER and message["role"] == "assistant":
            message["weight"] = 0
    return {"messages": messages, "tools": tool_config_of(record).tools}


def right_replies(record: Record, turn: Turn, tool_config: ToolConfig, numbers: Iterator[int]) -> list[ChatMessage]:
    """The messages that answer a turn correctly: its tool calls, their results and the answer.

    Parallel actions share a message. `numbers` keeps the ids of a conversation's calls apart.
    """
    tools = record.tools_by_call()
    messages = list[ChatMessage]()
    for step in _steps(turn):
        calls = [(f"right_{next(numbers)}", tools[action.name].callable_name, action) for action in step]
        messages.append(_message_with_calls(calls, tool_config))
        messages += tool_config.results([(key, action.observation or NO_OBSERVATION) for key, _, action in calls])
    return [*messages, AssistantMessage(turn.answer or NO_ANSWER)]


def _steps(turn: Turn) -> list[Sequence[Call]]:
    """The actions that share a message, for each message."""
    if turn.structure == "parallel":
        return [turn.actions]
    return [[action] for action in turn.actions]


def _message_with_calls(calls: Sequence[tuple[str, str, Call]], tool_config: ToolConfig) -> ChatMessage:
    if tool_config.is_native:
        return AssistantMessage("", tuple(RequestedCall(key, name, call.arguments) for key, name, call in calls))
    form = '{{"action": {}}}' if tool_config.is_constrained else "<tool_call>{}</tool_call>"
    written = (form.format(json.dumps({"name": name, "arguments": call.arguments})) for _, name, call in calls)
    return AssistantMessage("\n".join(written))
