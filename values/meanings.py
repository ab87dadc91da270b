"""From what a pattern matched to the value that it means. None if it is no such value after all."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import cast

from .english import ENGLISH
from .value import Clock, Day, Kind, Value

Match = re.Match[str]
_LEAP_YEAR = 2000
_LIKE_A_TIME = re.compile(r"([01]?\d|2[0-3])\.?([0-5]\d)")
_WORD_BEFORE = re.compile(r"([a-z]+)[ :#]*$")
_WORD_AFTER = re.compile(r"[ -]([a-z]+)")


def meaning_of(kind: str, match: Match, is_in_words: bool) -> Value | None:
    """`is_in_words` says that the original text spelled the number out."""
    if kind == "number":
        return _number(match, is_in_words)
    if kind in _READERS:
        return _READERS[kind](match)
    return Value(cast(Kind, kind), match[0], *match.span())


def _group(match: Match, name: str) -> str | None:
    return match.groupdict().get(name)


def _signed(match: Match, amount: Decimal) -> Decimal:
    return -amount if _group(match, "sign") or _group(match, "sign_after") else amount


def _date(match: Match) -> Value | None:
    month = ENGLISH.months.get(match["month"]) or int(match["month"])
    day = int(written) if (written := _group(match, "day")) else None
    year = int(written) if (written := _group(match, "year")) else None
    if month > 12 and day and match.start("year") > match.start("day"):
        return _valid_date(Day(year, day, month), match)  # the day came first
    return _valid_date(Day(year, month, day), match)


def _valid_date(date: Day, match: Match) -> Value | None:
    if not 1 <= date.month <= 12:
        return None
    if date.day is not None and not 1 <= date.day <= monthrange(_LEAP_YEAR, date.month)[1]:
        return None
    return Value("date", date, *match.span())


def _time(match: Match) -> Value | None:
    if named := _group(match, "named"):
        hour, minute = ENGLISH.named_times[named]
        return Value("time", Clock(hour, minute, 0, is_certain=True), *match.span())
    hour = int(match["hour"])
    minute = _minutes(_group(match, "minute"))
    half = _group(match, "half") or _group(match, "daytime")
    if hour > 24 or minute > 59:
        return None
    is_certain = bool(half) or hour > 12 or match["hour"].startswith("0")
    if half and hour <= 12:
        hour %= 12
        if ENGLISH.time_after_noon.fullmatch(half):
            hour += 12
    hour, minute = divmod(60 * hour + minute - _minutes(_group(match, "before")), 60)
    return Value("time", Clock(hour % 24, minute, int(_group(match, "second") or 0), is_certain), *match.span())


def _minutes(written: str | None) -> int:
    if not written:
        return 0
    return ENGLISH.minutes.get(written) or int(written.replace("-", ""))


def _money(match: Match) -> Value:
    cents = _group(match, "cents") or _group(match, "last_cents") or 0
    amount = _signed(match, Decimal(_group(match, "amount") or 0) + Decimal(cents) / 100)
    money = Value("money", amount, *match.span(), ENGLISH.currencies.get(_group(match, "currency") or ""))
    # A refund is often shown with a minus, and a task often states a price as a bare number.
    also = [replace(money, meaning=abs(amount))]
    also += [Value("number", number, *match.span()) for number in (amount, abs(amount))]
    if money.unit == "pounds" and match["currency"].startswith("pound"):
        also.append(replace(money, kind="quantity", unit="lbs"))
    return replace(money, also=tuple(also))


def _quantity(match: Match) -> Value:
    number = Value("number", _signed(match, Decimal(match["amount"])), *match.span())
    quantity = replace(number, kind="quantity", unit=ENGLISH.units[match["unit"]])
    return replace(quantity, also=(number,))


def _range(match: Match) -> Value | None:
    low = Decimal(match["low"])
    high = Decimal(match["high"])
    if low >= high:
        return None
    written_unit = _group(match, "unit") or _group(match, "currency") or ""
    currency = ENGLISH.currencies.get(written_unit)
    unit = currency or ENGLISH.units.get(written_unit)
    ends: list[Value] = []
    if _group(match, "moves"):  # "from 2 to 4 GB" may tell of a change, and so state both
        for amount in (low, high):
            ends.append(Value("number", amount, *match.span()))
            ends.append(Value("money" if currency else "quantity", amount, *match.span(), unit))
    return Value("range", (low, high), *match.span(), unit, tuple(ends))


def _fraction(match: Match) -> Value | None:
    top = int(match["top"])
    bottom = int(match["bottom"])
    if not bottom:
        return None
    unit = ENGLISH.units.get(match["unit"] or "")
    if unit:
        return Value("quantity", Decimal(top) / bottom, *match.span(), unit)
    date = _valid_date(Day(None, top, bottom), match)
    return Value("fraction", (Decimal(top), Decimal(bottom)), *match.span(), also=(date,) if date else ())


def _number(match: Match, is_in_words: bool) -> Value:
    """A number that is neither labelled nor followed by what it counts may be a price or a time."""
    digits = match["amount"]
    number = Value("number", _signed(match, Decimal(digits)), *match.span())
    before = _word(_WORD_BEFORE.search(match.string, max(0, match.start() - 20), match.start()))
    after = _word(_WORD_AFTER.match(match.string, match.end()))
    if is_in_words and digits == "1" and _is_pronoun(match, after):
        return replace(number, kind="marker")
    if before in ENGLISH.labels:
        return number
    also: list[Value] = []
    counts_things = ENGLISH.counted_thing.fullmatch(after) and after not in ENGLISH.after_a_price
    has_cents = re.fullmatch(r"\d+\.\d\d", digits)
    if not after or after in ENGLISH.after_a_price or (has_cents and not counts_things):
        also.append(replace(number, kind="money"))
    if not counts_things and (clock := _as_clock(digits, before)):
        also.append(replace(number, kind="time", meaning=clock))
    return replace(number, also=tuple(also))


def _is_pronoun(one: Match, after: str) -> bool:
    """As in "this one", "the blue one" and "one more"."""
    two_before = one.string[max(0, one.start() - 40) : one.start()].split()[-2:]
    if after in ENGLISH.after_a_pronoun or ENGLISH.before_a_pronoun.intersection(two_before[-1:]):
        return True
    return bool(ENGLISH.before_a_pronoun.intersection(two_before)) and two_before[-1] not in ENGLISH.after_a_price


def _as_clock(digits: str, before: str) -> Clock | None:
    if parts := _LIKE_A_TIME.fullmatch(digits):
        hour = int(parts[1])
        return Clock(hour, int(parts[2]), 0, is_certain=hour > 12)
    if before in ENGLISH.before_an_hour and digits in map(str, range(1, 13)):
        return Clock(int(digits), 0, 0, is_certain=False)
    return None


def _word(found: Match | None) -> str:
    return found[1] if found else ""


_READERS: dict[str, Callable[[Match], Value | None]] = {
    "date": _date,
    "time": _time,
    "money": _money,
    "quantity": _quantity,
    "range": _range,
    "fraction": _fraction,
}
