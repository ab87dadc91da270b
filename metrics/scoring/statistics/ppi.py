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
    value: float
    error: float
    trust: float
    """The paper's lambda: 0 ignores the judge, and 1 leans on it fully."""
    reference_size: int

    def interval(self, is_share: bool) -> tuple[float, float]:
        """As elsewhere, a share allows for one dialogue all right and one all wrong that were not drawn."""
        unseen = (self.value**2 + (1 - self.value) ** 2) / self.reference_size**2 if is_share else 0
        margin = t_quantile(self.reference_size - 1) * sqrt(self.error**2 + unseen)
        return max(0.0, self.value - margin), min(1.0 if is_share else np.inf, self.value + margin)


def correct(reference: Floats, judged: Floats, others: Floats, tasks: NDArray[np.integer]) -> Correction:
    """Each table is dialogues by (above, below), and `judged` is the judge on the reference's dialogues.

    `tasks` numbers the task of each row of `reference`, then of `others`: errors within one add up.
    """
    sampled = len(reference)
    rest = len(others)
    trust = 0.0
    if rest:
        value = _solve(reference, judged, others, 1)
        truth = _residuals(reference, value)
        guess = _residuals(judged, value)
        spread = float(np.var((np.concatenate([judged, others]) @ [1, -value]), ddof=1))
        trust = float(np.clip(np.mean(truth * guess) / ((1 + sampled / rest) * spread), 0, 1)) if spread else 0.0
    value = _solve(reference, judged, others, trust)
    influence = [(_residuals(reference, value) - trust * _residuals(judged, value)) / sampled]
    influence += [trust * _residuals(others, value) / rest] if rest else []
    error = float(np.linalg.norm(np.bincount(tasks, np.concatenate(influence))))
    return Correction(value, error / _pooled(reference, judged, others, trust)[1], trust, sampled)


def _pooled(reference: Floats, judged: Floats, others: Floats, trust: float) -> tuple[float, float]:
    numerator, denominator = reference.mean(axis=0) + (
        trust * (others.mean(axis=0) - judged.mean(axis=0)) if trust else 0
    )
    return float(numerator), float(denominator)


def _solve(reference: Floats, judged: Floats, others: Floats, trust: float) -> float:
    numerator, denominator = _pooled(reference, judged, others, trust)
    return numerator / denominator


def _residuals(table: Floats, value: float) -> Floats:
    residuals: Floats = table[:, 0] - value * table[:, 1]
    return residuals - residuals.mean()
