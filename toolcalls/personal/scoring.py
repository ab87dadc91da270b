"""F1 for the app, the API and the two kinds of parameter, and what each wrong answer missed."""

from collections.abc import Iterator

from ...domains.schemas import plain_name
from ...metrics.scoring.count import Count
from ...metrics.scoring.tool_calls import Call, arguments_right
from ..records import Record
from ..scoring import Counted, Prediction
from .suite import SEPARATOR


def personal_counts(record: Record, predicted: Prediction) -> Iterator[Counted]:
    """What one prediction adds to the F1 of the app, the API, and the required and optional parameters.

    F1 is twice what both have, over what was expected plus what was given. A forbidden request expects nothing.
    """
    if not record.personal:
        return
    (expected,) = (turn.actions for turn in record.turns)
    (calls,) = predicted
    right = dict[str, bool]()
    right_names = set[str]()
    if expected and calls:
        right = _parts_right(record, calls[0])
        in_both = set(_given(calls[0])) & set(_given(expected[0]))
        right_names = {name for name in in_both if right.get(f".{name}")}
    required = _required(record)
    given = [name for call in (*expected, *calls) for name in _given(call)]
    names_by_part = {
        "required": [name for name in given if name in required],
        "optional": [name for name in given if name not in required],
    }
    for setting in ("all", record.personal.setting):
        for part in ("app", "api"):
            shared = 1 if right.get(part) else 0
            yield ("personalised", setting, part), Count(2 * shared, len(expected) + len(calls))
        for part, names in names_by_part.items():
            shared = len(right_names.intersection(names))
            yield ("personalised", setting, part), Count(2 * shared, len(names))


def mistakes_in(record: Record, predicted: Prediction) -> set[tuple[str, str]]:
    """Each thing that a prediction for a personalised case missed, with the case's setting."""
    personal = record.personal
    if not personal:
        return set()
    (expected,) = (turn.actions for turn in record.turns)
    (calls,) = predicted
    if any(not call.name for call in calls):
        return {(personal.setting, "format")}
    if not calls and not expected:
        return set()
    if not calls or not expected:
        wrong = ["call"]
    elif len(calls) != len(expected):
        wrong = ["api"]
    else:
        parts = _parts_right(record, calls[0])
        wrong = [part.removeprefix(".") for part, is_right in parts.items() if not is_right]
    causes = (" and ".join(personal.depends.get(part, ())) or "instruction" for part in wrong)
    return {(personal.setting, cause) for cause in causes}


def _parts_right(record: Record, guess: Call) -> dict[str, bool]:
    """`app`, `api`, and each parameter after a dot. Each is judged apart, so that one mistake is counted once."""
    gold = record.turns[0].actions[0]
    offered = next((tool.name for tool in record.tools if plain_name(tool.name) == plain_name(guess.name)), guess.name)
    app, _, api = gold.name.casefold().rpartition(SEPARATOR)
    given_app, _, given_api = offered.casefold().rpartition(SEPARATOR)
    parts = {"app": bool(guess.name) and app == given_app, "api": api == given_api}
    parameters = arguments_right(gold, guess, record.tools_by_call()[gold.name])
    return parts | {f".{name}": right for name, right in parameters.items()}


def _required(record: Record) -> set[str]:
    return {name for tool in record.tools for name in tool.parameters.get("required", ())}


def _given(call: Call) -> list[str]:
    return [name for name, value in call.arguments.items() if value is not None]
