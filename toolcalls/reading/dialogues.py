"""Records from whole dialogues: OpenAI-style chat logs, and our own runs."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...simulator.importing.chat import parts_of_log
from ...simulator.importing.parts import events_from, instructions_in
from ...simulator.records.events import Event, Message, ToolCall
from ...simulator.records.folder import Run
from ..records import Record


def from_chat_log(entry: dict[str, Any], place: str) -> dict[str, Any]:
    """The fields of a record, from a chat log. A log that lists no tools gets a bare schema for each that it calls."""
    logged = parts_of_log(entry, place) or []
    turns = turns_of(events_from(logged))
    names = [action["name"] for turn in turns for action in turn["actions"]]
    bare_schemas = [{"name": name} for name in dict.fromkeys(names) if name]
    tools = entry.get("tools") or entry.get("functions") or bare_schemas
    parts = {"system": instructions_in(logged), "tools": tools, "turns": turns}
    if "id" in entry:
        parts["id"] = entry["id"]
    return parts


def from_run(run: Run, only_passed: bool) -> Iterator[Record]:
    """A record for each dialogue of a run. A tool call that failed is left out, as it is nothing to learn from."""
    for dialogue in run.dialogues():
        if not dialogue.outcome or (only_passed and not dialogue.outcome.passed):
            continue
        domain = run.manifest.domains[dialogue.scenario.domain]
        without_errors = [event for event in dialogue.events if not getattr(event, "error", False)]
        if turns := turns_of(without_errors):
            tools = [tool for tool in domain.tools if tool.side == "agent"]
            parts = {"id": dialogue.id, "system": dialogue.policy or domain.policy, "tools": tools, "turns": turns}
            yield Record.model_validate(parts)


def turns_of(events: Sequence[Event]) -> list[dict[str, Any]]:
    """Groups a dialogue's events into a record's turns.

    A query is what the agent heard. A tool call that could not be read has no name.
    """
    turns: list[dict[str, Any]] = []
    for event in events:
        if isinstance(event, Message) and event.side == "customer":
            turns.append({"query": event.received, "actions": [], "answer": ""})
        elif turns and isinstance(event, Message):
            turns[-1]["answer"] = f"{turns[-1]['answer']}\n{event.said}".strip()
        elif turns and isinstance(event, ToolCall) and event.side == "agent":
            name = event.name if isinstance(event.arguments, dict) else ""
            turns[-1]["actions"].append({"name": name, "arguments": event.given, "observation": event.result})
    return turns
