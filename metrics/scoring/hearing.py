"""How well the recogniser heard: word errors, and the fate of each kind of critical field."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from rapidfuzz.distance import Levenshtein

from ...simulator.language.normaliser import comparable, words
from ...simulator.records.events import Message, Stored
from ..judging.case import Hearing

CONFUSIONS_SHOWN = 3
_RESEMBLES = 0.3
_MOST_WORDS = 40


class Confusion(Stored):
    said: str
    heard: str
    times: int

    @property
    def in_words(self) -> str:
        heard = f'as "{self.heard}"' if self.heard else "lost"
        return f"{self.said} {heard}{f' ({self.times}x)' if self.times > 1 else ''}"


class FieldHearing(Stored):
    spoken: int
    heard_exactly: int
    confusions: tuple[Confusion, ...]


def word_errors(messages: Iterable[Message]) -> tuple[int, int]:
    """The errors, and the words that were said."""
    pairs = [comparable(m.spoken or m.said, m.received) for m in messages if m.transcribed]
    return count_errors(pairs)


def count_errors(pairs: list[tuple[list[str], list[str]]]) -> tuple[int, int]:
    if not pairs:
        return 0, 0
    import jiwer

    library: Any = jiwer
    found = library.process_words([" ".join(said) for said, _ in pairs], [" ".join(heard) for _, heard in pairs])
    return found.substitutions + found.deletions + found.insertions, sum(len(said) for said, _ in pairs)


def heard_instead(hearing: Hearing) -> str | None:
    """The words that come closest to the value. Empty when none does, and None when it was heard exactly."""
    if hearing.exact:
        return None
    value = "".join(words(hearing.field.value))
    heard = words(hearing.message.received)
    longest = min(_MOST_WORDS, len(value) + 2)
    spans = (heard[start : start + length] for start in range(len(heard)) for length in range(1, longest + 1))
    closest = max(spans, key=lambda span: _likeness(value, "".join(span)), default=list[str]())
    return " ".join(closest) if _likeness(value, "".join(closest))[0] >= _RESEMBLES else ""


def _likeness(value: str, span: str) -> tuple[float, int]:
    return Levenshtein.normalized_similarity(value, span), -abs(len(value) - len(span))


def by_kind_of_field(hearings: Iterable[tuple[str, str, str | None]]) -> dict[str, FieldHearing]:
    spoken = Counter[str]()
    confused = defaultdict[str, Counter[tuple[str, str]]](Counter)
    for name, value, instead in hearings:
        spoken[name] += 1
        if instead is not None:
            confused[name][value, instead] += 1
    return {
        name: FieldHearing(
            spoken=times,
            heard_exactly=times - confused[name].total(),
            confusions=tuple(
                Confusion(said=said, heard=heard, times=count)
                for (said, heard), count in confused[name].most_common(CONFUSIONS_SHOWN)
            ),
        )
        for name, times in spoken.most_common()
    }
