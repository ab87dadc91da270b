"""A metric's value with its interval, and how such a number is written."""

from typing import Any

from pydantic import SerializerFunctionWrapHandler, model_serializer

from ...simulator.records.events import Stored


class Figure(Stored):
    """One metric over some dialogues. `low` and `high` are the ends of its 95% interval."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0
    """The denominator: dialogues, fields, actions."""
    mean_of_ratios: float | None = None
    """Each dialogue's own ratio, averaged. `value` pools their counts instead."""
    reason: str | None = None
    """Why it is undefined."""
    missing: tuple[str, ...] | None = None
    """The terms that a partial mm-tap lacks."""
    uncorrected: float | None = None
    reference_dialogues: int | None = None
    """When reference labels have corrected the figure: what the judge alone gave, and how many they cover."""
    open: int | None = None
    """The points that the judge gave no label, and that `value` leaves out."""
    bounds: tuple[float, float] | None = None
    """The value if every open point were a no, and if every one were a yes."""

    @property
    def caveat(self) -> str | None:
        if self.uncorrected is not None:
            return f"corrected from the judge's {self.uncorrected:.2f} by {self.reference_dialogues} labelled dialogues"
        if self.missing:
            return f"partial: without {', '.join(self.missing).upper()}"
        if self.bounds:
            return f"{self.open} left open: with them, {number(self.bounds[0])} to {number(self.bounds[1])}"
        return self.reason

    @model_serializer(mode="wrap")
    def _without_blanks(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {k: v for k, v in write(self).items() if v is not None or k in ("value", "low", "high")}


def number(value: float | None) -> str:
    """A figure as text. A share short of 1 never reads as 1, nor one above 0 as 0."""
    if value is None:
        return "n/a"
    for places in range(2, 7):
        shown = f"{value:.{places}f}"
        if float(shown) not in (0, 1) or round(value, 9) in (0, 1):
            return shown
    return repr(value)
