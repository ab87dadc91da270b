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


@dataclass(frozen=True)
class Listing:
    rows: list[tuple[str, Tally]]
    total: int
    page: int
    pages: int
    choices: dict[str, list[str]]
    """The values that each filter can take."""


def outcome_of(tally: Tally) -> str:
    return "unscored" if not tally.scored else {True: "passed", False: "failed", None: "undecided"}[tally.passed]


def count_key(metric: str) -> str:
    """The count that stands behind a figure."""
    stand_ins = {"mm_tap": "passed", "latency_p50": "missed_windows", "latency_p95": "missed_windows"}
    return "pass1" if metric.removeprefix("pass").isdigit() else stand_ins.get(metric, metric)


def matching(snapshot: Snapshot, query: Mapping[str, str]) -> list[tuple[str, Tally]]:
    """The worst first: on the chosen metric, or else by outcome."""
    rows = list(snapshot.tallies.items())
    for axis in (axis for axis in AXES if query.get(axis)):
        rows = [row for row in rows if str(getattr(row[1].scenario, axis)) == query[axis]]
    if outcome := query.get("outcome"):
        rows = [row for row in rows if outcome_of(row[1]) == outcome]
    if ending := query.get("ending"):
        rows = [row for row in rows if row[1].ending == ending]
    if label := query.get("label"):
        rows = [row for row in rows if label in row[1].faults]
    for word in query.get("q", "").casefold().split():
        rows = [row for row in rows if word in snapshot.entries[row[0]].words]
    if not (metric := query.get("metric")):
        return sorted(rows, key=lambda row: OUTCOMES.index(outcome_of(row[1])))
    key = count_key(metric)
    sign = -1 if describe(metric).good == "low" or metric == "escalation" else 1

    def goodness(row: tuple[str, Tally]) -> float:
        numerator, denominator = row[1].counts[key]
        return sign * (numerator - denominator if key == "mrs" else numerator / denominator)

    return sorted((row for row in rows if key in row[1].counts), key=goodness)


def listing(snapshot: Snapshot, query: Mapping[str, str]) -> Listing:
    rows = matching(snapshot, query)
    tallies = snapshot.tallies.values()
    pages = max(1, ceil(len(rows) / PAGE_SIZE))
    asked = query.get("page", "")
    page = min(max(1, int(asked[:9]) if asked.isdecimal() else 1), pages)
    values = {axis: {getattr(tally.scenario, axis) for tally in tallies} - {None} for axis in AXES}
    choices = {axis: [*map(str, sorted(some))] for axis, some in values.items() if len(some) > 1 or query.get(axis)}
    choices["outcome"] = list(OUTCOMES)
    choices["ending"] = sorted({tally.ending for tally in tallies})
    choices["label"] = sorted({kind for tally in tallies for kind in tally.faults})
    return Listing(rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], len(rows), page, pages, choices)
