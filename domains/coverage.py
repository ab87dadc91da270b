"""Which of a domain's tools and rules of conduct no task puts to the test."""

from collections.abc import Sequence
from dataclasses import dataclass

from .conduct import Rule
from .domain import Domain
from .task import Task


@dataclass(frozen=True)
class Uncovered:
    """A look-up that no task names may well be used, but no task would fail without it."""

    tools: list[str]
    look_ups: list[str]
    rules: list[str]


def uncovered(domain: Domain, tasks: Sequence[Task]) -> Uncovered:
    """A task covers the tools that it expects or forbids."""
    named = [{action.name for action in (*task.actions, *task.forbidden)} for task in tasks]
    unnamed = [tool for name, tool in domain.tools.items() if not any(name in names for names in named)]
    own = [tool for tool in unnamed if not tool.is_distractor]
    writes = {name for name, tool in domain.tools.items() if tool.writes and tool.side == "agent"}
    untested = [rule for rule in domain.conduct if not any(_tests(rule, names, writes) for names in named)]
    return Uncovered(
        tools=[tool.name for tool in own if tool.effect != "read"],
        look_ups=[tool.name for tool in own if tool.effect == "read"],
        rules=[_in_words(rule) for rule in untested],
    )


def _tests(rule: Rule, named: set[str], writes: set[str]) -> bool:
    """Whether a task that names these tools gives the agent a chance to break the rule."""
    if rule.identify_by:
        return not named.isdisjoint(rule.before or writes)
    if rule.call:
        return not rule.before or not named.isdisjoint(rule.before)
    return not named.isdisjoint(rule.never) and (not rule.after or not named.isdisjoint(rule.after))


def _in_words(rule: Rule) -> str:
    given = rule.model_dump(exclude_defaults=True, exclude={"owner", "private", "same"})
    in_order = sorted(given, key=lambda key: key in ("before", "after"))
    return " ".join(f"{key} {' or '.join(given[key])}" for key in in_order)
