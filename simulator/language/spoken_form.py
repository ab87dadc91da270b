"""Written text as a person would say it aloud. A synthesiser reads `#W2378156` as two million and so on."""

import re
import unicodedata
from collections.abc import Callable
from random import Random
from typing import Any

import num2words

from ...personas.persona import Speech
from ...values.language import ENGLISH
from ...values.number_words import DIGITS

_LONGEST_AMOUNT = 12
_SIGNS = {".": "dot", "_": "underscore", "-": "dash", "+": "plus", "@": "at", "/": "slash"}
_SYMBOLS = {"&": " and ", "%": " percent", "+": " plus ", "=": " equals ", "×": " times ", "@": " at ", "°": " degrees"}
_CURRENCIES = {"$": ("dollar", "cent"), "€": ("euro", "cent"), "£": ("pound", "penny")}
_UNITS = {
    "gb": "G B",  # as people say it, and "gigabytes" rarely survives a telephone
    "mb": "megabytes",
    "tb": "terabytes",
    "mbps": "megabits per second",
    "mp": "megapixels",
    "ml": "milliliters",
    "mm": "millimeters",
    "kg": "kilograms",
    "ft": "feet",
    "lbs": "pounds",
    "mah": "milliamp hours",
}
_PLAIN_WORDS = {"credit", "card", "gift", "paypal", "certificate"}
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)|\d+"
_library: Any = num2words  # it has no types


def spoken_form(text: str, speech: Speech | None = None, rng: Random | None = None) -> str:
    """Rewrite a text for a synthesiser, as only words and the punctuation that shapes a sentence.

    With `rng`, the speaker may hesitate.
    """
    speaker = _Speaker(speech or Speech())
    text = _without_markup(unicodedata.normalize("NFKC", text))
    for pattern, say in speaker.rules():
        text = re.sub(pattern, say, text, flags=re.ASCII)
    text = _only_speakable(text)
    text = re.sub(r"\bZ\b", "zee", text)  # some voices would say "zed"
    if rng:
        text = _hesitate(text, speaker.speech.hesitates, rng)
    return text


class _Speaker:
    def __init__(self, speech: Speech) -> None:
        self.speech = speech

    def rules(self) -> list[tuple[str, Callable[[re.Match[str]], str]]]:
        """In order: the more particular a form, the earlier."""
        return [
            (r"(?<![\w.+-])([\w.+-]+)@([\w-]+(?:\.[\w-]+)+)", self.email),
            (r"\b[A-Za-z]+(?:_[A-Za-z]+)*_\d+\b", lambda match: self.identifier(match[0])),
            (r"\b(?:ZIP|SIM|PIN)\b", lambda match: match[0].lower()),
            (r"\b[A-Z](?:-[A-Z])+\b", lambda match: match[0].replace("-", ", ")),
            (rf"(?:(?<![\w])(-))?([$€£]) ?({_NUMBER})(?:\.(\d+))?", _money),
            (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-2]\d|3[01])(?:T(?=\d)|\b)", lambda match: _date(*match.groups())),
            (r"\b(0?[1-9]|1[0-2])/([0-2]?\d|3[01])/(\d{4})\b", lambda match: _date(match[3], match[1], match[2])),
            (r"\b([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?(?!\d)( ?[AaPp]\.?[Mm]\b)?", _time),
            (r"(?:\+1[ -]?)?\(?\b(\d{3})\)?[ .-](\d{3})[ .-](\d{4})\b", self.phone_number),
            (r"\b(\d{1,9})(?:st|nd|rd|th)\b", lambda match: _words(match[1], "ordinal")),
            (rf"(?i)\b(\d+(?:\.\d+)?) ?({'|'.join(_UNITS)})\b", _quantity),
            (r"\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{4,}\b", lambda match: self.code(match[0])),
            (r"(?<=\d)[-–](?=\d)", lambda _: ", "),
            (rf"({_NUMBER})(?:\.(\d+))?", self.number),
            (r"\b[A-Za-z]+(?:\.(?:com|org|net|io)\b)", lambda match: match[0].replace(".", " dot ")),
        ]

    def digits(self, digits: str) -> str:
        if not self.speech.groups_digits or len(digits) <= 5:
            return _digit_by_digit(digits)
        groups = re.findall(r"\d{4}$|\d{3}(?=\d\d)|\d+", digits)
        return ", ".join(_digit_by_digit(group) for group in groups)

    def phone_number(self, match: re.Match[str]) -> str:
        return self.digits("".join(match.groups()))

    def code(self, code: str) -> str:
        parts = re.findall(r"\d+|[A-Z]", code)
        return ", ".join(self.digits(part) if part.isdigit() else part for part in parts)

    def identifier(self, identifier: str) -> str:
        parts = re.findall(r"[A-Za-z]+|\d+|\S", identifier)
        return ", ".join(self._part(part) for part in parts)

    def email(self, match: re.Match[str]) -> str:
        return f"{self.identifier(match[1])}, at {match[2].replace('.', ' dot ')}"

    def number(self, match: re.Match[str]) -> str:
        whole = match[1].replace(",", "")
        fraction = match[2]
        has_leading_zero = len(whole) > 1 and whole[0] == "0"
        is_round = re.fullmatch(r"\d\d00|\d\d000", whole)
        is_amount = "," in match[1] or fraction or len(whole) < 4 or is_round
        if len(whole) > _LONGEST_AMOUNT or has_leading_zero:
            said = self.digits(whole)
        elif is_amount:
            said = _words(whole)
        elif re.fullmatch(r"(19|20)\d\d", whole):
            said = _words(whole, "year")
        else:
            said = self.digits(whole)
        if fraction:
            said += f" point {_digit_by_digit(fraction)}"
        return f" {said} "

    def _part(self, part: str) -> str:
        if part.isdigit():
            return self.digits(part)
        if not part.isalpha():
            return _SIGNS[part]
        if self.speech.spells and part.lower() not in _PLAIN_WORDS:
            return ", ".join(part.upper())
        return part


