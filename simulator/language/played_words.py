"""How much of a text was played before its sound stopped."""

import re

from rapidfuzz.distance import Levenshtein

from .normaliser import words

_FEWEST_UNPLAYED = 2
"""A recogniser may miss a last word that was played."""
_MOST_WORDS = 400


def split_at_played(said: str, heard: str) -> tuple[str, str]:
    """The start of `said` that is most like our transcript of the sound, and the rest."""
    target = _letters(heard)
    ends = [0, *(word.end() for word in re.finditer(r"\S+", said))]
    candidates = ends[: min(_MOST_WORDS, 2 * len(heard.split()) + 10)]
    # Of two that are equally like it, the longer.
    cut = min(reversed([*candidates, ends[-1]]), key=lambda end: Levenshtein.distance(_letters(said[:end]), target))
    rest = said[cut:].strip()
    if len(rest.split()) < _FEWEST_UNPLAYED and not any(map(str.isdigit, rest)):
        return said, ""
    return said[:cut], rest


def _letters(text: str) -> str:
    return "".join(words(text))
