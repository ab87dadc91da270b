"""Numbers as people say them, back into digits."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from .english import ENGLISH
from .rewritten import Rewritten

_NUMBERS = ENGLISH.numbers
DIGITS: list[str] = _NUMBERS["ones"][:10]
_VALUES: dict[str, int] = {
    **{word: value for value, word in enumerate(_NUMBERS["ones"])},
    **{word: 10 * value for value, word in enumerate(_NUMBERS["tens"], 2)},
    _NUMBERS["nought"]: 0,
}
_ORDINALS: dict[str, int] = _NUMBERS["ordinals"]
_SCALES: dict[str, int] = _NUMBERS["scales"]
_REPEATS: dict[str, int] = _NUMBERS["repeats"]

_NOUGHT = _NUMBERS["nought"]
_WORD = f"(?:{'|'.join([*_NUMBERS['ones'], *_NUMBERS['tens'], *_SCALES])})"
_RUN = rf"\b(?:{_NUMBERS['opening']})?{_WORD}\b(?:(?:{_NUMBERS['link']}){_WORD}\b)*(?: {_NOUGHT}\b)*"
_CARDINAL = re.compile(_RUN, re.IGNORECASE)
_ORDINAL = re.compile(rf"\b(?:({'|'.join(_NUMBERS['tens'])})[ -])?({'|'.join(_ORDINALS)})\b")
_SCALED = re.compile(rf"(?<![\d.])(\d{{1,9}}(?:\.\d{{1,9}})?) ({'|'.join(_SCALES)})\b", re.IGNORECASE)
_REPEATED = re.compile(rf"\b({'|'.join(_REPEATS)}) ({'|'.join(DIGITS)}|{_NOUGHT}|\d)\b", re.IGNORECASE)
_SPACED_DIGITS = re.compile(r"(?<![\w.$,:-])\d(?: \d)+(?![\w]|[.,:/-]\d)")


def with_digits(text: str) -> str:
    """Writes a text's number words in digits, and leaves all else as it is.

    `two three seven` becomes `237`, and `twelve hundred and five` `1205`.
    """
    return cardinals_in_digits(Rewritten.of(text)).text


def cardinals_in_digits(text: Rewritten) -> Rewritten:
    """`with_digits`, for text whose places are being kept."""
    text = text.sub(_SCALED, lambda match: times(match[1], _SCALES[match[2].lower()]))
    text = text.sub(_REPEATED, _repeat_digit)
    text = text.sub(_CARDINAL, _read_with_point)
    return text.sub(_SPACED_DIGITS, lambda run: run[0].replace(" ", ""))


def ordinals_in_digits(text: Rewritten) -> Rewritten:
    """`twenty-first` becomes `21th`: every ordinal gets the same ending. The text is in lower case."""
    ending = _NUMBERS["ordinal_ending"]
    return text.sub(_ORDINAL, lambda match: f"{_VALUES.get(match[1], 0) + _ORDINALS[match[2]]}{ending}")


def times(number: str, scale: int) -> str:
    """`1.5` times a million, in digits."""
    return f"{(Decimal(number) * scale).normalize():f}"


def _repeat_digit(match: re.Match[str]) -> str:
    return " ".join([match[2]] * _REPEATS[match[1].lower()])


def _read_with_point(run: re.Match[str]) -> str:
    whole, *fractions = run[0].lower().split(f" {_NUMBERS['point']} ")
    digits, _, scale = "".join(fractions).rpartition(" ")
    if len(fractions) == 1 and digits and scale in _SCALES:
        return times(f"{_read(whole)}.{_read(digits)}", _SCALES[scale])
    return ".".join(_read(part) for part in (whole, *fractions))


def _read(run: str) -> str:
    return digits_of(re.findall(r"[a-z]+", run), _VALUES, _SCALES)


def digits_of(words: Iterable[str], values: Mapping[str, int], scales: Mapping[str, int]) -> str:
    """One number, or several in a row: `nineteen eighty five` is 19 and 85, which are written together."""
    numbers: list[int] = []
    group = 0  # the part of the last number that "hundred" or "thousand" would multiply
    room = 0  # a value under this still belongs to the last number
    for word in words:
        if word in scales:
            scale = scales[word]
            if numbers and scale >= 1_000_000 and (group or room >= 1000) and numbers[-1] < scale:
                group = numbers[-1]  # "two thousand million"
            elif not group and room > scale:
                group = 1
                numbers[-1] += 1
            elif not group or group >= 10_000:
                group = 1
                numbers.append(1)
            room = scale
            numbers[-1] += group * (scale - 1)
            group = group * 100 if scale == 100 else 0
        elif word in values:
            value = values[word]
            if 0 < value < room:
                numbers[-1] += value
                group += value
            else:
                numbers.append(value)
                group = value
            room = _room_after(value)
    return "".join(map(str, numbers))


def _room_after(value: int) -> int:
    if value >= 100:
        return 100
    return 10 if value >= 20 and value % 10 == 0 else 0
