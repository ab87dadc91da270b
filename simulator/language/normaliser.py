"""One spelling for whatever can be said in several, so that formatting alone is never an error."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate

from ...domains.people import STATES
from .number_words import ORDINALS, with_digits

MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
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
    **{plural: short for short, plural in UNITS.items()},
    **{plural.removesuffix("s"): short for short, plural in UNITS.items()},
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
    (r"\bcan'?t\b|\bcannot\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'m\b", " am"),
    (r"'re\b", " are"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"'ve\b", " have"),
    (r"\b(it|that|what|there|here)'s\b", r"\1 is"),
)
_TEXTS_REMEMBERED = 2048
_MONTH = "|".join(MONTHS)
_AMOUNT = r"\d+(?:\.\d+)?"


def words(text: str) -> list[str]:
    """Split a text into lower-case words and numbers, each in its one spelling.

    `$54.10` and `fifty-four dollars and ten cents` give the same.
    """
    return list(_words(text))


def says(text: str, pattern: str) -> bool:
    """Whether the pattern matches from the start of a word, in the normalised text."""
    return bool(re.search(rf"\b(?:{pattern})", " ".join(words(text))))


def sentences(text: str) -> list[str]:
    """Split a text after each full stop, question mark and exclamation mark, and at line breaks."""
    return [sentence for sentence in re.split(r"(?<=[.!?])[\s*]+|\n+", text) if sentence]


@lru_cache(_TEXTS_REMEMBERED)  # players and judges search one message for many things
def _words(text: str) -> tuple[str, ...]:
    text = _plain_lower_case(text)
    for contraction, spelled_out in _CONTRACTIONS:
        text = re.sub(contraction, spelled_out, text)
    text = _numbers(text)
    text = _dates_and_times(text)
    text = _money(text)
    text = text.replace("@", " at ").replace("%", " percent ").replace("&", " and ")
    text = re.sub(r"(?<=\d)-(?=\d)", "", text)
    text = _units(text)
    return _split(text)


def was_heard(value: str, transcript: str) -> bool:
    """Whether the transcript holds the value in any spelling. One wrong digit or letter, and it does not."""
    if value in STATES:  # as a word, a code such as IN or OR is everywhere
        code = rf"\b{value[0]}[-., ]*{value[1]}\b"
        return bool(re.search(code, transcript)) or was_heard(STATES[value], transcript)
    if re.search(r"\d:\d\d", value):  # a recogniser writes 4:30 as 4.30 too
        transcript = re.sub(r"(?<=\d)\.(?=\d\d\b)", ":", transcript)
    heard = words(transcript)
    return any(holds_words(heard, _without_currency(words(spelling))) for spelling in _spellings(value))


def holds_words(heard: list[str], wanted: list[str]) -> bool:
    """Whether whole words in a row spell `wanted`, wherever the spaces fall."""
    target = "".join(wanted)
    if not target:
        return False
    word_edges = {0, *accumulate(map(len, heard))}
    for match in re.finditer(f"(?={re.escape(target)})", "".join(heard)):
        start = match.start()
        if start in word_edges and start + len(target) in word_edges:
            return True
    return False


def comparable(said: str, heard: str) -> tuple[list[str], list[str]]:
    """Both texts as the words that WER counts. A digit is a word; `wi fi` is `wifi` if the other has that."""
    reference = _spoken_words(said)
    hypothesis = _spoken_words(heard)
    reference = _rejoin(reference, hypothesis)
    hypothesis = _rejoin(hypothesis, reference)
    return reference, hypothesis


def _spellings(value: str) -> list[str]:
    """`four thirty (4:30)` may be said whole, without its brackets, or as what is in them."""
    bracketed = re.fullmatch(r"([^()]+)\(([^()]+)\)([^()]*)", value)
    if not bracketed or not bracketed[1].strip():
        return [value]
    before, inside, after = bracketed.groups()
    return [value, before + after, *inside.split(" / ")]


def _without_currency(found: list[str]) -> list[str]:
    """An amount is the same without its currency."""
    return found[:1] if found[1:] == ["dollars"] else found


def _plain_lower_case(text: str) -> str:
    """With no accents, and with straight apostrophes."""
    text = unicodedata.normalize("NFKD", text.replace("’", "'")).casefold()
    if text.isascii():
        return text
    return "".join(char for char in text if not unicodedata.combining(char))


def _numbers(text: str) -> str:
    """Every number in digits, with no ordinal ending and no commas."""
    text = re.sub(rf"\b({_MONTH}) second\b|\bsecond(?= of ({_MONTH}))", r"\1 2", text)
    text = text.replace("'", "")
    text = re.sub(r"[a-z]+", lambda word: ORDINALS.get(word[0], word[0]), text)
    text = with_digits(text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
    return re.sub(r"(?<![\d,])\d{1,3}(,\d{3})+(?!,?\d)", lambda number: number[0].replace(",", ""), text)


def _units(text: str) -> str:
    """Each unit as one word, apart from its amount."""
    text = re.sub(rf"\b({_AMOUNT})({'|'.join(UNITS)})\b", r"\1 \2", text)
    return text.replace("megabits per second", "mbps").replace("milliamp hours", "mah")


def _split(text: str) -> tuple[str, ...]:
    found: list[str] = []
    for word in re.findall(r"\d+\.\d+(?!\.?\d)|[^\W_]+", text):
        is_millimeters = word == "mm" and found and found[-1][-1].isdigit()
        if word in _UNSPOKEN and not is_millimeters:
            continue
        if "." in word:
            found.append(word.rstrip("0").rstrip("."))
        else:
            found.append(_SAME_WORD.get(word, word))
    return tuple(found)


def _dates_and_times(text: str) -> str:
    def date(year: str, month: str, day: str) -> str | None:
        if 1 <= int(month) <= 12 and int(day) <= 31:
            return f"{MONTHS[int(month) - 1]} {int(day)}, {year}"
        return None

    text = re.sub(r"\b(\d{4})-(\d\d)-(\d\d)\b", lambda match: date(*match.groups()) or match[0], text)
    text = re.sub(r"\b(\d\d?)/(\d\d?)/(\d{4})\b", lambda match: date(match[3], match[1], match[2]) or match[0], text)
    text = re.sub(rf"\b(?:the )?(\d\d?) of ({_MONTH})\b", r"\2 \1", text)
    text = re.sub(r"(?<=\d)\s*([ap])\.? ?m\b\.?", r" \1m ", text)
    text = re.sub(r"\b(\d\d?)\.(\d\d)(?= [ap]m )", r"\1:\2", text)
    return re.sub(r"\b0?(\d\d?):00\b", r"\1", text)


def _money(text: str) -> str:
    def with_cents(match: re.Match[str]) -> str:
        dollars = int(match[1] or 0)
        cents = Decimal(match[2])
        return f"{dollars + cents / 100:.2f} dollars"

    text = re.sub(rf"\$ ?({_AMOUNT})(?: dollars?\b)?", r" \1 dollars ", text)
    return re.sub(r"(?<![\d.])(?:(\d{1,15}) dollars?,? +(?:and )?)?(\d\d?) cents?\b", with_cents, text)


def _spoken_words(text: str) -> list[str]:
    found: list[str] = []
    for word in words(text):
        found += re.findall(r"\d|[^\W\d]+", word)
    # A recogniser tidies "I, I want" into "I want", and is not wrong to. Digits and spelled letters do repeat.
    tidied: list[str] = []
    for word in found:
        may_repeat = word.isdigit() or (len(word) == 1 and word != "i")
        if may_repeat or not tidied or tidied[-1] != word:
            tidied.append(word)
    return tidied


def _rejoin(own: list[str], other: list[str], most_parts: int = 20) -> list[str]:
    """Join words in a row wherever that makes a word of the other text."""
    known = {word for word in other if not word.isdigit()}
    joined: list[str] = []
    start = 0
    while start < len(own):
        runs = list(accumulate(own[start : start + most_parts]))
        length = max((count for count, run in enumerate(runs, 1) if run in known), default=1)
        joined.append(runs[length - 1])
        start += length
    return joined
