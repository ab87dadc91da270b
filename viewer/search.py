"""Finding whole words and phrases in what was said and heard."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..simulator.records.dialogue import Dialogue, messages

_STRAIGHT = str.maketrans("’‘“”„", '\'\'"""')
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_MOST_TERMS = 20
_AROUND_A_MATCH = 40


def searchable(dialogue: Dialogue) -> str:
    """Each message on a line, with straight quotes and single spaces."""
    texts = (text for message in messages(dialogue.events) for text in (message.said, message.received))
    return "\n".join(dict.fromkeys(" ".join(text.translate(_STRAIGHT).split()) for text in texts))


@dataclass(frozen=True)
class Match:
    """The words that were found, and those around them."""

    before: str
    words: str
    after: str


class Search:
    """Every word must be there, in any letter case. Words in quotes must be there in a row."""

    def __init__(self, query: str) -> None:
        written = _TERM.findall(query.translate(_STRAIGHT))[:_MOST_TERMS]
        self._terms = [term for phrase, word in written if (term := " ".join((phrase or word).lower().split()))]
        # Beginning with the term itself lets the engine skip ahead to it.
        self._patterns = [re.compile(rf"{term}(?<!\w{term})(?!\w)") for term in map(re.escape, self._terms)]

    def finds(self, text: str) -> bool:
        lower = text.lower()
        return all(pattern.search(lower) for pattern in self._patterns)

    def first_in(self, text: str) -> Match | None:
        if not self._terms or not (found := re.search(self._patterns[0].pattern, text, re.IGNORECASE)):
            return None
        before = text[max(0, found.start() - _AROUND_A_MATCH) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + _AROUND_A_MATCH].partition("\n")[0]
        return Match(before, found[0], after)


@lru_cache(16_384)
def natural(text: str) -> tuple[str, ...]:
    """A key that puts task 2 before task 10."""
    return tuple(part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text))
