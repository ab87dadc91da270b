"""Turning dialogues that were recorded elsewhere into a run folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from ...domains.checks import Outcome
from ...domains.domain import with_derived
from ...domains.loading import BUILT_IN, load_domain
from ...domains.task import Side
from ...domains.tools import Effect, ToolSpec
from ...inputs.errors import InputError, choose
from ..records.dialogue import AgentFault, Dialogue, Ending, Scenario, calls
from ..records.events import Event, ToolCall
from ..records.folder import MANIFEST, Run, check_unused, write_stored
from ..records.manifest import DomainRecord, Manifest
from .chat import events_of, system_prompt
from .logs import Log, read_logs

UNKNOWN = "imported"
HAND_OVER = "transfer_to_human_agents"


def import_run(path: Path, out: Path, effects: Mapping[str, Effect], agent: str | None = None) -> Run:
    """Write a file of recorded dialogues to `out` as a run, so that it can be judged and reported on.

    `effects` says what the tools of an unknown domain do. The whole file is read before anything is written.
    """
    check_unused(out)
    logs = read_logs(path)
    if not logs:
        raise InputError(f"{path}: holds no dialogues.")
    events_by_log = [events_of(log.messages, log.place) for log in logs]
    domain, tools = _domain_and_tools(logs, events_by_log, effects)
    policies = [log.policy or system_prompt(log.messages) for log in logs]
    usual_policy, _ = Counter(policies).most_common(1)[0]
    trials = Counter[tuple[str, str]]()
    agents: dict[str, str] = {}
    customers: dict[str, str] = {}
    dialogues: list[Dialogue] = []
    for log, events, policy in zip(logs, events_by_log, policies, strict=True):
        agent_name = agent or log.agent or UNKNOWN
        agents[agent_name] = log.agent or UNKNOWN
        customer_name = log.customer or UNKNOWN
        customers[customer_name] = customer_name
        trials[agent_name, log.task.id] += 1
        scenario = _scenario(agent_name, domain, log.task.id, trials[agent_name, log.task.id])
        dialogue = _dialogue(log, scenario, events, tools)
        if policy != usual_policy:
            dialogue = dialogue.model_copy(update={"policy": policy})
        dialogues.append(dialogue)
    manifest = Manifest(
        planned=len(dialogues),
        experiment={"imported": path.name},
        players={"agent": agents, "customer": customers},
        domains={domain: DomainRecord(policy=usual_policy, tools=tuple(tools.values()), tasks=())},
    )
    run = Run(out, manifest)
    write_stored(out / MANIFEST, manifest)
    for dialogue in dialogues:
        run.save(dialogue)
    return run


def _domain_and_tools(
    logs: Sequence[Log], events_by_log: Sequence[Sequence[Event]], effects: Mapping[str, Effect]
) -> tuple[str, dict[str, ToolSpec]]:
    sides = _tool_sides(logs, events_by_log)
    name = logs[0].domain
    if name is None:
        name = _recognise_domain(set(sides))
    tools: dict[str, ToolSpec] = {}
    if name and name in BUILT_IN:
        tools.update(load_domain(name).tools)
    for tool, side in sides.items():
        tools.setdefault(tool, _unknown_tool(tool, side))
    for written, effect in effects.items():
        tool = choose(written, tools, "tool", "Name only tools that the file has.")
        tools[tool] = tools[tool].model_copy(update={"effect": effect})
    return name or UNKNOWN, tools


def _tool_sides(logs: Sequence[Log], events_by_log: Sequence[Sequence[Event]]) -> dict[str, Side]:
    """Whose each tool is, of those that the logs declare, expect or use. The later of these decides."""
    sides: dict[str, Side] = {}
    for log in logs:
        for declared in log.tools:
            schema = declared.get("function", declared)
            if hasattr(schema, "get"):
                sides[str(schema.get("name"))] = "agent"
    for log in logs:
        for action in log.task.actions:
            sides[action.name] = action.side
    for events in events_by_log:
        for event in events:
            if isinstance(event, ToolCall):
                sides[event.name] = event.side
    return sides


def _recognise_domain(tools: set[str]) -> str | None:
    """The first built-in domain that has all these tools. Every domain can hand over, so that alone tells nothing."""
    if tools <= {HAND_OVER}:
        return None
    for name in BUILT_IN:
        if tools - {"think"} <= load_domain(name).tools.keys():
            return name
    return None


def _unknown_tool(name: str, side: Side) -> ToolSpec:
    effect = "hand_over" if name == HAND_OVER else "read"
    return ToolSpec.model_validate({"name": name, "description": "", "parameters": {}, "side": side, "effect": effect})


def _scenario(agent: str, domain: str, task: str, trial: int) -> Scenario:
    varying = {"agent": agent, "domain": domain, "task": task, "trial": trial}
    fixed = {"line": None, "persona": "task", "injection": "none", "channel": "text"}
    return Scenario.model_validate(varying | fixed)


def _dialogue(log: Log, scenario: Scenario, events: tuple[Event, ...], tools: dict[str, ToolSpec]) -> Dialogue:
    ending = _ending(log, events, tools)
    blameless = ending not in (*get_args(AgentFault), "handed_over", "customer_done")
    outcome = None
    if log.passed is not None or not blameless:
        outcome = Outcome(passed=log.passed, source="imported")
    return Dialogue(
        scenario=scenario,
        ending=ending,
        outcome=outcome,
        task=with_derived(log.task, tools),
        events=events,
        usage=log.usage,
    )


def _ending(log: Log, events: tuple[Event, ...], tools: dict[str, ToolSpec]) -> Ending:
    if log.fault:
        return log.fault
    if not events:
        return "harness_failed"
    if any(tools[call.name].effect == "hand_over" and not call.error for call in calls(events)):
        return "handed_over"
    if isinstance(events[-1], ToolCall):
        return "cut_off"
    return "customer_done"
