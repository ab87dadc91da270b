"""How often `--until-decided` stops with a wrong verdict, and how many of 224 tasks it plays.

python benchmarks/until_decided.py
"""

import sys

import numpy as np

from mmtau.metrics.scoring.statistics.sequential import first_shown_above, first_shown_below

TASKS = 224
RUNS = 4000
THRESHOLD = 0.7
MOST_WRONG = 0.05


def simulated(rate: float, rng: np.random.Generator) -> tuple[float, float]:
    """At the threshold itself, any verdict counts as wrong."""
    wrong = 0
    played = 0
    for _ in range(RUNS):
        passes = (rng.random(TASKS) < rate).astype(float).tolist()
        holds = first_shown_above(passes, THRESHOLD) or TASKS + 1
        fails = first_shown_below(passes, THRESHOLD) or TASKS + 1
        wrong += (holds < fails and rate <= THRESHOLD) or (fails < holds and rate >= THRESHOLD)
        played += min(holds, fails, TASKS)
    return wrong / RUNS, played / RUNS


def main() -> int:
    rng = np.random.default_rng(0)
    results = {rate: simulated(rate, rng) for rate in (0.3, 0.5, 0.65, 0.69, 0.7, 0.71, 0.75, 0.9, 1.0)}
    for rate, (wrong, played) in results.items():
        print(f"true rate {rate:.2f}, required {THRESHOLD}: {wrong:.1%} wrong, {played:.0f} of {TASKS} tasks played")
    return int(max(wrong for wrong, _ in results.values()) > MOST_WRONG or results[1.0][1] >= TASKS / 4)


if __name__ == "__main__":
    sys.exit(main())
