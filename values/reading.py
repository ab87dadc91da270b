"""Reading a text once, into its values and its words. Everything that compares texts starts from here."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import regex

from .english import ENGLISH
from .language import Language, language_of
from .meanings import meaning_of
from .plain import plain
from .value import Value

_TEXTS_REMEMBERED = 512
_TAKEN = "\0"
_MAY_HOLD_A_VALUE = re.compile(rf"[\d@-]|{'|'.join(ENGLISH.named_times)}")
_LABEL = re.compile(rf"^(?:{'|'.join(sorted(ENGLISH.labels))})(?=.)")
_NEXT_ITEM = re.compile(r"[.)] +[a-z]")
_FALSE_START = re.compile(r"(\w{1,20})(?:\?|\.\.\.|--) ?\1\w")
# Some scripts put no space between words, so each of their characters stands alone.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}"
_TOKEN = regex.compile(rf"\d+|'s\b|[{_UNSPACED}]\p{{M}}*|(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}])+|[@&%+]")


@dataclass(frozen=True)
class Token:
    """A word, a run of digits or a sign. A letter and a digit are never in the same one."""

    text: str
    start: int
    end: int
    is_optional: bool
    """It may be said or left out without changing what is meant, as "um" or "dash" may."""


class Reading:
    """A text with all that was found in it. Every place is one in `plain.text`."""

    def __init__(self, text: str, language: Language) -> None:
        self.original = text
        self.language = language
        self.plain = plain(text, language)

    @cached_property
    def values(self) -> list[Value]:
        """In order. No two overlap."""
        rest = self.plain.text.replace(_TAKEN, " ")
        if not _MAY_HOLD_A_VALUE.search(rest):
            return []
        found: list[Value] = []
        for kind, pattern in ENGLISH.value_patterns:
            rest = pattern.sub(lambda match, kind=kind: self._take(kind, match, found), rest)
        found.sort(key=lambda value: value.start)
        return self._with_list_markers(found)

    @cached_property
    def tokens(self) -> list[Token]:
        text = self.plain.text
        aids = {place for aid in ENGLISH.spelling_aid.finditer(text) for place in range(*aid.span(2))}
        tokens: list[Token] = []
        for match in _TOKEN.finditer(text):
            word = ENGLISH.symbols.get(match[0], match[0])
            is_stutter = bool(tokens) and tokens[-1].text == word and len(word) > 1 and word.isalpha()
            is_filler = word in ENGLISH.unspoken or word in ENGLISH.articles or match[0] in ("'s", "+")
            is_broken_off = bool(_FALSE_START.match(text, match.start()))
            is_optional = is_stutter or is_filler or is_broken_off or match.start() in aids
            tokens.append(Token(word.lstrip("'"), *match.span(), is_optional))
        return tokens

    @cached_property
    def openings(self) -> dict[str, list[int]]:
        """The tokens that a word or a code may begin with, by each thing that they may stand for."""
        found: dict[str, list[int]] = {}
        for place, token in enumerate(self.tokens):
            word = token.text
            others = (ENGLISH.same_words.get(word, word), ENGLISH.letters.get(word, word), without_label(word))
            for reading in {word, *others}:
                found.setdefault(reading, []).append(place)
        return found

    def value_at(self, place: int) -> Value | None:
        """The value that this character is part of."""
        index = bisect_right(self.values, place, key=lambda value: value.start) - 1
        return self.values[index] if index >= 0 and place < self.values[index].end else None

    def written(self, start: int, end: int) -> str:
        """This stretch as the original text has it."""
        return self.original[slice(*self.plain.origin(start, end))]

    def _take(self, kind: str, match: re.Match[str], found: list[Value]) -> str:
        value = meaning_of(kind, match, is_in_words=self.written(*match.span()).isalpha())
        if value is None:
            return match[0]
        found.append(value)
        return _TAKEN * len(match[0])

    def _with_list_markers(self, values: list[Value]) -> list[Value]:
        """A list may be written on one line: `1. red 2. blue`."""
        text = self.plain.text
        items = [value for value in values if value.kind == "number" and _NEXT_ITEM.match(text, value.end)]
        due = 2 if values and values[0].kind == "marker" else 1
        markers: list[Value] = []
        for item in items:
            if item.meaning == due:
                markers.append(item)
                due += 1
        if due <= 2:
            return values
        return [replace(value, kind="marker", also=()) if value in markers else value for value in values]


def without_label(word: str) -> str:
    """The `c` of `idc`, as "ID C2008" may be written "IDC 2008"."""
    return _LABEL.sub("", word, 1)


def read(text: str, language: Language | None = None) -> Reading:
    """The reading of a text, by default in the language that it seems to be in."""
    return _read(text, language or language_of(text))


@lru_cache(_TEXTS_REMEMBERED)  # players and judges search one message for many things
def _read(text: str, language: Language) -> Reading:
    return Reading(text, language)
