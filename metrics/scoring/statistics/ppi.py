"""Prediction-powered inference (PPI++, arXiv 2311.01453) for a pooled ratio.

A judge rates every dialogue, and a reference rates a random few. The estimate is the reference's, moved by how
the judge's rate on the rest differs from its rate on those few, as far as the judge has proved trustworthy.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from .intervals import Floats, t_quantile


@dataclass(frozen=True)
class Correction:
    """A judge's figure as corrected by a reference, with its standard error."""

    value: float
    error: float
    trust: float
    """The paper's lambda: 0 ignores the judge, and 1 leans on it fully."""
    reference_size: int

    def interval(self, is_share: bool) -> tuple[float, float]:
        """The 95% interval.

        As elsewhere, a share allows for one dialogue all right and one all wrong that were not drawn.
        """
        variance = self.error**2
        highest = np.inf
        if is_share:
            variance += (self.value**2 + (1 - self.value) ** 2) / self.reference_size**2
            highest = 1.0
        margin = t_quantile(self.reference_size - 1) * sqrt(variance)
        return max(0.0, self.value - margin), min(highest, self.value + margin)


def correct(reference: Floats, judged: Floats, others: Floats, tasks: NDArray[np.integer]) -> Correction:
    """Estimates the ratio that the reference would give if it rated every dialogue.

    Each table is dialogues by (numerator, denominator), and `judged` is the judge on the reference's dialogues.
    `tasks` numbers the task of each row of `reference`, then of `others`: errors within one add up.
    """
    sampled = len(reference)
    rest = len(others)
    trust = _trust(reference, judged, others)
    numerator, denominator = _pooled(reference, judged, others, trust)
    value = numerator / denominator
    influence = [(_residuals(reference, value) - trust * _residuals(judged, value)) / sampled]
    if rest:
        influence.append(trust * _residuals(others, value) / rest)
    influence_by_task = np.bincount(tasks, np.concatenate(influence))
    error = float(np.linalg.norm(influence_by_task)) / denominator
    return Correction(value, error, trust, sampled)


def _trust(reference: Floats, judged: Floats, others: Floats) -> float:
    sampled = len(reference)
    rest = len(others)
    if not rest:
        return 0.0
    numerator, denominator = _pooled(reference, judged, others, trust=1)
    value = numerator / denominator
    covariance = np.mean(_residuals(reference, value) * _residuals(judged, value))
    all_judged = np.concatenate([judged, others])
    variance = float(np.var(all_judged @ [1, -value], ddof=1))
    if not variance:
        return 0.0
    return float(np.clip(covariance / ((1 + sampled / rest) * variance), 0, 1))


def _pooled(reference: Floats, judged: Floats, others: Floats, trust: float) -> tuple[float, float]:
    means = reference.mean(axis=0)
    if trust:
        means = means + trust * (others.mean(axis=0) - judged.mean(axis=0))
    numerator, denominator = means
    return float(numerator), float(denominator)


def _residuals(table: Floats, value: float) -> Floats:
    residuals: Floats = table[:, 0] - value * table[:, 1]
    return residuals - residuals.mean()
