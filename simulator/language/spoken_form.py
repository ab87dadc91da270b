"""Written text as a person would say it aloud. A synthesiser reads `#W2378156` as two million and so on."""

import re
import unicodedata
from collections.abc import Callable
from random import Random
from typing import Any

import num2words

from ...personas.persona import Speech
from .normaliser import MONTHS, UNITS
from .number_words import DIGITS

_LONGEST_AMOUNT = 12
_SIGNS = {".": "dot", "_": "underscore", "-": "dash", "+": "plus", "@": "at", "/": "slash"}
_SYMBOLS = {"&": " and ", "%": " percent", "+": " plus ", "=": " equals ", "×": " times ", "@": " at ", "°": " degrees"}
_CURRENCIES = {"$": ("dollar", "cent"), "€": ("euro", "cent"), "£": ("pound", "penny")}
_UNITS = UNITS | {"gb": "G B"}  # as people say it, and "gigabytes" rarely survives a telephone
_PLAIN_WORDS = {"credit", "card", "gift", "paypal", "certificate"}
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)|\d+"
_library: Any = num2words  # it has no types


def spoken_form(text: str, speech: Speech | None = None, rng: Random | None = None) -> str:
    """Only words and the punctuation that shapes a sentence. With `rng`, the speaker may hesitate."""
    speaker = _Speaker(speech or Speech())
    text = _without_markup(unicodedata.normalize("NFKC", text))
    for pattern, say in speaker.rules():
        text = re.sub(pattern, say, text, flags=re.ASCII)
    text = re.sub(r"\bZ\b", "zee", _only_speakable(text))  # some voices would say "zed"
    return _hesitate(text, speaker.speech.hesitates, rng) if rng else text


class _Speaker:
    def __init__(self, speech: Speech) -> None:
        self.speech = speech

    def rules(self) -> list[tuple[str, Callable[[re.Match[str]], str]]]:
        """In order: the more particular a form, the earlier."""
        return [
            (r"(?<![\w.+-])([\w.+-]+)@([\w-]+(?:\.[\w-]+)+)", self.email),
            (r"\b[A-Za-z]+(?:_[A-Za-z]+)*_\d+\b", lambda m: self.identifier(m[0])),
            (r"\b(?:ZIP|SIM|PIN)\b", lambda m: m[0].lower()),
            (r"\b[A-Z](?:-[A-Z])+\b", lambda m: m[0].replace("-", ", ")),
            (rf"(?:(?<![\w])(-))?([$€£]) ?({_NUMBER})(?:\.(\d+))?", _money),
            (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-2]\d|3[01])(?:T(?=\d)|\b)", lambda m: _date(*m.groups())),
            (r"\b(0?[1-9]|1[0-2])/([0-2]?\d|3[01])/(\d{4})\b", lambda m: _date(m[3], m[1], m[2])),
            (r"\b([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?(?!\d)( ?[AaPp]\.?[Mm]\b)?", _time),
            (r"(?:\+1[ -]?)?\(?\b(\d{3})\)?[ .-](\d{3})[ .-](\d{4})\b", lambda m: self.digits("".join(m.groups()))),
            (r"\b(\d{1,9})(?:st|nd|rd|th)\b", lambda m: _words(m[1], "ordinal")),
            (rf"(?i)\b(\d+(?:\.\d+)?) ?({'|'.join(UNITS)})\b", lambda m: f"{m[1]} {_UNITS[m[2].lower()]}"),
            (r"\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{4,}\b", lambda m: self.code(m[0])),
            (r"(?<=\d)[-–](?=\d)", lambda _: ", "),
            (rf"({_NUMBER})(?:\.(\d+))?", self.number),
            (r"\b[A-Za-z]+(?:\.(?:com|org|net|io)\b)", lambda m: m[0].replace(".", " dot ")),
        ]

    def digits(self, digits: str) -> str:
        if not self.speech.groups_digits:
            return " ".join(DIGITS[int(digit)] for digit in digits)
        groups = re.findall(r"\d{4}$|\d{3}(?=\d\d)|\d+", digits) if len(digits) > 5 else [digits]
        return ", ".join(" ".join(DIGITS[int(digit)] for digit in group) for group in groups)

    def code(self, code: str) -> str:
        parts = re.findall(r"\d+|[A-Z]", code)
        return ", ".join(self.digits(part) if part.isdigit() else part for part in parts)

    def identifier(self, identifier: str) -> str:
        return ", ".join(map(self._part, re.findall(r"[A-Za-z]+|\d+|\S", identifier)))

    def email(self, match: re.Match[str]) -> str:
        return f"{self.identifier(match[1])}, at {match[2].replace('.', ' dot ')}"

    def number(self, match: re.Match[str]) -> str:
        whole = match[1].replace(",", "")
        fraction = match[2]
        is_amount = "," in match[1] or fraction or len(whole) < 4 or (len(whole) < 6 and whole.endswith("000"))
        if len(whole) > _LONGEST_AMOUNT or (len(whole) > 1 and whole[0] == "0"):
            said = self.digits(whole)
        elif is_amount or re.fullmatch(r"\d\d00", whole):
            said = _words(whole)
        else:
            said = _words(whole, "year") if re.fullmatch(r"(19|20)\d\d", whole) else self.digits(whole)
        point = f" point {' '.join(DIGITS[int(digit)] for digit in fraction)}" if fraction else ""
        return f" {said}{point} "

    def _part(self, part: str) -> str:
        if part.isdigit():
            return self.digits(part)
        if not part.isalpha():
            return _SIGNS[part]
        return ", ".join(part.upper()) if self.speech.spells and part.lower() not in _PLAIN_WORDS else part


