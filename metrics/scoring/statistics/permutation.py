"""A permutation test of whether several groups that met the same tasks differ."""

import numpy as np

from .intervals import Floats

SHUFFLES = 1999


def chance_of_spread(table: Floats) -> float:
    """How often the best and the worst group lie this far apart, when each task's results are dealt out at random.

    `table` is tasks by groups by (numerator, denominator). As every shuffle picks its own worst group, the test
    allows for having picked the worst of several.
    """
    rng = np.random.default_rng(0)
    observed = _spread(table)
    as_far = 0
    for _ in range(SHUFFLES):
        order = rng.random(table.shape[:2]).argsort(axis=1)
        as_far += _spread(np.take_along_axis(table, order[..., None], axis=1)) >= observed - 1e-12
    return (as_far + 1) / (SHUFFLES + 1)


def _spread(table: Floats) -> float:
    numerators, denominators = table.sum(axis=0).T
    counted = denominators > 0
    return float(np.ptp(numerators[counted] / denominators[counted]))
