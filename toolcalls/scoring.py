"""UniToolCall's scores, at three levels and for each structure, and how each kind of argument fares."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Any

from ..metrics.scoring.tally import Count, call_counts
from ..metrics.scoring.tool_calls import Call, Matches, arguments_right, match, same_tool
from ..simulator.records.events import Event
from .reading.dialogues import turns_of
from .records import Record

Prediction = list[list[Call]]
"""The calls of each turn. One that could not be read has no name, so it matches nothing."""

Counted = tuple[tuple[str, ...], Count]
"""Where a figure stands in the report, and what one record adds to it."""

_KINDS_OF_TEXT = {
    "e-mail address": r"\S+@\S+",
    "date or time": r".*(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|\d:\d\d).*",
    "identifier": r"\S*[\d_./]\S*",
    "name or phrase": r"\S*( \S+){0,3}",
}


def predictions_in(events: Sequence[Event]) -> Prediction:
    return [[Call(**action) for action in turn["actions"]] for turn in turns_of(events)]


def matches_of(record: Record, predicted: Prediction) -> list[Matches]:
    tools = record.tools_by_call()
    return [match(turn.actions, calls, tools) for turn, calls in zip(record.turns, predicted, strict=True)]


def counts_of(record: Record, predicted: Prediction) -> Iterator[Counted]:
    """A turn that needed no call and got none is counted apart. UniToolCall gives it four zeros."""
    turns: list[dict[str, float]] = []
    for turn, calls, found in zip(record.turns, predicted, matches_of(record, predicted), strict=True):
        is_unreadable = any(not call.name for call in calls)
        yield ("other", "format_failures"), Count(is_unreadable, 1)
        yield ("other", "held_back"), Count(not calls and not turn.actions, not turn.actions)
        if not (calls or turn.actions):
            continue
        splits = ["all", *["multi-hop"] * (len(turn.actions) > 1), *filter(None, [turn.structure])]
        splits += ["parsable"] * (bool(calls) and not is_unreadable)
        by_call = call_counts(found)
        by_turn = {
            key: numerator / denominator if denominator else 0.0 for key, (numerator, denominator) in by_call.items()
        }
        turns.append({key: value for key, value in by_turn.items() if key != "recall" or turn.actions})
        yield from ((("call", split, key), count) for split in splits for key, count in by_call.items())
        yield from ((("turn", split, key), Count(value, 1)) for split in splits for key, value in turns[-1].items())
    for key in dict.fromkeys(key for scores in turns for key in scores):
        values = [scores[key] for scores in turns if key in scores]
        whole = Count(min(values) if key == "sp" else fmean(values), 1)
        yield from (
            (("conversation", split, key), whole)
            for split in ("all", "multi-turn" if record.turns[1:] else "single-turn")
        )


def arguments_of(record: Record, predicted: Prediction) -> Iterator[Counted]:
    """Each argument that had to be given, by its kind. It is wrong if its call was not made."""
    tools = record.tools_by_call()
    for turn, calls in zip(record.turns, predicted, strict=True):
        tries = [
            (at, guess_at, arguments_right(gold, guess, tools.get(gold.name)))
            for (at, gold), (guess_at, guess) in product(enumerate(turn.actions), enumerate(calls))
            if same_tool(gold, guess)
        ]
        paired = dict[int, dict[str, bool]]()
        used = set[int]()
        for at, guess_at, right in sorted(tries, key=lambda tried: -sum(tried[2].values())):  # the best pairs first
            if at not in paired and guess_at not in used:
                paired[at] = right
                used = used | {guess_at}
        for at, gold in enumerate(turn.actions):
            tool = tools.get(gold.name)
            right = paired.get(at, {})
            for name in (name for name in gold.arguments if name not in gold.optional):
                schema: dict[str, Any] = tool.parameters.get("properties", {}).get(name, {}) if tool else {}
                yield ("arguments", kind_of(gold.arguments[name], schema)), Count(right.get(name, False), 1)


def kind_of(value: Any, schema: dict[str, Any]) -> str:
    if isinstance(value, bool) or "enum" in schema:
        return "choice"
    if not isinstance(value, str):
        return "number" if isinstance(value, int | float) else "list or object"
    return next((kind for kind, form in _KINDS_OF_TEXT.items() if re.fullmatch(form, value[:200])), "free text")
