"""A value that was found in text, and when two are the same."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

Kind = Literal[
    "number",
    "money",
    "quantity",
    "range",
    "fraction",
    "date",
    "time",
    "phone",
    "email",
    "identifier",
    "spelling",
    "marker",
]
_HALF_A_DAY = 12


class Day(NamedTuple):
    """A date, of which people often leave a part out. A year under 100 was written with two digits."""

    year: int | None
    month: int
    day: int | None


class Clock(NamedTuple):
    """A time of day."""

    hour: int
    minute: int
    second: int
    is_certain: bool
    """False if it could as well be twelve hours later."""


@dataclass(frozen=True)
class Value:
    """One value, and the stretch of plain text that states it."""

    kind: Kind
    meaning: Decimal | tuple[Decimal, Decimal] | Day | Clock | str
    start: int
    end: int
    unit: str | None = None
    """Or currency. None where the text names none."""
    also: "tuple[Value, ...]" = ()
    """What else the same words may mean: `at 4.30` is a number or a time."""

    @property
    def readings(self) -> "tuple[Value, ...]":
        return self, *self.also


def states(found: Value, wanted: Value) -> bool:
    """Whether one reading of `found` gives the wanted value. It may leave out a year, a currency, or AM and PM."""
    return any(_agree(reading, wanted) for reading in found.readings)


def is_same(first: Value, second: Value) -> bool:
    """Whether two values are equal in every part, so that one can stand for the other in a tool call."""
    if {first.kind, second.kind} == {"money", "number"}:
        return first.meaning == second.meaning
    if first.kind != second.kind or first.unit != second.unit:
        return False
    match first.meaning, second.meaning:
        case Clock() as one, Clock() as other:
            return one[:3] == other[:3]
        case Day() as one, Day() as other:
            return (one.year is None) == (other.year is None) and one.day == other.day and _same_day(one, other)
        case one, other:
            return one == other


def _agree(found: Value, wanted: Value) -> bool:
    if found.kind != wanted.kind:
        return False
    may_omit_unit = wanted.unit is None or (found.unit is None and found.kind == "money")
    if found.unit != wanted.unit and not may_omit_unit:
        return False
    match found.meaning, wanted.meaning:
        case Day() as given, Day() as due:
            return _same_day(given, due)
        case Clock() as given, Clock() as due:
            return _same_time(given, due)
        case given, due:
            return given == due


def _same_day(found: Day, wanted: Day) -> bool:
    if found.month != wanted.month or wanted.day not in (None, found.day):
        return False
    if found.year is None or wanted.year is None:
        return wanted.day is not None
    if min(found.year, wanted.year) < 100:
        return found.year % 100 == wanted.year % 100
    return found.year == wanted.year


def _same_time(found: Clock, wanted: Clock) -> bool:
    if (found.minute, found.second) != (wanted.minute, wanted.second):
        return False
    if found.is_certain and wanted.is_certain:
        return found.hour == wanted.hour
    return found.hour % _HALF_A_DAY == wanted.hour % _HALF_A_DAY