def _words(number: str, kind: str = "cardinal") -> str:
    return _library.num2words(int(number), to=kind).replace(" and ", " ").replace(",", "").replace("oh-", "oh ")


def _money(match: re.Match[str]) -> str:
    sign = match[1]
    currency = match[2]
    whole = match[3].replace(",", "")
    fraction = match[4] or ""
    unit, small_unit = _CURRENCIES[currency]
    if len(fraction) > 2 or len(whole) > _LONGEST_AMOUNT:
        return f"{whole}{'.' if fraction else ''}{fraction} {unit}s"
    parts = [(int(whole), unit), (int(fraction.ljust(2, "0")), small_unit)]
    said = [f"{_words(str(count))} {name}{'' if count == 1 else 's'}" for count, name in parts if count]
    return f" {'minus ' if sign else ''}{' and '.join(said).replace('pennys', 'pence') or f'zero {unit}s'} "


def _date(year: str, month: str, day: str) -> str:
    return f"{MONTHS[int(month) - 1].capitalize()} {_words(day, 'ordinal')}, {_words(year, 'year')} "


def _time(match: re.Match[str]) -> str:
    minutes = "" if match[2] == "00" else f"{'oh ' if match[2][0] == '0' else ''}{_words(match[2])}"
    half = f"{match[3].strip()[0].upper()} M" if match[3] else "" if minutes else "o'clock"
    return f"{_words(match[1])} {minutes} {half}"


def _without_markup(text: str) -> str:
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text)
    text = re.sub(r"https?://(?:www\.)?|```\w*|</?[a-z]+ ?/?>", " ", text)
    lines = (re.sub(r"^\s*(?:#+ |>+|[-*+•] )", "", line) for line in text.splitlines())
    lines = (re.sub(r"[*`~]|(?<!\w)_+|_+(?!\w)", "", line).strip(" |").replace("|", ",") for line in lines)
    # A list item or a heading ends with a pause, though it has no full stop.
    return " ".join(line if line[-1] in ".!?:;," else f"{line}." for line in lines if re.search(r"\w", line))


def _only_speakable(text: str) -> str:
    for symbol, word in _SYMBOLS.items():
        text = text.replace(symbol, word)
    text = re.sub(r"[()\[\]{}—–→]| - ", ", ", text.replace("’", "'"))
    text = re.sub(r"[^\w\s.,!?:;'-]|[_\d]", " ", text)
    text = re.sub(
        r" ?([.,!?:;])(?: ?[.,!?:;])*",
        lambda marks: marks[0].replace(",", "").strip()[:1] or ",",
        " ".join(text.split()),
    )
    text = re.sub(r" -(?=\w)|(?<=\w)- ", "-", text).strip(" ,-")
    return text.lstrip(".,!?:; ") if re.search(r"\w", text) else ""


def _hesitate(text: str, chance: float, rng: Random) -> str:
    def falter(sentence: re.Match[str]) -> str:
        if rng.random() >= chance:
            return sentence[0]
        restart = f"{sentence[1]}, {sentence[1] if sentence[1] == 'I' else sentence[1].lower()} "
        return rng.choice((f"Um, {sentence[0]}", f"{sentence[1]}, uh, ", restart))

    return re.sub(r"(?:^|(?<=[.!?] ))(I|My|It|The|Can|That|This|Well|So) ", falter, text)
