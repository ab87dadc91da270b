"""Finding tasks that would give a wrong number."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .domain import Domain
from .task import Task


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a task."""

    task: str
    kind: Literal["action_fails", "cannot_pass", "passes_idle", "no_checks"]
    detail: str


def audit(domain: Domain, task: Task) -> Iterator[Finding]:
    """Finds what would make a task give a wrong number.

    It replays the expected actions, so a forwarded tool does reach its backend.
    """
    world = domain.start(task)
    for action in task.actions:
        result = world.call(action.side, action.name, action.arguments)
        if result.error:
            yield Finding(task.id, "action_fails", f"{action.name}: {result.content}")
    outcome = domain.check(task, world)
    for check in outcome.checks:
        if not check.holds:
            yield Finding(task.id, "cannot_pass", f"its expected actions fail the check on {check.subject}")
    if domain.passes_by_doing_nothing(task):
        yield Finding(task.id, "passes_idle", "an agent that does nothing passes")
    if outcome.passed is None and not task.facts:
        yield Finding(task.id, "no_checks", "it has no checks, so only a model judge can score it")
