"""An ordinary dialogue's calls against its task's expected actions."""

from typing import Any, cast

from ...domains.database import loose_id
from ..judging.case import Case
from .tool_calls import Call, Matches, match


def calls_against_task(case: Case) -> Matches | None:
    """Look-ups are left out, as a task lists just one way to make them. A wrong or invented tool is no look-up.

    None for a task that does not say what to call.
    """
    actions = [action for action in case.task.actions if action.side == "agent"]
    required = {action.name for action in actions if "calls" in case.task.checks}
    compared = {action.name: action.compare for action in actions}

    def as_call(name: str, arguments: dict[str, Any]) -> list[Call]:
        tool = case.tool(name)
        only = compared.get(name)
        kept = {k: v for k, v in arguments.items() if k not in tool.free_text and (only is None or k in only)}
        counts = tool.effect != "read" or name in required or tool.is_distractor or name not in case.tools
        return [Call(name=name, arguments=_as_looked_up(kept))] * counts

    expected = [call for action in actions for call in as_call(action.name, action.arguments)]
    made = [call for event in case.calls() for call in as_call(event.name, event.given)]
    return match(expected, made, case.tools) if case.task.checks else None


def _as_looked_up(arguments: dict[str, Any]) -> dict[str, Any]:
    """Identifiers lose their punctuation, and lists their order. Lists of one length are sorted together, as pairs."""
    plain = {key: _without_id_punctuation(value) for key, value in arguments.items()}
    lists = {key: cast(list[Any], plain[key]) for key in sorted(plain) if isinstance(plain[key], list)}
    for key, items in lists.items():
        rows = zip(*(other for other in lists.values() if len(other) == len(items)), items, strict=True)
        plain[key] = [row[-1] for row in sorted(rows, key=str)]
    return plain


def _without_id_punctuation(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_id_punctuation(item) for item in cast(list[Any], value)]
    is_identifier = isinstance(value, str) and " " not in value and not value.lstrip("-").replace(".", "", 1).isdigit()
    return loose_id(value) if is_identifier else value
