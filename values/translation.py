"""Rewriting the values of another language as English ones, so that one set of patterns finds them all."""

import re
from collections.abc import Iterable
from functools import lru_cache

from .english import ENGLISH
from .language import Hearing, Language, folded
from .number_words import digits_of, times
from .rewritten import Rewritten

_WITH_POINTS_BETWEEN_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?!\.?\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d+),(\d\d?)(?!,?\d)")
_LANGUAGES_REMEMBERED = 16


def with_english_values(text: Rewritten, language: Language) -> Rewritten:
    """`el nueve de marzo` becomes `el 9 of march`. The text is in lower case, with no accents."""
    return _translator(language).translated(text) if language.hearing else text


class _Translator:
    def __init__(self, language: Language, hearing: Hearing) -> None:
        self._hearing = hearing
        self._words = dict(zip(map(folded, language.saying.months), ENGLISH.month_names, strict=True)) | hearing.words
        self._word = re.compile(_any_of(self._words))
        number = _any_of([*hearing.numbers, *hearing.scales])
        self._number_word = re.compile(number)
        self._number = re.compile(rf"{number}(?:(?:{hearing.link}){number})*")
        self._scaled = re.compile(rf"(?<![\d.])(\d{{1,9}}(?:\.\d{{1,9}})?) ({_any_of(hearing.scales)})")
        self._letter = re.compile(_any_of(hearing.letters))
        # Many names of letters are also words, so those count only within a spelling.
        letter = _any_of([*hearing.letters, *"abcdefghijklmnopqrstuvwxyz"])
        never_words = _any_of(hearing.letters.keys() - set(map(folded, language.common_words)))
        self._spelling = re.compile(rf"{letter}(?:[ ,-]+{letter}){{2,}}|{never_words}")
        self._before = [(ENGLISH.compiled(pattern), new) for pattern, new in hearing.before_numbers]
        self._after = [(ENGLISH.compiled(pattern), new) for pattern, new in hearing.after_numbers]

    def translated(self, text: Rewritten) -> Rewritten:
        hearing = self._hearing
        text = text.sub(self._word, lambda word: self._words[word[0]])
        for pattern, new in self._before:
            text = text.sub(pattern, new)
        if hearing.has_decimal_comma:
            text = text.sub(_WITH_POINTS_BETWEEN_THOUSANDS, lambda number: number[0].replace(".", ""))
            text = text.sub(_DECIMAL_COMMA, r"\1.\2")
        text = text.sub(self._scaled, lambda match: times(match[1], hearing.scales[match[2]]))
        text = text.sub(self._number, self._in_digits)
        for pattern, new in self._after:
            text = text.sub(pattern, new)
        return text.sub(self._spelling, self._in_letters)

    def _in_digits(self, run: re.Match[str]) -> str:
        return digits_of(self._number_word.findall(run[0]), self._hearing.numbers, self._hearing.scales)

    def _in_letters(self, spelling: re.Match[str]) -> str:
        return self._letter.sub(lambda name: self._hearing.letters[name[0]], spelling[0])


@lru_cache(_LANGUAGES_REMEMBERED)
def _translator(language: Language) -> _Translator:
    assert language.hearing
    return _Translator(language, language.hearing)


def _any_of(words: Iterable[str]) -> str:
    """A pattern for any of them as a whole word. With none, it matches nothing."""
    longest_first = sorted(words, key=len, reverse=True)
    return rf"\b(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})\b"
