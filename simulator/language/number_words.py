"""Numbers as people say them, back into digits."""

import re

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate((*DIGITS, *_TEENS.split()))},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_IRREGULAR = {
    "one": "first",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def _ordinal(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    return re.sub("y$", "ie", word) + "th"


ORDINALS = {_ordinal(word): word for word in _VALUES if word != "two"}  # "second" is as often a unit of time

_DIGIT = f"(?:{'|'.join(DIGITS)}|oh)"
_WORD = f"(?:{'|'.join([*_VALUES, *_SCALES, 'hundred'])})"
_LINK = r"(?:[ -]|(?<=hundred) and |(?<=thousand),? (?:and )?|(?<=illion),? (?:and )?| point | (?:oh )+)"
_RUN = re.compile(rf"\b(?:a (?=hundred|thousand)|(?:oh )+)?{_WORD}\b(?:{_LINK}{_WORD}\b)*(?: oh\b)*", re.IGNORECASE)
_REPEATED = re.compile(rf"\b(double|triple) ({_DIGIT})\b", re.IGNORECASE)
_SPACED_DIGITS = re.compile(r"(?<![\w.$,-])\d(?:[ -]\d)+(?![\w]|[.,-]\d)")


def with_digits(text: str) -> str:
    """Write a text's number words in digits, and leave all else as it is.

    `two three seven` becomes `237`, and `twelve hundred and five` `1205`.
    """
    text = _REPEATED.sub(_repeat_digit, text)
    text = re.sub(r"\b(twenty|thirty)[ -]second\b", r"\1 two", text)
    text = _RUN.sub(_read_with_point, text)
    return _SPACED_DIGITS.sub(lambda run: re.sub(r"\D", "", run[0]), text)


def _repeat_digit(match: re.Match[str]) -> str:
    times = 2 if match[1].lower() == "double" else 3
    return " ".join([match[2]] * times)


def _read_with_point(run: re.Match[str]) -> str:
    parts = run[0].lower().split(" point ")
    return ".".join(_read(part) for part in parts)


def _read(run: str) -> str:
    """One number, or several in a row: `nineteen eighty five` is 19 and 85, which are written together."""
    numbers: list[int] = []
    group = 0  # the part of the last number that "hundred" or "thousand" would multiply
    room = 0  # a value under this still belongs to the last number
    for word in re.findall(r"[a-z]+", run):
        if word in ("and", "a"):
            continue
        if word == "hundred" or word in _SCALES:
            if not group:
                group = 1
                numbers.append(1)
            room = _SCALES.get(word, 100)
            numbers[-1] += group * (room - 1)
            group = group * 100 if word == "hundred" else 0
            continue
        value = _VALUES.get(word, 0)
        if 0 < value < room:
            numbers[-1] += value
            group += value
        else:
            numbers.append(value)
            group = value
        room = 10 if value >= 20 else 0
    return "".join(map(str, numbers))
