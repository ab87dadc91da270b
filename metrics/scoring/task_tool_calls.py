"""An ordinary dialogue's tool calls against its task's expected actions."""

from typing import Any, cast

from ...values.equality import same_text
from ..judging.case import Case, as_texts
from .tool_calls import Call, Matches, match


def calls_against_task(case: Case) -> Matches | None:
    """Matches the agent's tool calls with those that the task expects.

    Look-ups are left out, as a task lists just one way to make them. A wrong or invented tool is no look-up.
    None for a task that does not say what to call.
    """
    if not case.task.checks:
        return None
    actions = [action for action in case.task.actions if action.side == "agent"]
    required = {action.name for action in actions if "calls" in case.task.checks}
    compared = {action.name: action.compare for action in actions}

    expected_values = [text for action in actions for value in action.arguments.values() for text in as_texts(value)]

    def is_scored(name: str) -> bool:
        tool = case.tool(name)
        return tool.effect != "read" or name in required or tool.is_distractor or name not in case.tools

    def as_call(name: str, arguments: dict[str, Any]) -> Call:
        tool = case.tool(name)
        kept = {key: value for key, value in arguments.items() if key not in tool.free_text}
        only = compared.get(name)
        if only is not None:
            kept = {key: value for key, value in kept.items() if key in only}
        spelled = {key: _as_expected(value, expected_values) for key, value in kept.items()}
        return Call(name=name, arguments=_with_lists_sorted(spelled, tool.ordered))

    expected = [as_call(action.name, action.arguments) for action in actions if is_scored(action.name)]
    made = [as_call(call.name, call.given) for call in case.calls() if is_scored(call.name)]
    return match(expected, made, case.tools)


def _as_expected(value: Any, expected: list[str]) -> Any:
    """The task's own spelling of a value, if it has the same one."""
    if isinstance(value, list):
        return [_as_expected(item, expected) for item in cast(list[Any], value)]
    if not isinstance(value, str) or value in expected:
        return value
    return next((text for text in expected if same_text(text, value)), value)


def _with_lists_sorted(arguments: dict[str, Any], ordered: tuple[str, ...]) -> dict[str, Any]:
    """Lists of one length are sorted together, as pairs."""
    plain = dict(arguments)
    unordered = [key for key in sorted(plain) if isinstance(plain[key], list) and key not in ordered]
    lists = {key: cast(list[Any], plain[key]) for key in unordered}
    for key, items in lists.items():
        equally_long = [other for other in lists.values() if len(other) == len(items)]
        rows = zip(*equally_long, items, strict=True)
        plain[key] = [row[-1] for row in sorted(rows, key=str)]
    return plain
