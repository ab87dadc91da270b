"""A message's words, with the critical fields and the real differences between said and heard marked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from ..simulator.language.normaliser import comparable, was_heard, words

_LONGEST_MARKED = 400
_LONGEST_FIELD = 40


@dataclass(frozen=True)
class Piece:
    text: str
    differs: bool
    is_field: bool


def marked(said: str, heard: str, values: Iterable[str]) -> tuple[list[Piece], list[Piece]]:
    """Formatting alone is not a difference."""
    ours, theirs = (re.findall(r"\S+\s*", text) for text in (said, heard))
    if max(len(ours), len(theirs)) > _LONGEST_MARKED:
        return [Piece(said, False, False)], [Piece(heard, False, False)]
    changed: tuple[set[int], set[int]] = set(), set()
    plain = [["".join(words(token)) for token in tokens] for tokens in (ours, theirs)]
    for how, a, a_end, b, b_end in SequenceMatcher(None, *plain, autojunk=False).get_opcodes():
        one, other = comparable("".join(ours[a:a_end]), "".join(theirs[b:b_end])) if how != "equal" else ("", "")
        if "".join(one) != "".join(other):
            changed[0].update(range(a, a_end))
            changed[1].update(range(b, b_end))
    wanted = list(values)
    return _pieces(ours, changed[0], wanted), _pieces(theirs, changed[1], wanted)


def _pieces(tokens: list[str], changed: set[int], values: list[str]) -> list[Piece]:
    fields = {place for value in values for place in _span_of(value, tokens)}
    pieces: list[Piece] = []
    for marks, places in groupby(range(len(tokens)), lambda place: (place in changed, place in fields)):
        text = "".join(tokens[place] for place in places)
        pieces += [Piece(text.rstrip(), *marks), Piece(text[len(text.rstrip()) :], False, False)]
    return pieces


def _span_of(value: str, tokens: list[str]) -> range:
    """The first and shortest run of words that holds the value."""
    if not was_heard(value, "".join(tokens)):
        return range(0)
    for end in range(1, len(tokens) + 1):
        earliest = max(0, end - _LONGEST_FIELD)
        if was_heard(value, "".join(tokens[earliest:end])):
            return range(next(s for s in range(end - 1, -1, -1) if was_heard(value, "".join(tokens[s:end]))), end)
    return range(0)
