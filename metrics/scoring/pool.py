"""The counts of many dialogues, and the ways in which they become a figure with an interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from .count import Count
from .figure import Figure
from .statistics.intervals import Floats, Weighted, interval
from .tally import Tally

ByTask = Mapping[tuple[str, str], list[Count]]


@dataclass(frozen=True)
class Estimate:
    """A figure, and the draws behind its interval, so that figures can be combined."""

    figure: Figure
    draws: Floats | float | None = None

    @classmethod
    def undefined(cls, reason: str | None) -> "Estimate":
        return cls(Figure(value=None, reason=reason))

    @classmethod
    def drawn(cls, figure: Figure, draws: Floats) -> "Estimate":
        """The figure with the interval that these draws give."""
        assert figure.value is not None
        low, high = interval(draws, figure.value)
        return cls(figure.model_copy(update={"low": low, "high": high}), draws)


class Pool:
    """Some tallies, with each metric's counts by task. All its intervals share one set of random weights."""

    def __init__(self, tallies: Sequence[Tally], counts: Mapping[str, ByTask], weights: Sequence[float]) -> None:
        self.scored = [tally for tally in tallies if tally.scored]
        self.weights = weights
        """Those of mm-tap."""
        self.estimates: dict[str, Estimate] = {}
        """Of the metrics that come earlier in the catalogue."""
        self._counts = counts
        self._columns = {key: (2 * place, 2 * place + 1) for place, key in enumerate(counts)}
        self._weighted = Weighted.draw(self._table())

    def total(self, key: str) -> Count:
        return Count.total(self._all(key))

    def pooled(self, key: str) -> Figure:
        """All numerators over all denominators, with no interval."""
        counts = self._all(key)
        total = Count.total(counts)
        mean_of_ratios = None
        if total.denominator > len(counts):
            mean_of_ratios = fmean(count.ratio for count in counts)
        return Figure(value=total.ratio, n=round(total.denominator), mean_of_ratios=mean_of_ratios)

    def over_twins(self, key: str) -> Figure:
        """The same, for counts that each come from a pair of twins."""
        return Figure(value=self.total(key).ratio, n=len(self._all(key)))

    def as_share(self, key: str, figure: Figure) -> Estimate:
        """With an interval for a ratio that lies between 0 and 1."""
        task_size = self.total(key).denominator / len(self._counts[key])
        return Estimate.drawn(figure, self._weighted.share(*self._columns[key], task_size))

    def as_ratio_of_rates(self, key: str, figure: Figure) -> Estimate:
        """With an interval for one rate over another, on the same tasks."""
        task_size = len(self._all(key)) / len(self._counts[key])
        return Estimate.drawn(figure, self._weighted.paired_ratio(*self._columns[key], task_size))

    def as_mean(self, key: str, figure: Figure, least: float) -> Estimate:
        """With an interval for a mean that has no upper bound. There is none if every task has the same."""
        assert figure.value is not None
        tasks = self._counts[key].values()
        if len({round(Count.total(task).ratio, 12) for task in tasks}) < 2:
            return Estimate(figure, figure.value)
        draws = self._weighted.mean(*self._columns[key], figure.value, len(tasks))
        return Estimate.drawn(figure, np.maximum(draws, least))

    def _all(self, key: str) -> list[Count]:
        return [count for task in self._counts[key].values() for count in task]

    def _table(self) -> Floats:
        """A row for each task, with a column for each numerator and each denominator."""
        tasks = sorted({task for by_task in self._counts.values() for task in by_task})
        rows = {task: row for row, task in enumerate(tasks)}
        table = np.zeros((len(tasks), 2 * len(self._counts)))
        for key, by_task in self._counts.items():
            for task, counts in by_task.items():
                table[rows[task], self._columns[key]] = Count.total(counts)
        return table
