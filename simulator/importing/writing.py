"""Writing logs into a run folder, one at a time."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from ...domains.checks import Outcome
from ...domains.domain import with_derived
from ...domains.tools import ToolSpec
from ..records.dialogue import AgentFault, Dialogue, Ending, Scenario, calls, digest
from ..records.events import Event, ToolCall
from ..records.folder import MANIFEST, Run, check_unused, sole_writer, write_stored
from ..records.manifest import Manifest
from ..records.turn_taking import turn_taking
from .log import Log
from .parts import events_from
from .survey import Counts, policy_of

RECORDED_LINE = "recorded"


@contextmanager
def importing_into(out: Path, manifest: Manifest) -> Generator[Run]:
    """A new run folder, or the one in which the same import was begun."""
    was_begun = (out / MANIFEST).is_file() and Run.open(out).manifest.model_dump_json() == manifest.model_dump_json()
    if not was_begun:
        check_unused(out)
    with sole_writer(out):
        write_stored(out / MANIFEST, manifest)
        yield Run(out, manifest)


def scenario_of(agent: str, domain: str, task: str, trial: int, is_call: bool) -> Scenario:
    """Nothing is known of a log's persona or line."""
    return Scenario(
        agent=agent,
        domain=domain,
        task=task,
        trial=trial,
        persona="task",
        injection="none",
        channel="voice" if is_call else "text",
        line=RECORDED_LINE if is_call else None,
    )


def free_trial(log: Log, agent: str, taken: Counts) -> int:
    """The log's own number where it has one that is free, and otherwise the next."""
    trial = log.trial or taken.next(digest([agent, log.task.id]))
    while taken.next(digest([agent, log.task.id, trial])) > 1:
        trial += 1
    return trial


def dialogue_of(log: Log, scenario: Scenario, manifest: Manifest) -> Dialogue:
    """A recorded reward stands as its outcome."""
    domain = manifest.domains[scenario.domain]
    tools = {tool.name: tool for tool in domain.tools}
    events = events_from(log.parts)
    ending = _ending(log, events, tools)
    is_scored = log.passed is not None or ending in (*get_args(AgentFault), "handed_over", "customer_done")
    policy = policy_of(log)
    return Dialogue(
        scenario=scenario,
        ending=ending,
        outcome=Outcome(passed=log.passed, source="imported") if is_scored else None,
        task=with_derived(log.task, tools),
        events=events,
        usage=log.usage,
        timing=turn_taking(log.tracks) if log.tracks else None,
        policy=None if policy == domain.policy else policy,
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
