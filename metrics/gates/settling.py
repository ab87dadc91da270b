"""Whether the tasks played so far settle a gate, for a run that plays them in a random order and may stop early."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...simulator.records.manifest import Manifest
from ..scoring.catalogue import describe
from ..scoring.figure import Figure
from ..scoring.statistics.sequential import ALPHA, first_shown_above, first_shown_below, widening
from ..scoring.tally import Tally
from .requirements import Met, Requirement

Units = Sequence[Sequence[Tally]]
"""One agent's dialogues of each task or template, in the order of play."""


@dataclass(frozen=True)
class Settled:
    """A verdict that more tasks are unlikely to change."""

    holds: bool
    after: int
    """How many units it took."""


class Evidence:
    """The tests on one run's units. `tests` is how many could end in a false alarm, and they share its chance."""

    def __init__(self, manifest: Manifest, tests: int) -> None:
        assert manifest.order
        self._order = manifest.order
        self._alarm = ALPHA / max(1, tests)

    def units_of(self, tallies: Iterable[Tally], agent: str) -> Units:
        places = {task: place for place, unit in enumerate(self._order.units) for task in unit}
        units: list[list[Tally]] = [[] for _ in self._order.units]
        for tally in tallies:
            if tally.scenario.agent == agent and tally.task in places:
                units[places[tally.task]].append(tally)
        return units

    def on_requirement(self, wanted: Requirement, units: Units) -> Settled | None:
        """A pass rate can be settled either way. A share that must be perfect can only fail. No other is settled."""
        if failed := _first_flaw(wanted, units):
            return Settled(False, failed)
        if not can_hold_early(wanted):
            return None
        wants_more = wanted.comparison.startswith(">")
        lows = self._scaled(units, wanted.key, wanted.threshold, unknown=0)
        highs = self._scaled(units, wanted.key, wanted.threshold, unknown=1)
        above = first_shown_above(lows, wanted.threshold, ALPHA if wants_more else self._alarm)
        below = first_shown_below(highs, wanted.threshold, self._alarm if wants_more else ALPHA)
        return _first(above, below) if wants_more else _first(below, above)

    def on_difference(self, units: Units, others: Iterable[Tally], margin: float) -> Settled | None:
        """It holds if these pass at most `margin` less than the others, and fails if they pass less at all."""
        theirs = {tally.scenario.apart_from("agent"): tally.passed for tally in others}
        lows: list[float] = []
        highs: list[float] = []
        for unit in units:
            pairs = [(t.passed, theirs[key]) for t in unit if (key := t.scenario.apart_from("agent")) in theirs]
            worst = sum((ours is True) - (other is not False) for ours, other in pairs)
            best = sum((ours is not False) - (other is True) for ours, other in pairs)
            # A unit that the others lack is no evidence, so it stands at each threshold.
            lows.append((1 + worst / len(pairs)) / 2 if pairs else (1 - margin) / 2)
            highs.append((1 + best / len(pairs)) / 2 if pairs else 1 / 2)
        above = first_shown_above(lows, (1 - margin) / 2, ALPHA if margin else self._alarm)
        return _first(above, first_shown_below(highs, 1 / 2, self._alarm))

    def _scaled(self, units: Units, key: str, threshold: float, unknown: int) -> list[float]:
        """Each unit's pass rate, drawn towards the threshold as far as it is smaller than the largest."""
        scaled: list[float] = []
        for unit, tasks in zip(units, self._order.units, strict=False):
            passes = [tally.counts[key].ratio if key in tally.counts else unknown for tally in unit] or [unknown]
            scaled.append(threshold + (sum(passes) / len(passes) - threshold) * len(tasks) / self._order.largest)
        return scaled


def can_hold_early(wanted: Requirement) -> bool:
    """Whether it puts a bound on a metric to which every dialogue adds one pass or one failure."""
    metric = describe(wanted.key)
    is_bound = wanted.comparison[0] in "<>" and 0 < wanted.threshold < 1
    return metric.is_pass_rate and bool(metric.count) and is_bound


def with_stopping(met: Met, settled: Settled | None, has_stopped: bool, could_settle: bool = True) -> Met:
    """A run that stopped is no whole run, so only what is settled can hold in it."""
    if settled and (has_stopped or settled.holds == met.holds):
        return met.model_copy(
            update={"holds": settled.holds, "detail": f"{met.detail}, settled at task {settled.after}"}
        )
    if has_stopped:
        return met.model_copy(
            update={"holds": False, "detail": f"{met.detail}, but the run stopped before it was settled"}
        )
    if could_settle and met.holds:
        return met.model_copy(
            update={"inconclusive": True, "detail": f"{met.detail}, but these tasks are too few to settle it"}
        )
    return met


def widened(figures: dict[str, Figure], units: int) -> dict[str, Figure]:
    """With intervals that allow for the run having stopped when it looked decided."""
    return {key: _widened(figure, widening(units), key) for key, figure in figures.items()}


def _widened(figure: Figure, factor: float, key: str) -> Figure:
    if figure.value is None or figure.low is None or figure.high is None:
        return figure
    low = figure.value - factor * (figure.value - figure.low)
    high = figure.value + factor * (figure.high - figure.value)
    if figure.low >= 0:
        low = max(low, 0)
    if describe(key).is_share and figure.high <= 1:
        high = min(high, 1)
    return figure.model_copy(update={"low": low, "high": high})


def _first(holds_after: int | None, fails_after: int | None) -> Settled | None:
    found = [Settled(holds, after) for holds, after in ((False, fails_after), (True, holds_after)) if after]
    return min(found, key=lambda settled: settled.after, default=None)


def _first_flaw(wanted: Requirement, units: Units) -> int | None:
    """Where a share that must be 1, or 0, first was not."""
    metric = describe(wanted.key)
    must_be_one = wanted.threshold == 1 and wanted.comparison in (">=", "==", "=")
    must_be_zero = wanted.threshold == 0 and wanted.comparison in ("<=", "==", "=")
    is_pooled_share = metric.count and metric.is_share and not metric.estimator
    if not is_pooled_share or wanted.part != "value" or not (must_be_one or must_be_zero):
        return None
    for place, unit in enumerate(units, 1):
        if any(tally.counts[wanted.key].ratio != wanted.threshold for tally in unit if wanted.key in tally.counts):
            return place
    return None
