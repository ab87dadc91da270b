"""The paired t interval on the differences between two sets of task means."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt
from statistics import fmean, stdev

from .intervals import t_quantile

POWER = 0.8
BETWEEN_SHARES = (-1.0, 1.0)
UNBOUNDED = (-inf, inf)


@dataclass(frozen=True)
class Difference:
    value: float
    low: float | None
    high: float | None
    tasks: int
    detectable: float | None
    """The smallest true difference that this many tasks would show four times in five."""

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def paired_difference(differences: Sequence[float], within: tuple[float, float] = UNBOUNDED) -> Difference | None:
    """`within` is what the true difference can be at all."""
    if (tasks := len(differences)) < 2:
        return Difference(differences[0], None, None, 1, None) if differences else None
    mean = fmean(differences)
    spread = stdev(differences)
    # Equal differences would give an interval of no width. Allow for one task having differed by 1.
    error = (spread if spread > 1e-12 else 1 / sqrt(tasks)) / sqrt(tasks)
    margin = t_quantile(tasks - 1) * error
    low = max(mean - margin, within[0])
    high = min(mean + margin, within[1])
    return Difference(mean, low, high, tasks, margin + t_quantile(tasks - 1, POWER) * error)


def detectable_in_plan(tasks: int, dialogues_a_task: int) -> float | None:
    """Before any data, for a pass rate near one half, of which task difficulty explains a third of the variance.

    Two agents are also taken to differ from task to task, by a standard deviation of 0.15.
    """
    spread = sqrt(2 * 0.25 * (2 / 3) / dialogues_a_task + 0.15**2)
    return (t_quantile(tasks - 1) + t_quantile(tasks - 1, POWER)) * spread / sqrt(tasks) if tasks > 1 else None
