"""UniToolCall's scores, at three levels and for each structure, and how each kind of argument fares."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import Any

from ..domains.tools import ToolSpec
from ..metrics.scoring.count import Count
from ..metrics.scoring.tool_calls import Call, Matches, arguments_right, call_counts, match, same_tool
from ..simulator.records.events import Event
from .reading.dialogues import turns_of
from .records import Record, Turn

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
    """The tool calls that the agent made in each turn of a dialogue."""
    return [[Call(**action) for action in turn["actions"]] for turn in turns_of(events)]


def matches_of(record: Record, predicted: Prediction) -> list[Matches]:
    """How the predicted tool calls match the right ones, turn by turn."""
    tools = record.tools_by_call()
    turns = zip(record.turns, predicted, strict=True)
    return [match(_right_calls(record, turn, calls), calls, tools) for turn, calls in turns]


def _right_calls(record: Record, turn: Turn, predicted: Sequence[Call]) -> Sequence[Call]:
    if not turn.any_call:
        return turn.actions
    offered = [Call(name=tool.name) for tool in record.tools]
    return [call for call in predicted if any(same_tool(call, tool) for tool in offered)] or offered[:1]


def counts_of(record: Record, predicted: Prediction) -> Iterator[Counted]:
    """What one prediction adds to the scores by tool call, by turn and by conversation.

    A turn that needed no call and got none is counted apart. UniToolCall gives it four zeros.
    """
    turns: list[dict[str, float]] = []
    for turn, calls, found in zip(record.turns, predicted, matches_of(record, predicted), strict=True):
        is_unreadable = any(not call.name for call in calls)
        yield ("other", "format_failures"), Count(is_unreadable, 1)
        if turn.any_call:
            yield ("other", "called_when_due"), Count(found.exact, 1)
            continue
        yield ("other", "held_back"), Count(not calls and not turn.actions, not turn.actions)
        if not (calls or turn.actions):
            continue
        splits = _splits_of(turn, is_parsable=bool(calls) and not is_unreadable)
        by_call = call_counts(found)
        by_turn = _turn_scores(turn, by_call)
        turns.append(by_turn)
        for split in splits:
            for key, count in by_call.items():
                yield ("call", split, key), count
        for split in splits:
            for key, value in by_turn.items():
                yield ("turn", split, key), Count(value, 1)
    yield from _conversation_counts(record, turns)


def _splits_of(turn: Turn, is_parsable: bool) -> list[str]:
    """The groups of the report that a turn counts in."""
    splits = ["all"]
    if len(turn.actions) > 1:
        splits.append("multi-hop")
    if structure := turn.structure:
        splits.append(structure)
    if is_parsable:
        splits.append("parsable")
    return splits


def _turn_scores(turn: Turn, by_call: Mapping[str, Count]) -> dict[str, float]:
    scores = dict[str, float]()
    for key, (numerator, denominator) in by_call.items():
        if key != "recall" or turn.actions:
            scores[key] = numerator / denominator if denominator else 0.0
    return scores


def _conversation_counts(record: Record, turns: Sequence[dict[str, float]]) -> Iterator[Counted]:
    split = "multi-turn" if len(record.turns) > 1 else "single-turn"
    keys = dict.fromkeys(key for scores in turns for key in scores)
    for key in keys:
        values = [scores[key] for scores in turns if key in scores]
        whole = min(values) if key == "sp" else fmean(values)
        yield ("conversation", "all", key), Count(whole, 1)
        yield ("conversation", split, key), Count(whole, 1)


def arguments_of(record: Record, predicted: Prediction) -> Iterator[Counted]:
    """Counts each argument that had to be given, by its kind. It is wrong if its tool call was not made."""
    tools = record.tools_by_call()
    for turn, calls in zip(record.turns, predicted, strict=True):
        paired = _pair_by_arguments(turn.actions, calls, tools)
        for at, gold in enumerate(turn.actions):
            tool = tools.get(gold.name)
            right = paired.get(at, {})
            for name, value in gold.arguments.items():
                if name in gold.optional:
                    continue
                schema: dict[str, Any] = {}
                if tool:
                    schema = tool.parameters.get("properties", {}).get(name, {})
                yield ("arguments", kind_of(value, schema)), Count(right.get(name, False), 1)


def _pair_by_arguments(
    expected: Sequence[Call], calls: Sequence[Call], tools: Mapping[str, ToolSpec]
) -> dict[int, dict[str, bool]]:
    """Which arguments are right, by the place of each expected call that was made. The best pairs are taken first."""
    pairs = list[tuple[int, int, dict[str, bool]]]()
    for (at, gold), (guess_at, guess) in product(enumerate(expected), enumerate(calls)):
        if same_tool(gold, guess):
            pairs.append((at, guess_at, arguments_right(gold, guess, tools.get(gold.name))))
    pairs.sort(key=lambda pair: -sum(pair[2].values()))
    paired = dict[int, dict[str, bool]]()
    used = set[int]()
    for at, guess_at, right in pairs:
        if at not in paired and guess_at not in used:
            paired[at] = right
            used.add(guess_at)
    return paired


def kind_of(value: Any, schema: dict[str, Any]) -> str:
    """The kind that an argument is reported under, such as `number` or `identifier`."""
    if isinstance(value, bool) or "enum" in schema:
        return "choice"
    if isinstance(value, int | float):
        return "number"
    if not isinstance(value, str):
        return "list or object"
    for kind, form in _KINDS_OF_TEXT.items():
        if re.fullmatch(form, value[:200]):
            return kind
    return "free text"