def _digit_by_digit(digits: str) -> str:
    return " ".join(DIGITS[int(digit)] for digit in digits)


def _words(number: str, kind: str = "cardinal") -> str:
    said: str = _library.num2words(int(number), to=kind)
    return said.replace(" and ", " ").replace(",", "").replace("oh-", "oh ")


def _quantity(match: re.Match[str]) -> str:
    return f"{match[1]} {_UNITS[match[2].lower()]}"


def _money(match: re.Match[str]) -> str:
    sign = match[1]
    currency = match[2]
    whole = match[3].replace(",", "")
    fraction = match[4] or ""
    unit, small_unit = _CURRENCIES[currency]
    if len(fraction) > 2 or len(whole) > _LONGEST_AMOUNT:
        number = f"{whole}.{fraction}" if fraction else whole
        return f"{number} {unit}s"
    parts: list[str] = []
    if units := int(whole):
        parts.append(_counted(units, unit))
    if small_units := int(fraction.ljust(2, "0")):
        parts.append(_counted(small_units, small_unit))
    said = " and ".join(parts) or f"zero {unit}s"
    if sign:
        said = f"minus {said}"
    return f" {said} "


def _counted(count: int, unit: str) -> str:
    if count == 1:
        return f"one {unit}"
    plural = "pence" if unit == "penny" else f"{unit}s"
    return f"{_words(str(count))} {plural}"


def _date(year: str, month: str, day: str) -> str:
    return f"{ENGLISH.month_names[int(month) - 1].capitalize()} {_words(day, 'ordinal')}, {_words(year, 'year')} "


def _time(match: re.Match[str]) -> str:
    hour, minute, am_or_pm = match.groups()
    if minute == "00":
        minutes = ""
    elif minute.startswith("0"):
        minutes = f"oh {_words(minute)}"
    else:
        minutes = _words(minute)
    if am_or_pm:
        ending = f"{am_or_pm.strip()[0].upper()} M"
    elif minutes:
        ending = ""
    else:
        ending = "o'clock"
    return f"{_words(hour)} {minutes} {ending}"


def _without_markup(text: str) -> str:
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text)
    text = re.sub(r"https?://(?:www\.)?|```\w*|</?[a-z]+ ?/?>", " ", text)
    lines: list[str] = []
    for line in text.splitlines():
        line = re.sub(r"^\s*(?:#+ |>+|[-*+•] )", "", line)
        line = re.sub(r"[*`~]|(?<!\w)_+|_+(?!\w)", "", line)
        line = line.strip(" |").replace("|", ",")
        if not re.search(r"\w", line):
            continue
        # A list item or a heading ends with a pause, though it has no full stop.
        if line[-1] not in ".!?:;,":
            line += "."
        lines.append(line)
    return " ".join(lines)


def _only_speakable(text: str) -> str:
    for symbol, word in _SYMBOLS.items():
        text = text.replace(symbol, word)
    text = re.sub(r"[()\[\]{}—–→]| - ", ", ", text.replace("’", "'"))
    text = re.sub(r"[^\w\s.,!?:;'-]|[_\d]", " ", text)
    text = " ".join(text.split())
    text = re.sub(r" ?([.,!?:;])(?: ?[.,!?:;])*", _one_mark, text)
    text = re.sub(r" -(?=\w)|(?<=\w)- ", "-", text).strip(" ,-")
    if not re.search(r"\w", text):
        return ""
    return text.lstrip(".,!?:; ")


def _one_mark(marks: re.Match[str]) -> str:
    """Of several punctuation marks in a row, the first that is not a comma."""
    others = marks[0].replace(",", "").strip()
    return others[0] if others else ","


def _hesitate(text: str, chance: float, rng: Random) -> str:
    def falter(sentence: re.Match[str]) -> str:
        if rng.random() >= chance:
            return sentence[0]
        word = sentence[1]
        repeated = word if word == "I" else word.lower()
        return rng.choice((f"Um, {word} ", f"{word}, uh, ", f"{word}, {repeated} "))

    return re.sub(r"(?:^|(?<=[.!?] ))(I|My|It|The|Can|That|This|Well|So) ", falter, text)
