"""What one dialogue adds to a ratio."""

from collections.abc import Iterable
from typing import NamedTuple


class Count(NamedTuple):
    """A ratio that is kept in its two parts, so that many can be pooled."""

    numerator: float
    denominator: float

    @classmethod
    def of(cls, answers: Iterable[float | None]) -> "Count":
        """The sum of the answers over their number, where yes is 1. None is no answer."""
        known = [answer for answer in answers if answer is not None]
        return cls(float(sum(known)), len(known))

    @classmethod
    def total(cls, counts: Iterable["Count"]) -> "Count":
        every = list(counts)
        return cls(sum(count.numerator for count in every), sum(count.denominator for count in every))

    @property
    def ratio(self) -> float:
        return self.numerator / self.denominator
