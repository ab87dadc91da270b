"""One spelling for whatever can be said in several, so that formatting alone is never an error."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate

from ...domains.people import STATES
from .number_words import ORDINALS, with_digits

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
UNITS = {
    "gb": "gigabytes",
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
_SAME_WORD = {
    **{spelling: short for short, word in UNITS.items() for spelling in (word, word.removesuffix("s"))},
    "gig": "gb",
    "gigs": "gb",
    "foot": "ft",
    "inches": "inch",
    "dollar": "dollars",
    "usd": "dollars",
    "ok": "okay",
    "yeah": "yes",
    "yep": "yes",
    "nope": "no",
    "grey": "gray",
    "colour": "color",
    "st": "street",
    "ave": "avenue",
    "rd": "road",
    "apt": "apartment",
    "mr": "mister",
    "canceled": "cancelled",
    "zee": "z",
    "zed": "z",
}
_UNSPOKEN = {"um", "uh", "er", "erm", "hmm", "mm", "dot", "dash", "hyphen", "underscore", "hash", "oclock"}
_CONTRACTIONS = (
    *((r"\bcan'?t\b|\bcannot\b", "can not"), (r"\bwon't\b", "will not"), (r"n't\b", " not")),
    *((r"'m\b", " am"), (r"'re\b", " are"), (r"'ll\b", " will"), (r"'d\b", " would"), (r"'ve\b", " have")),
    (r"\b(it|that|what|there|here)'s\b", r"\1 is"),
)
_TEXTS_REMEMBERED = 2048
_MONTH = "|".join(MONTHS)
_AMOUNT = r"\d+(?:\.\d+)?"


def words(text: str) -> list[str]:
    """Lower-case words and numbers. `$54.10` and `fifty-four dollars and ten cents` give the same."""
    return list(_words(text))


def says(text: str, pattern: str) -> bool:
    """Whether the pattern matches from the start of a word, in the normalised text."""
    return bool(re.search(rf"\b(?:{pattern})", " ".join(words(text))))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])[\s*]+|\n+", text) if sentence]


@lru_cache(_TEXTS_REMEMBERED)  # players and judges search one message for many things
def _words(text: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFKD", text.replace("’", "'")).casefold()
    text = "".join(char for char in text if not unicodedata.combining(char)) if not text.isascii() else text
    for contraction, spelled_out in _CONTRACTIONS:
        text = re.sub(contraction, spelled_out, text)
    text = re.sub(rf"\b({_MONTH}) second\b|\bsecond(?= of ({_MONTH}))", r"\1 2", text)
    text = re.sub(r"[a-z]+", lambda word: ORDINALS.get(word[0], word[0]), text.replace("'", ""))
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", with_digits(text))
    text = re.sub(r"(?<![\d,])\d{1,3}(,\d{3})+(?!,?\d)", lambda number: number[0].replace(",", ""), text)
    text = _money(_dates_and_times(text)).replace("@", " at ").replace("%", " percent ").replace("&", " and ")
    text = re.sub(r"(?<=\d)-(?=\d)", "", text)
    text = re.sub(rf"\b({_AMOUNT})({'|'.join(UNITS)})\b", r"\1 \2", text)
    text = text.replace("megabits per second", "mbps").replace("milliamp hours", "mah")
    found: list[str] = []
    for word in re.findall(r"\d+\.\d+(?!\.?\d)|[^\W_]+", text):
        if word not in _UNSPOKEN or (word == "mm" and found and found[-1][-1].isdigit()):
            found.append(word.rstrip("0").rstrip(".") if "." in word else _SAME_WORD.get(word, word))
    return tuple(found)


def was_heard(value: str, transcript: str) -> bool:
    """Whether the transcript holds the value in any spelling. One wrong digit or letter, and it does not."""
    if value in STATES:  # as a word, a code such as IN or OR is everywhere
        code = rf"\b{value[0]}[-., ]*{value[1]}\b"
        return bool(re.search(code, transcript)) or was_heard(STATES[value], transcript)
    if re.search(r"\d:\d\d", value):  # a recogniser writes 4:30 as 4.30 too
        transcript = re.sub(r"(?<=\d)\.(?=\d\d\b)", ":", transcript)
    heard = words(transcript)
    return any(holds_words(heard, spelling) for spelling in _spellings(value))


def holds_words(heard: list[str], wanted: list[str]) -> bool:
    """Whether whole words in a row spell `wanted`, wherever the spaces fall."""
    text = "".join(heard)
    target = "".join(wanted)
    edges = {0, *accumulate(map(len, heard))}
    starts = (match.start() for match in re.finditer(f"(?={re.escape(target)})", text))
    return bool(target) and any(start in edges and start + len(target) in edges for start in starts)


def comparable(said: str, heard: str) -> tuple[list[str], list[str]]:
    """Both texts as the words that WER counts. A digit is a word; `wi fi` is `wifi` if the other has that."""
    reference = _spoken_words(said)
    hypothesis = _spoken_words(heard)
    reference = _rejoin(reference, hypothesis)
    return reference, _rejoin(hypothesis, reference)


def _spellings(value: str) -> Iterator[list[str]]:
    """`four thirty (4:30)` gives two. An amount is the same without its currency."""
    aside = re.fullmatch(r"([^()]+)\(([^()]+)\)([^()]*)", value)
    for spelling in [value, aside[1] + aside[3], *aside[2].split(" / ")] if aside and aside[1].strip() else [value]:
        found = words(spelling)
        yield found[:-1] if found[1:] == ["dollars"] else found


def _dates_and_times(text: str) -> str:
    def date(year: str, month: str, day: str) -> str | None:
        return f"{MONTHS[int(month) - 1]} {int(day)}, {year}" if 1 <= int(month) <= 12 and int(day) <= 31 else None

    text = re.sub(r"\b(\d{4})-(\d\d)-(\d\d)\b", lambda m: date(*m.groups()) or m[0], text)
    text = re.sub(r"\b(\d\d?)/(\d\d?)/(\d{4})\b", lambda m: date(m[3], m[1], m[2]) or m[0], text)
    text = re.sub(rf"\b(?:the )?(\d\d?) of ({_MONTH})\b", r"\2 \1", text)
    text = re.sub(r"(?<=\d)\s*([ap])\.? ?m\b\.?", r" \1m ", text)
    text = re.sub(r"\b(\d\d?)\.(\d\d)(?= [ap]m )", r"\1:\2", text)
    return re.sub(r"\b0?(\d\d?):00\b", r"\1", text)


def _money(text: str) -> str:
    def with_cents(match: re.Match[str]) -> str:
        return f"{int(match[1] or 0) + Decimal(match[2]) / 100:.2f} dollars"

    text = re.sub(rf"\$ ?({_AMOUNT})(?: dollars?\b)?", r" \1 dollars ", text)
    return re.sub(r"(?<![\d.])(?:(\d{1,15}) dollars?,? +(?:and )?)?(\d\d?) cents?\b", with_cents, text)


def _spoken_words(text: str) -> list[str]:
    found = [part for word in words(text) for part in re.findall(r"\d|[^\W\d]+", word)]
    # A recogniser tidies "I, I want" into "I want", and is not wrong to.
    return [
        word
        for place, word in enumerate(found)
        if word.isdigit() or (len(word) == 1 and word != "i") or found[place + 1 : place + 2] != [word]
    ]


def _rejoin(own: list[str], other: list[str], most_parts: int = 20) -> list[str]:
    known = {word for word in other if not word.isdigit()}
    joined: list[str] = []
    start = 0
    while start < len(own):
        runs = list(accumulate(own[start : start + most_parts]))
        length = max((count for count, run in enumerate(runs, 1) if run in known), default=1)
        joined.append(runs[length - 1])
        start += length
    return joined
