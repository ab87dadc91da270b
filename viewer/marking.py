"""A message's words, with the critical fields and the real differences between said and heard marked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from ..simulator.language.alignment import differences
from ..values.matching import locate
from ..values.rewritten import Span

_LONGEST_MARKED = 4000
_BOLD = re.compile(r"\*\*[^*\n]{1,300}\*\*|^#{1,6} .*", re.MULTILINE)
_MARKUP = re.compile(r"\*\*|`+|^#{1,6}(?= )", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """A stretch of a message that is marked in one way throughout."""

    text: str
    differs: bool
    is_field: bool
    is_bold: bool = False
    is_markup: bool = False
    """Markdown's own signs, which stay in the text and are shown faintly."""


def marked(said: str, heard: str, values: Iterable[str]) -> tuple[list[Piece], list[Piece]]:
    """What was said and what was heard, each cut into marked pieces. Formatting alone is not a difference."""
    if max(len(said), len(heard)) > _LONGEST_MARKED:
        return _pieces(said, [], []), _pieces(heard, [], [])
    changed = differences(said, heard) if said != heard else []
    wanted = list(values)
    return _pieces(said, [span for span, _ in changed], wanted), _pieces(heard, [span for _, span in changed], wanted)


def _pieces(text: str, changed: list[Span | None], values: list[str]) -> list[Piece]:
    differing = _characters(changed)
    in_fields = _characters(locate(value, text) for value in values)
    bold = _characters(match.span() for match in _BOLD.finditer(text))
    signs = _characters(match.span() for match in _MARKUP.finditer(text))
    kinds = (differing, in_fields, bold, signs)
    runs = groupby(range(len(text)), lambda place: tuple(place in kind for kind in kinds))
    return [Piece("".join(text[place] for place in places), *marks) for marks, places in runs]


def _characters(spans: Iterable[Span | None]) -> set[int]:
    return {place for span in spans if span for place in range(*span)}
