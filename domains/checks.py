"""The pass check on a world. It judges results, not the order or the spelling of the way there."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, cast

from pydantic import BaseModel

from .database import loose_id
from .task import Action, Task
from .tools import ToolSpec
from .world import World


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


def check_world(task: Task, world: World, expected: World, tools: Mapping[str, ToolSpec]) -> Iterator[Check]:
    """Runs a task's checks on the world that a dialogue left behind.

    `expected` is the world after the task's expected actions.
    """
    if "state" in task.checks:
        yield Check(kind="state", subject="the end state", holds=_end_state(world) == _end_state(expected))
    if "assertions" in task.checks:
        for assertion in task.assertions:
            subject = show_call(assertion.name, assertion.arguments)
            yield Check(kind="assertion", subject=subject, holds=world.holds(assertion))

    made = [tool_call for tool_call, result in world.calls if not result.error]
    handed_over = any(tools[tool_call.name].effect == "hand_over" for tool_call in made)
    work = [action for action in task.actions if tools[action.name].effect != "hand_over"]
    if "calls" in task.checks:
        yield from _check_tool_calls(work, made, tools)

    expects_hand_over = len(work) < len(task.actions)
    if expects_hand_over:
        yield Check(kind="hand_over", subject="handed over to a human", holds=handed_over)
    elif handed_over and task.checks:
        # Where the only work is to answer or to refuse, no other check can see that it was left undone.
        other_checks_see_work = task.facts or any(tools[action.name].writes for action in work)
        if not other_checks_see_work:
            yield Check(kind="hand_over", subject="handled without a hand-over", holds=False)


def _check_tool_calls(expected: list[Action], made: list[Action], tools: Mapping[str, ToolSpec]) -> Iterator[Check]:
    unmatched = list(made)
    for action in expected:
        tool = tools[action.name]
        matches = (tool_call for tool_call in unmatched if same_call(action, tool_call.name, tool_call.arguments, tool))
        match = next(matches, None)
        if match:
            unmatched.remove(match)  # a tool call that is expected twice must be made twice
        yield Check(kind="call", subject=show_call(action.name, action.arguments), holds=bool(match))


def same_call(expected: Action, name: str, arguments: Mapping[str, Any], tool: ToolSpec) -> bool:
    """Whether a tool call is the expected one, going by the arguments that count."""
    if name != expected.name:
        return False
    compared = expected.compare
    if compared is None:
        compared = expected.arguments.keys() - tool.free_text
    return all(same_value(expected.arguments.get(key), arguments.get(key)) for key in compared)


def same_value(expected: Any, given: Any) -> bool:
    """Whether two arguments mean the same, whatever their punctuation and list order."""
    return _canonical(expected, _loose) == _canonical(given, _loose)


def _loose(text: str) -> str:
    try:
        float(text)
    except ValueError:
        return loose_id(text)
    return text.strip()  # in a number, the sign and the point count


def _end_state(world: World) -> list[str]:
    def plain(text: str) -> str:
        for generated in world.generated_ids:
            text = text.replace(generated, "<generated>")
        return " ".join(text.casefold().split())

    changes: list[str] = []
    for path, was, now in world.changed_records():
        canonical = _canonical(now, plain)
        if canonical != _canonical(was, plain):
            changes.append(plain(path) + canonical)
    return sorted(changes)


def _canonical(value: Any, plain: Callable[[str], str]) -> str:
    """Text that is equal for equal values: lists in any order, numbers to the cent, null as left out."""
    if isinstance(value, dict):
        items = cast(dict[str, Any], value).items()
        entries = [f"{plain(str(key))}:{_canonical(item, plain)}" for key, item in items if item is not None]
        return str(sorted(entries))
    if isinstance(value, list | tuple):
        return str(sorted(_canonical(item, plain) for item in cast(list[Any], value)))
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value}.00"
    if isinstance(value, float):
        return f"{round(value, 2) + 0.0:.2f}"  # adding 0.0 turns -0.0 into 0.0
    if isinstance(value, str):
        return repr(plain(value))
    return repr(value)


def show_call(name: str, arguments: Mapping[str, Any]) -> str:
    """A tool call as people read it: `name(key=value, ...)`."""
    shown = ", ".join(f"{key}={json.dumps(value)}" for key, value in arguments.items())
    return f"{name}({shown})"
