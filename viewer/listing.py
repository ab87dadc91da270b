"""The list of dialogues. All of its state is in the URL."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from ..metrics.scoring.catalogue import describe
from ..metrics.scoring.tally import Tally
from ..simulator.records.dialogue import AXES
from .index import Snapshot

PAGE_SIZE = 50
OUTCOMES = ("failed", "passed", "unscored", "undecided")
FILTERS = (*AXES, "outcome", "ending", "label", "metric", "q")
Row = tuple[str, Tally]
"""A dialogue's id, and its tally."""


@dataclass(frozen=True)
class Listing:
    """One page of the list."""

    rows: list[Row]
    total: int
    page: int
    pages: int
    choices: dict[str, list[str]]
    """The values that each filter can take."""


def outcome_of(tally: Tally) -> str:
    """Which of OUTCOMES a dialogue had."""
    if not tally.scored:
        return "unscored"
    if tally.passed is None:
        return "undecided"
    return "passed" if tally.passed else "failed"


def count_key(metric: str) -> str:
    """The count that stands behind a figure."""
    if metric.removeprefix("pass").isdigit():
        return "pass1"
    stand_ins = {"mm_tap": "passed", "latency_p50": "missed_windows", "latency_p95": "missed_windows"}
    return stand_ins.get(metric, metric)


def matching(snapshot: Snapshot, query: Mapping[str, str]) -> list[Row]:
    """The dialogues that pass the query's filters. The worst come first: on the chosen metric, or else by outcome."""
    rows = _filtered(snapshot, query)
    if metric := query.get("metric"):
        return _worst_first(rows, metric)
    return sorted(rows, key=lambda row: OUTCOMES.index(outcome_of(row[1])))


def listing(snapshot: Snapshot, query: Mapping[str, str]) -> Listing:
    """The page of matching dialogues that the query asks for, or the nearest that exists."""
    rows = matching(snapshot, query)
    pages = max(1, ceil(len(rows) / PAGE_SIZE))
    asked = query.get("page", "")
    page = int(asked[:9]) if asked.isdecimal() else 1
    page = min(max(1, page), pages)
    start = (page - 1) * PAGE_SIZE
    return Listing(rows[start : start + PAGE_SIZE], len(rows), page, pages, _choices(snapshot, query))


def _filtered(snapshot: Snapshot, query: Mapping[str, str]) -> list[Row]:
    rows = list(snapshot.tallies.items())
    for axis in AXES:
        if wanted := query.get(axis):
            rows = [(key, tally) for key, tally in rows if str(getattr(tally.scenario, axis)) == wanted]
    if outcome := query.get("outcome"):
        rows = [(key, tally) for key, tally in rows if outcome_of(tally) == outcome]
    if ending := query.get("ending"):
        rows = [(key, tally) for key, tally in rows if tally.ending == ending]
    if label := query.get("label"):
        rows = [(key, tally) for key, tally in rows if label in tally.faults]
    for word in query.get("q", "").casefold().split():
        rows = [(key, tally) for key, tally in rows if word in snapshot.entries[key].words]
    return rows


def _worst_first(rows: list[Row], metric: str) -> list[Row]:
    """Dialogues that do not count towards the metric are left out."""
    count = count_key(metric)
    lower_is_better = describe(metric).good == "low" or metric == "escalation"

    def value(row: Row) -> float:
        _, tally = row
        numerator, denominator = tally.counts[count]
        if count == "mrs":
            return numerator - denominator
        return numerator / denominator

    counted = [(key, tally) for key, tally in rows if count in tally.counts]
    return sorted(counted, key=value, reverse=lower_is_better)


def _choices(snapshot: Snapshot, query: Mapping[str, str]) -> dict[str, list[str]]:
    tallies = snapshot.tallies.values()
    choices: dict[str, list[str]] = {}
    for axis in AXES:
        values = {getattr(tally.scenario, axis) for tally in tallies} - {None}
        if len(values) > 1 or query.get(axis):
            choices[axis] = [str(value) for value in sorted(values)]
    choices["outcome"] = list(OUTCOMES)
    choices["ending"] = sorted({tally.ending for tally in tallies})
    choices["label"] = sorted({kind for tally in tallies for kind in tally.faults})
    return choices
