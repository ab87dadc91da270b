"""Whether a dialogue passed. Code alone decides, so it never moves with the judge."""

from collections.abc import Sequence
from typing import get_args

from ...domains.checks import Check, Outcome
from ...domains.domain import Domain
from ...domains.task import Task
from ...domains.world import World
from ..language.normaliser import was_heard
from ..records.dialogue import AgentFault, Ending, NormalEnding, messages
from ..records.events import Event


def decide(domain: Domain, task: Task, world: World, events: Sequence[Event], ending: Ending) -> Outcome | None:
    """None when a server or mmtau itself ended the dialogue: that is no failure of the agent's."""
    at_fault = ending in get_args(AgentFault)
    if not at_fault and ending not in get_args(NormalEnding):
        return None
    told = [message.said for message in messages(events, "agent")]
    facts = (Check(kind="fact", subject=f, holds=any(was_heard(f, text) for text in told)) for f in task.facts)
    fault = [Check(kind="ending", subject=ending, holds=False)] if at_fault else []
    checks = (*domain.check(task, world).checks, *facts)
    # A task that only a judge can pass stays out of pass^1 altogether, or it could only ever lower it.
    return Outcome.of(*checks, *fault) if checks else Outcome(passed=None, checks=tuple(fault))
