"""What a change does to the pass rate of forks."""

from collections.abc import Sequence
from math import hypot
from typing import Any

from ...simulator.records.events import Stored


class Effect(Stored):
    """The pass rate of forks with a change, less that of forks without it, and its 95% interval."""

    value: float
    low: float
    high: float
    is_confirmed: bool
    """The interval lies above 0."""
    passed_with: int
    passed_without: int
    forks: int
    """With the change, and as many without."""
    dialogues: int
    still_failing: tuple[str, ...] = ()
    """The checks that forks with the change failed, the commonest first."""

    @property
    def in_words(self) -> str:
        counts = f"{self.passed_with} of {self.forks} forks pass with it put right, and {self.passed_without} without"
        verdict = "Confirmed" if self.is_confirmed else "Not confirmed"
        found = f"{verdict} by replay: {counts}: {self.value:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"
        if self.is_confirmed or not self.still_failing:
            return found
        return f"{found}. With it put right, forks still fail on {'; '.join(self.still_failing)}"


def effect_of(pairs: Sequence[tuple[bool, bool]], dialogues: int) -> Effect:
    """Each pair says whether a fork passed with the change, and whether its counterpart did without.

    The interval is Newcombe's. With continuity correction it keeps its level even at a few forks.
    """
    forks = len(pairs)
    passed_with = sum(changed for changed, _ in pairs)
    passed_without = sum(unchanged for _, unchanged in pairs)
    below_with, above_with = _margins(passed_with, forks)
    below_without, above_without = _margins(passed_without, forks)
    value = (passed_with - passed_without) / forks
    low = value - hypot(below_with, above_without)
    return Effect(
        value=value,
        low=low,
        high=value + hypot(above_with, below_without),
        is_confirmed=low > 0,
        passed_with=passed_with,
        passed_without=passed_without,
        forks=forks,
        dialogues=dialogues,
    )


def _margins(passed: int, forks: int) -> tuple[float, float]:
    """How far the interval of a rate reaches below it, and above."""
    from scipy import stats

    library: Any = stats
    low, high = library.binomtest(passed, forks).proportion_ci(method="wilsoncc")
    return passed / forks - float(low), float(high) - passed / forks
