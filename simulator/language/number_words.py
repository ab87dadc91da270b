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
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
ORDINALS = {
    (_IRREGULAR | {"nine": "ninth", "twelve": "twelfth"}).get(word, re.sub("y$", "ie", word) + "th"): word
    for word in _VALUES
    if word != "two"  # "second" is as often a unit of time
}

_DIGIT = f"(?:{'|'.join(DIGITS)}|oh)"
_WORD = f"(?:{'|'.join([*_VALUES, *_SCALES, 'hundred'])})"
_LINK = r"(?:[ -]|(?<=hundred) and |(?<=thousand),? (?:and )?|(?<=illion),? (?:and )?| point | (?:oh )+)"
_RUN = re.compile(rf"\b(?:a (?=hundred|thousand)|(?:oh )+)?{_WORD}\b(?:{_LINK}{_WORD}\b)*(?: oh\b)*", re.IGNORECASE)
_REPEATED = re.compile(rf"\b(double|triple) ({_DIGIT})\b", re.IGNORECASE)


def with_digits(text: str) -> str:
    """`two three seven` becomes `237`, and `twelve hundred and five` `1205`. All else stays as it is."""
    text = _REPEATED.sub(lambda m: " ".join([m[2]] * (2 if m[1].lower() == "double" else 3)), text)
    text = re.sub(r"\b(twenty|thirty)[ -]second\b", r"\1 two", text)
    text = _RUN.sub(lambda run: ".".join(map(_read, run[0].lower().split(" point "))), text)
    return re.sub(r"(?<![\w.$,-])\d(?:[ -]\d)+(?![\w]|[.,-]\d)", lambda run: re.sub(r"\D", "", run[0]), text)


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
                numbers.append(group := 1)
            room = _SCALES.get(word, 100)
            numbers[-1] += group * (room - 1)
            group = group * 100 if word == "hundred" else 0
            continue
        value = _VALUES.get(word, 0)
        if 0 < value < room:
            numbers[-1] += value
            group += value
        else:
            numbers.append(group := value)
        room = 10 if value >= 20 else 0
    return "".join(map(str, numbers))
