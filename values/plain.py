"""Text in its plainest spelling: lower case, with no accents or contractions, and with numbers in digits."""

import re
import unicodedata

from .english import ENGLISH
from .language import Language
from .number_words import cardinals_in_digits, ordinals_in_digits
from .rewritten import Rewritten
from .translation import with_english_values

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ACCENT = re.compile("[\u0300-\u036f]")
_BOLD_OR_CODE = re.compile(r"\*\*+|`+")
_GROUPED_DIGITS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d\d){0,5}(?:,\d{3}){1,9}(?!,?\d)")
_SIGNS = {"’": "'", "‘": "'", "–": "-", "‑": "-", "‐": "-", "−": "-", "—": " - ", "½": " 1/2", "¼": " 1/4"}


def plain(text: str, language: Language) -> Rewritten:
    """The text that values are looked for in."""
    rewritten = Rewritten.of(text).sub(_NOT_ASCII, _plain_character)
    rewritten = Rewritten(rewritten.text.lower(), rewritten.starts, rewritten.ends).sub(_BOLD_OR_CODE, "")
    rewritten = with_english_values(rewritten, language)
    for pattern, new in ENGLISH.rewrites_before:
        rewritten = rewritten.sub(pattern, new)
    rewritten = rewritten.sub(_GROUPED_DIGITS, lambda number: number[0].replace(",", ""))
    rewritten = cardinals_in_digits(ordinals_in_digits(rewritten))
    for pattern, new in ENGLISH.rewrites_after:
        rewritten = rewritten.sub(pattern, new)
    return rewritten


def _plain_character(match: re.Match[str]) -> str:
    """Only accents go. In many scripts a combining mark is a vowel, and makes another word."""
    character = match[0]
    if character in _SIGNS:
        return _SIGNS[character]
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return _ACCENT.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()))
