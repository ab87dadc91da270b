"""Whether a dialogue passed. Code alone decides, so it never moves with the judge."""

from collections.abc import Sequence
from typing import get_args

from ...domains.checks import Check, Outcome
from ...domains.domain import Domain
from ...domains.task import Task
from ...domains.world import World
from ...values.matching import was_told
from ..records.dialogue import AgentFault, Ending, NormalEnding, messages
from ..records.events import Event


def decide(domain: Domain, task: Task, world: World, events: Sequence[Event], ending: Ending) -> Outcome | None:
    """Whether the dialogue passed its task, check by check.

    None when a server or mmtau itself ended it: that is no failure of the agent's.
    """
    if ending in get_args(NormalEnding):
        faults = []
    elif ending in get_args(AgentFault):
        faults = [Check(kind="ending", subject=ending, holds=False)]
    else:
        return None
    checks = [*domain.check(task, world).checks, *(_fact_check(fact, events) for fact in task.facts)]
    if not checks:
        # A task that only a judge can pass stays out of pass^1 altogether, or it could only ever lower it.
        return Outcome(passed=None, checks=tuple(faults))
    return Outcome.of(*checks, *faults)


def _fact_check(fact: str, events: Sequence[Event]) -> Check:
    holds = any(was_told(fact, message.said) for message in messages(events, "agent"))
    return Check(kind="fact", subject=fact, holds=holds)
