"""The paired t interval on the differences between two sets of task means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, sqrt
from statistics import fmean, stdev

from .intervals import t_quantile

POWER = 0.8
BETWEEN_SHARES = (-1.0, 1.0)
UNBOUNDED = (-inf, inf)


@dataclass(frozen=True)
class Difference:
    """A mean difference over tasks, with its 95% interval."""

    value: float
    low: float | None
    high: float | None
    tasks: int
    detectable: float | None
    """The smallest true difference that this many tasks would show four times in five."""

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero."""
        if self.low is None or self.high is None:
            return False
        return not self.low <= 0 <= self.high

    def widened(self, factor: float) -> "Difference":
        if self.low is None or self.high is None:
            return self
        low = self.value - factor * (self.value - self.low)
        return replace(self, low=low, high=self.value + factor * (self.high - self.value))


def paired_difference(differences: Sequence[float], within: tuple[float, float] = UNBOUNDED) -> Difference | None:
    """The mean of one difference for each task, with its interval. `within` is what the true one can be at all."""
    tasks = len(differences)
    if tasks == 0:
        return None
    if tasks == 1:
        return Difference(differences[0], low=None, high=None, tasks=1, detectable=None)
    mean = fmean(differences)
    spread = stdev(differences)
    if spread <= 1e-12:
        # Equal differences would give an interval of no width. Allow for one task having differed by 1.
        spread = 1 / sqrt(tasks)
    error = spread / sqrt(tasks)
    margin = t_quantile(tasks - 1) * error
    lowest, highest = within
    low = max(mean - margin, lowest)
    high = min(mean + margin, highest)
    detectable = margin + t_quantile(tasks - 1, POWER) * error
    return Difference(mean, low, high, tasks, detectable)


def detectable_in_plan(tasks: int, dialogues_a_task: int) -> float | None:
    """The smallest difference between two agents that a planned run would show, before there is any data.

    It is for a pass rate near one half, of which task difficulty explains a third of the variance.
    Two agents are also taken to differ from task to task, by a standard deviation of 0.15.
    """
    spread = sqrt(2 * 0.25 * (2 / 3) / dialogues_a_task + 0.15**2)
    if tasks <= 1:
        return None
    return (t_quantile(tasks - 1) + t_quantile(tasks - 1, POWER)) * spread / sqrt(tasks)
