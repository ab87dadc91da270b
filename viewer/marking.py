"""A message's words, with the critical fields and the real differences between said and heard marked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from ..simulator.language.normaliser import comparable, was_heard, words

_TOKEN = re.compile(r"\S+\s*")
_LONGEST_MARKED = 400
_LONGEST_FIELD = 40


@dataclass(frozen=True)
class Piece:
    """A stretch of a message that is marked in one way throughout."""

    text: str
    differs: bool
    is_field: bool


def marked(said: str, heard: str, values: Iterable[str]) -> tuple[list[Piece], list[Piece]]:
    """What was said and what was heard, each cut into marked pieces. Formatting alone is not a difference."""
    said_tokens = _TOKEN.findall(said)
    heard_tokens = _TOKEN.findall(heard)
    if max(len(said_tokens), len(heard_tokens)) > _LONGEST_MARKED:
        return [_unmarked(said)], [_unmarked(heard)]
    said_changed, heard_changed = _changed_places(said_tokens, heard_tokens)
    wanted = list(values)
    return _pieces(said_tokens, said_changed, wanted), _pieces(heard_tokens, heard_changed, wanted)


def _unmarked(text: str) -> Piece:
    return Piece(text, differs=False, is_field=False)


def _changed_places(said: list[str], heard: list[str]) -> tuple[set[int], set[int]]:
    plain_said = ["".join(words(token)) for token in said]
    plain_heard = ["".join(words(token)) for token in heard]
    matcher = SequenceMatcher(None, plain_said, plain_heard, autojunk=False)
    said_changed: set[int] = set()
    heard_changed: set[int] = set()
    for how, said_start, said_end, heard_start, heard_end in matcher.get_opcodes():
        if how == "equal":
            continue
        said_words, heard_words = comparable("".join(said[said_start:said_end]), "".join(heard[heard_start:heard_end]))
        if "".join(said_words) != "".join(heard_words):
            said_changed.update(range(said_start, said_end))
            heard_changed.update(range(heard_start, heard_end))
    return said_changed, heard_changed


def _pieces(tokens: list[str], changed: set[int], values: list[str]) -> list[Piece]:
    fields = {place for value in values for place in _span_of(value, tokens)}
    pieces: list[Piece] = []
    for (differs, is_field), places in groupby(range(len(tokens)), lambda place: (place in changed, place in fields)):
        text = "".join(tokens[place] for place in places)
        trimmed = text.rstrip()
        trailing_space = text[len(trimmed) :]
        pieces += [Piece(trimmed, differs, is_field), _unmarked(trailing_space)]
    return pieces


def _span_of(value: str, tokens: list[str]) -> range:
    """The first and shortest run of words that holds the value."""
    if not was_heard(value, "".join(tokens)):
        return range(0)
    for end in range(1, len(tokens) + 1):
        earliest = max(0, end - _LONGEST_FIELD)
        if not was_heard(value, "".join(tokens[earliest:end])):
            continue
        for start in reversed(range(earliest, end)):
            if was_heard(value, "".join(tokens[start:end])):
                return range(start, end)
    return range(0)
