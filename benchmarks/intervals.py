"""Whether the intervals are honest, over 2,000 simulated runs a setting.

python benchmarks/intervals.py

Tasks differ in difficulty (a beta distribution; two trials of one task correlate at 1/3). Width is given against
the narrowest fixed interval that would cover 95% if the spread of the estimate were known.
"""

import sys
from functools import lru_cache
from itertools import product
from statistics import NormalDist

import numpy as np

from mmtau.metrics.scoring.statistics.intervals import Weighted, interval
from mmtau.metrics.scoring.statistics.paired import paired_difference
from mmtau.metrics.scoring.statistics.ppi import correct

RUNS = 2000
CONCENTRATION = 2
LEAST_COVERAGE = 0.92
MOST_WIDTH = 1.5
MOST_FALSE_WINS = 0.07
LEAST_CORRECTED_COVERAGE = 0.9
DIALOGUES = 500
LABELLED = 50
LENIENCY = 0.15


@lru_cache(None)
def pass_interval(passes: tuple[int, ...], trials: int) -> tuple[float, float]:
    draws = Weighted.draw(np.array([(count, trials) for count in passes], float)).share(0, 1, trials)
    return interval(draws, sum(passes) / trials / len(passes))


def one_setting(tasks: int, trials: int, rate: float, rng: np.random.Generator) -> tuple[float, float, float]:
    chances = rng.beta(CONCENTRATION * rate, CONCENTRATION * (1 - rate), (RUNS, tasks))
    first, second = rng.binomial(trials, chances, (2, RUNS, tasks))
    low, high = np.transpose([pass_interval(tuple(sorted(run)), trials) for run in first.tolist()])
    ideal = 2 * NormalDist().inv_cdf(0.975) * (first.mean(axis=1) / trials).std()
    wins = [paired_difference(differences).is_clear for differences in ((first - second) / trials).tolist()]
    return np.mean((low <= rate) & (rate <= high)), np.mean(high - low) / ideal, np.mean(wins)


def one_correction(rate: float, rng: np.random.Generator) -> tuple[float, float]:
    held = []
    widths = []
    for _ in range(RUNS):
        truth = rng.random(DIALOGUES) < rate
        guess = truth | (rng.random(DIALOGUES) < LENIENCY / (1 - rate))
        tables = [
            np.column_stack([part, np.ones(len(part))]) for part in (truth[:LABELLED], *np.split(guess, [LABELLED]))
        ]
        low, high = correct(*tables, np.arange(DIALOGUES)).interval(is_share=True)
        alone = pass_interval(tuple(sorted(truth[:LABELLED].tolist())), 1)
        held.append(low <= rate <= high)
        widths.append((high - low, alone[1] - alone[0]))
    corrected, labels_alone = np.mean(widths, axis=0)
    return np.mean(held), corrected / labels_alone


def main() -> int:
    rng = np.random.default_rng(0)
    met = True
    rows = {setting: one_setting(*setting, rng) for setting in product((30, 100), (1, 4), (0.5, 0.9, 0.98))}
    corrections = {rate: one_correction(rate, rng) for rate in (0.4, 0.6, 0.7)}
    print("tasks trials  rate  coverage  width  false winners")
    for (tasks, trials, rate), (coverage, width, wins) in rows.items():
        print(f"{tasks:5}{trials:7}{rate:6}{coverage:10.1%}{width:7.2f}{wins:15.1%}")
        met &= coverage >= LEAST_COVERAGE and width <= MOST_WIDTH and wins <= MOST_FALSE_WINS
    print(
        f"\nA judge {100 * LENIENCY:.0f} points too lenient on {DIALOGUES} dialogues, corrected by {LABELLED} labels:"
    )
    for rate, (coverage, width) in corrections.items():
        print(f"true rate {rate}: coverage {coverage:.1%}, width {width:.2f} of that from the labels alone")
        met &= coverage >= LEAST_CORRECTED_COVERAGE and width < 1
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
