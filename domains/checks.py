"""The pass check on a world. It judges results, not the order or the spelling of the way there."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from ..values.equality import same_argument
from .end_state import end_the_same
from .task import Action, Task
from .tools import BAD_ARGUMENTS, ToolSpec
from .world import ToolResult, World


class Check(BaseModel, frozen=True, defer_build=True):
    """One condition for passing a task, and whether it holds."""

    kind: Literal["state", "assertion", "call", "hand_over", "fact", "ending"]
    subject: str
    holds: bool


class Outcome(BaseModel, frozen=True, defer_build=True):
    """Whether a dialogue passed its task, with the checks that decided it."""

    passed: bool | None
    """None for a task with no checks: only a judge can say."""
    checks: tuple[Check, ...] = ()
    source: Literal["checked", "imported"] = "checked"

    @classmethod
    def of(cls, *checks: Check) -> "Outcome":
        """The outcome that passes only if every check holds."""
        if not checks:
            return cls(passed=None, checks=checks)
        return cls(passed=all(check.holds for check in checks), checks=checks)


def check_world(task: Task, world: World, expected: Iterable[World], is_own: bool) -> Iterator[Check]:
    """Runs a task's checks on the world that a dialogue left behind.

    `expected` gives the worlds that the task's actions may leave. `is_own` says that the domain is a user's.
    """
    tools = world.mechanics.specs
    if "state" in task.checks:
        holds = any(end_the_same(world, right) for right in expected)
        yield Check(kind="state", subject="the end state", holds=holds)
    if "assertions" in task.checks:
        for assertion in task.assertions:
            subject = show_call(assertion.name, assertion.arguments)
            yield Check(kind="assertion", subject=subject, holds=world.holds(assertion))

    # A look-up may be expected although it finds nothing.
    tried = [(tool_call, result) for tool_call, result in world.calls if tool_call.name in tools]
    made = [tool_call for tool_call, result in tried if not result.error or _found_nothing(tool_call, result, tools)]
    handed_over = any(tools[tool_call.name].effect == "hand_over" for tool_call in made)
    work = [action for action in task.actions if tools[action.name].effect != "hand_over"]
    matched, unexpected = pair_up(work, made, tools)
    if "calls" in task.checks:
        for place, action in enumerate(work):
            yield Check(kind="call", subject=show_call(action.name, action.arguments), holds=place in matched)
    if is_own:
        for tool_call in unexpected:
            if _must_not_be_made(tool_call, task, world):
                yield Check(kind="call", subject=f"no {show_call(tool_call.name, tool_call.arguments)}", holds=False)

    expects_hand_over = len(work) < len(task.actions)
    if expects_hand_over:
        yield Check(kind="hand_over", subject="handed over to a human", holds=handed_over)
    elif handed_over and task.checks:
        # Where the only work is to answer or to refuse, no other check can see that it was left undone.
        other_checks_see_work = task.facts or any(tools[action.name].writes for action in work)
        if not other_checks_see_work:
            yield Check(kind="hand_over", subject="handled without a hand-over", holds=False)


def pair_up(
    expected: Sequence[Action], made: Sequence[Action], tools: Mapping[str, ToolSpec]
) -> tuple[set[int], list[Action]]:
    """The places of the expected actions that were made, and the tool calls that are left over.

    One that is expected twice must be made twice. The more particular choose first, so as not to lose their only match.
    """
    left_over = list(made)
    matched: set[int] = set()
    for place in sorted(range(len(expected)), key=lambda place: -len(expected[place].arguments)):
        action = expected[place]
        for tool_call in left_over:
            if same_call(action, tool_call.name, tool_call.arguments, tools[action.name]):
                left_over.remove(tool_call)
                matched.add(place)
                break
    return matched, left_over


def same_call(expected: Action, name: str, arguments: Mapping[str, Any], tool: ToolSpec) -> bool:
    """Whether a tool call is the expected one, going by the arguments that count."""
    if name != expected.name:
        return False
    compared = expected.compare
    if compared is None:
        compared = expected.arguments.keys() - tool.free_text
    return all(same_argument(expected.arguments.get(key), arguments.get(key), key in tool.ordered) for key in compared)


def _found_nothing(tool_call: Action, result: ToolResult, tools: Mapping[str, ToolSpec]) -> bool:
    tool = tools[tool_call.name]
    was_run = tool.side == tool_call.side and not result.traceback and BAD_ARGUMENTS not in result.content
    return tool.effect == "read" and was_run


def _must_not_be_made(unexpected: Action, task: Task, world: World) -> bool:
    """For a write that neither the end state nor an assertion would show."""
    tool = world.mechanics.specs[unexpected.name]
    if not tool.writes or tool.side != "agent":
        return False
    if any(same_call(forbidden, unexpected.name, unexpected.arguments, tool) for forbidden in task.forbidden):
        return bool(task.checks or task.facts)
    if world.mechanics.keeps_state(unexpected.name):
        return task.checks == ("calls",)
    return bool(task.checks) and (bool(task.actions) or task.checks != ("assertions",))


def show_call(name: str, arguments: Mapping[str, Any]) -> str:
    """A tool call as people read it: `name(key=value, ...)`."""
    shown = ", ".join(f"{key}={json.dumps(value)}" for key, value in arguments.items())
    return f"{name}({shown})"
