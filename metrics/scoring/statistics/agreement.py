"""How far two or more raters agree on yes-or-no items."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Matrix:
    """How often two raters said yes. Against a reference, the reference is the first."""

    both: int
    first_only: int
    second_only: int
    neither: int

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> "Matrix":
        listed = list(pairs)
        return cls(
            both=listed.count((True, True)),
            first_only=listed.count((True, False)),
            second_only=listed.count((False, True)),
            neither=listed.count((False, False)),
        )

    @property
    def total(self) -> int:
        return self.both + self.first_only + self.second_only + self.neither

    @property
    def agreement(self) -> float | None:
        return _ratio(self.both + self.neither, self.total)

    @property
    def kappa(self) -> float | None:
        """Agreement beyond chance (Cohen's). Undefined when both raters only ever give one and the same answer."""
        first = self.both + self.first_only
        second = self.both + self.second_only
        by_chance = first * (self.total - second) + second * (self.total - first)
        observed = _ratio((self.first_only + self.second_only) * self.total, by_chance)
        return None if observed is None else 1 - observed

    @property
    def precision(self) -> float | None:
        return _ratio(self.both, self.both + self.second_only)

    @property
    def recall(self) -> float | None:
        return _ratio(self.both, self.both + self.first_only)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.both, 2 * self.both + self.first_only + self.second_only)


def alpha(items: Iterable[Sequence[bool]]) -> float | None:
    """How far any number of raters agree beyond chance: Krippendorff's alpha, for nominal data.

    Each item holds the answers of the raters who rated it.
    """
    rated = [(sum(answers), len(answers)) for answers in items if len(answers) > 1]
    yes = sum(count for count, _ in rated)
    total = sum(raters for _, raters in rated)
    disagreement = sum(count * (raters - count) / (raters - 1) for count, raters in rated)
    observed = _ratio((total - 1) * disagreement, yes * (total - yes))
    return None if observed is None else 1 - observed


def _ratio(numerator: float, denominator: float) -> float | None:
    return numerator / denominator if denominator else None
