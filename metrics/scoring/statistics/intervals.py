"""95% intervals for pooled ratios, with the task as the unit.

Each draw gives the tasks random Dirichlet weights and recomputes the figure. Two pseudo-tasks of weight 0.5,
one all right and one all wrong, keep the interval honest near 0 and 1, where a plain bootstrap collapses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
DRAWS = 4000
PSEUDO_WEIGHT = 0.5
_TASKS_AT_A_TIME = 1000
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Weighted:
    """Sums over the tasks under each draw of weights. All columns share the draws, so they can be combined."""

    sums: Floats
    """Draws by columns."""
    pseudo: Floats
    """Draws by 2."""

    @classmethod
    def draw(cls, table: Floats) -> "Weighted":
        """Draws the weights, and sums the table under them.

        `table` is tasks by columns. The weights need no scaling, as they cancel in a ratio.
        """
        rng = np.random.default_rng(0)
        pseudo = rng.gamma(PSEUDO_WEIGHT, size=(DRAWS, 2))
        sums = np.zeros((DRAWS, table.shape[1]))
        for start in range(0, len(table), _TASKS_AT_A_TIME):
            part = table[start : start + _TASKS_AT_A_TIME]
            sums += rng.standard_exponential((DRAWS, len(part))) @ part
        return cls(sums, pseudo)

    def share(self, numerator: int, denominator: int, task_size: float) -> Floats:
        """The draws of a share, from the numbers of its two columns."""
        right, wrong = task_size * self.pseudo.T
        return (self.sums[:, numerator] + right) / (self.sums[:, denominator] + right + wrong)

    def paired_ratio(self, numerator: int, denominator: int, task_size: float) -> Floats:
        """The draws of a ratio between two results on the same tasks.

        Here each pseudo-task passes on one side only, or a ratio of 1 could never be doubted.
        """
        numerator_only, denominator_only = task_size * self.pseudo.T
        return (self.sums[:, numerator] + numerator_only) / (self.sums[:, denominator] + denominator_only)

    def mean(self, numerator: int, denominator: int, value: float, tasks: int) -> Floats:
        """The draws of a mean.

        A count has no "all wrong" to lean on, so its draws are widened as a t interval widens a normal one.
        """
        widening = t_quantile(tasks - 1) / _Z * np.sqrt((tasks + 1) / (tasks - 1))
        draws = self.sums[:, numerator] / self.sums[:, denominator]
        return value + (draws - value) * widening


def interval(draws: Floats, value: float) -> tuple[float, float]:
    """The middle 95% of the draws. It always holds the value, so that 5 of 5 reaches 1."""
    low, high = np.quantile(draws, [0.025, 0.975])
    return min(float(low), value), max(float(high), value)


def quantile(tasks: Sequence[Sequence[float]], level: float) -> tuple[float, float | None, float | None]:
    """A quantile of all tasks' values pooled, and the two ends of its interval.

    The interval takes three tasks, and three values beyond the quantile.
    """
    values = np.concatenate(tasks)
    order = np.argsort(values)
    value = float(np.quantile(values, level, method="inverted_cdf"))
    if len(tasks) < 3 or len(values) * min(level, 1 - level) < 3:
        return value, None, None
    task_of = np.repeat(np.arange(len(tasks)), [len(task) for task in tasks])[order]
    rng = np.random.default_rng(0)
    draws = np.zeros(DRAWS // 4)
    for draw in range(len(draws)):
        task_weights = rng.standard_exponential(len(tasks))
        cumulative = np.cumsum(task_weights[task_of])
        rank = int(np.searchsorted(cumulative, level * float(cumulative[-1])))
        draws[draw] = values[order[rank]]
    low, high = interval(draws, value)
    return value, low, high


def t_quantile(degrees: float, level: float = 0.975) -> float:
    """A quantile of Student's t distribution. The default level is the one for a two-sided 95% interval."""
    from scipy import special

    return float(special.stdtrit(degrees, level))  # pyright: ignore
