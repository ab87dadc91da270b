"""F1 for the app, the API and the two kinds of parameter, and what each wrong answer missed."""

from collections.abc import Iterator

from ...domains.schemas import plain_name
from ...metrics.scoring.tally import Count
from ...metrics.scoring.tool_calls import Call, arguments_right
from ..records import Record
from ..scoring import Counted, Prediction
from .suite import SEPARATOR


def personal_counts(record: Record, predicted: Prediction) -> Iterator[Counted]:
    """F1 is twice what both have, over what was expected plus what was given. A forbidden request expects nothing."""
    if not record.personal:
        return
    (expected,) = (turn.actions for turn in record.turns)
    (calls,) = predicted
    required = _required(record)
    right = _parts_right(record, calls[0]) if expected and calls else {}
    for setting in ("all", record.personal.setting):
        for part in ("app", "api"):
            yield ("personalised", setting, part), Count(2 * right.get(part, False), len(expected) + len(calls))
        for part, is_required in (("required", True), ("optional", False)):
            names = [name for call in (*expected, *calls) for name in _given(call) if (name in required) is is_required]
            both = {
                name
                for name in names
                if right.get(f".{name}") and name in _given(calls[0]) and name in _given(expected[0])
            }
            yield ("personalised", setting, part), Count(2 * len(both), len(names))


def mistakes_in(record: Record, predicted: Prediction) -> set[tuple[str, str]]:
    """The setting, with each thing that this answer missed."""
    if not (personal := record.personal):
        return set()
    (expected,) = (turn.actions for turn in record.turns)
    (calls,) = predicted
    if any(not call.name for call in calls):
        return {(personal.setting, "format")}
    if len(calls) != len(expected):
        wrong = ["call" if not (calls and expected) else "api"]
    else:
        wrong = [
            part.removeprefix(".") for call in calls for part, right in _parts_right(record, call).items() if not right
        ]
    causes = (" and ".join(personal.depends.get(part, ())) or "instruction" for part in wrong)
    return {(personal.setting, cause) for cause in causes}


def _parts_right(record: Record, guess: Call) -> dict[str, bool]:
    """`app`, `api`, and each parameter after a dot. Each is judged apart, so that one mistake is counted once."""
    gold = record.turns[0].actions[0]
    offered = next((tool.name for tool in record.tools if plain_name(tool.name) == plain_name(guess.name)), guess.name)
    (app, _, api), (given_app, _, given_api) = (name.casefold().rpartition(SEPARATOR) for name in (gold.name, offered))
    parameters = arguments_right(gold, guess, record.tools_by_call()[gold.name])
    return {"app": bool(guess.name) and app == given_app, "api": api == given_api} | {
        f".{name}": right for name, right in parameters.items()
    }


def _required(record: Record) -> set[str]:
    return {name for tool in record.tools for name in tool.parameters.get("required", ())}


def _given(call: Call) -> list[str]:
    return [name for name, value in call.arguments.items() if value is not None]
