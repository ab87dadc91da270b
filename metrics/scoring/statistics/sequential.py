"""Tests and intervals that stay valid however often they are looked at.

They bet on each task in turn (Waudby-Smith and Ramdas, arXiv 2010.09686). If the true mean is at the threshold, the
bets are fair, and by Ville's inequality the capital ever reaches 1/alpha with a chance of at most alpha.
"""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np

ALPHA = 0.025
"""For each direction."""
_STAKES = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.75])
"""Each takes an equal share of the capital, and risks this much of its own on a task."""
_Z = 1.96
_MIXTURE = 0.16
"""It makes the interval narrowest at about 50 tasks."""


def first_shown_above(values: Sequence[float], threshold: float, alpha: float = ALPHA) -> int | None:
    """After how many values, each from 0 to 1, their true mean was shown to be above the threshold. None if never."""
    if not values or threshold >= 1:
        return None
    if threshold < 0:
        return 1
    gains = (np.array(values)[:, None] - threshold) / max(threshold, 1e-9)
    capital = np.exp(np.minimum(np.cumsum(np.log1p(_STAKES * gains), axis=0), 50)).mean(axis=1)
    reached = np.flatnonzero(capital >= 1 / alpha)
    return int(reached[0]) + 1 if len(reached) else None


def first_shown_below(values: Sequence[float], threshold: float, alpha: float = ALPHA) -> int | None:
    """The same in the other direction."""
    return first_shown_above([1 - value for value in values], 1 - threshold, alpha)


def widening(tasks: int) -> float:
    """How much wider than a 95% normal interval one must be to hold at whichever number of tasks it stopped.

    This is Robbins's normal mixture, which is approximate, as it takes the spread to be known.
    """
    spread = 1 + max(1, tasks) * _MIXTURE
    return sqrt(2 * spread / (spread - 1) * log(sqrt(spread) / (2 * ALPHA))) / _Z
