"""An ordinary dialogue's tool calls against its task's expected actions."""

from typing import Any, cast

from ...domains.database import loose_id
from ..judging.case import Case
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

    def is_scored(name: str) -> bool:
        tool = case.tool(name)
        return tool.effect != "read" or name in required or tool.is_distractor or name not in case.tools

    def as_call(name: str, arguments: dict[str, Any]) -> Call:
        free_text = case.tool(name).free_text
        kept = {key: value for key, value in arguments.items() if key not in free_text}
        only = compared.get(name)
        if only is not None:
            kept = {key: value for key, value in kept.items() if key in only}
        return Call(name=name, arguments=_as_looked_up(kept))

    expected = [as_call(action.name, action.arguments) for action in actions if is_scored(action.name)]
    made = [as_call(call.name, call.given) for call in case.calls() if is_scored(call.name)]
    return match(expected, made, case.tools)


def _as_looked_up(arguments: dict[str, Any]) -> dict[str, Any]:
    """Identifiers lose their punctuation, and lists their order. Lists of one length are sorted together, as pairs."""
    plain = {key: _without_id_punctuation(value) for key, value in arguments.items()}
    lists = {key: cast(list[Any], plain[key]) for key in sorted(plain) if isinstance(plain[key], list)}
    for key, items in lists.items():
        equally_long = [other for other in lists.values() if len(other) == len(items)]
        rows = zip(*equally_long, items, strict=True)
        plain[key] = [row[-1] for row in sorted(rows, key=str)]
    return plain


def _without_id_punctuation(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_id_punctuation(item) for item in cast(list[Any], value)]
    if not isinstance(value, str) or " " in value:
        return value
    is_number = value.lstrip("-").replace(".", "", 1).isdigit()
    return value if is_number else loose_id(value)
