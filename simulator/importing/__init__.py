"""Turning dialogues that were recorded elsewhere into a run folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from ...domains.checks import Outcome
from ...domains.domain import with_derived
from ...domains.loading import BUILT_IN, load_domain
from ...domains.tools import Effect, ToolSpec
from ...inputs.errors import InputError, choose
from ..records.dialogue import AgentFault, Dialogue, Scenario, calls
from ..records.events import Event, ToolCall
from ..records.folder import MANIFEST, Run, check_unused, write_stored
from ..records.manifest import DomainRecord, Manifest
from .chat import events_of, system_prompt
from .logs import Log, read_logs

UNKNOWN = "imported"
HAND_OVER = "transfer_to_human_agents"


def import_run(path: Path, out: Path, effects: Mapping[str, Effect], agent: str | None = None) -> Run:
    """`effects` says what the tools of an unknown domain do. The whole file is read before anything is written."""
    check_unused(out)
    if not (logs := read_logs(path)):
        raise InputError(f"{path}: holds no dialogues.")
    events = [events_of(log.messages, log.place) for log in logs]
    domain, tools = _tools(logs, [event for some in events for event in some], effects)
    policies = [log.policy or system_prompt(log.messages) for log in logs]
    ((usual, _),) = Counter(policies).most_common(1)
    trials = Counter[tuple[str, str, str]]()
    dialogues: list[Dialogue] = []
    for log, some, policy in zip(logs, events, policies, strict=True):
        trials[key := (agent or log.agent or UNKNOWN, domain, log.task.id)] += 1
        axes = dict(zip(("agent", "domain", "task"), key, strict=True)) | {"trial": trials[key], "line": None}
        scenario = Scenario.model_validate(axes | {"persona": "task", "injection": "none", "channel": "text"})
        dialogue = _dialogue(log, scenario, some, tools)
        dialogues.append(dialogue if policy == usual else dialogue.model_copy(update={"policy": policy}))
    manifest = Manifest(
        planned=len(dialogues),
        experiment={"imported": path.name},
        players={
            "agent": {agent or log.agent or UNKNOWN: log.agent or UNKNOWN for log in logs},
            "customer": {log.customer or UNKNOWN: log.customer or UNKNOWN for log in logs},
        },
        domains={domain: DomainRecord(policy=usual, tools=tuple(tools.values()), tasks=())},
    )
    run = Run(out, manifest)
    write_stored(out / MANIFEST, manifest)
    for dialogue in dialogues:
        run.save(dialogue)
    return run


def _tools(
    logs: Sequence[Log], events: Sequence[Event], effects: Mapping[str, Effect]
) -> tuple[str, dict[str, ToolSpec]]:
    """The domain's name and tools. A log that names no domain is recognised by the tools that it calls."""
    used = {event.name: event.side for event in events if isinstance(event, ToolCall)}
    used = {action.name: action.side for log in logs for action in log.task.actions} | used
    declared: list[Any] = [schema.get("function", schema) for log in logs for schema in log.tools]
    used = {str(schema.get("name")): "agent" for schema in declared if hasattr(schema, "get")} | used
    name = logs[0].domain
    tools = dict[str, ToolSpec]()
    for known in BUILT_IN if name is None else [name] * (name in BUILT_IN):
        own = load_domain(known).tools
        if name or (used.keys() - {HAND_OVER} and used.keys() - {"think"} <= own.keys()):
            name = known
            tools = dict(own)
            break
    for tool, side in used.items():
        effect = "hand_over" if tool == HAND_OVER else "read"
        tools.setdefault(
            tool,
            ToolSpec.model_validate(
                {"name": tool, "description": "", "parameters": {}, "side": side, "effect": effect}
            ),
        )
    for tool, effect in effects.items():
        tool = choose(tool, tools, "tool", "Name only tools that the file has.")
        tools[tool] = tools[tool].model_copy(update={"effect": effect})
    return name or UNKNOWN, tools


def _dialogue(log: Log, scenario: Scenario, events: tuple[Event, ...], tools: dict[str, ToolSpec]) -> Dialogue:
    handed_over = any(tools[call.name].effect == "hand_over" and not call.error for call in calls(events))
    ending = log.fault or ("handed_over" if handed_over else "customer_done" if events else "harness_failed")
    blameless = ending not in (*get_args(AgentFault), "handed_over", "customer_done")
    return Dialogue(
        scenario=scenario,
        ending=ending,
        outcome=None if blameless and log.passed is None else Outcome(passed=log.passed, source="imported"),
        task=with_derived(log.task, tools),
        events=events,
        usage=log.usage,
    )
