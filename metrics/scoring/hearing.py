"""How well the recogniser heard: word errors, and the fate of each kind of critical field."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from rapidfuzz.distance import Levenshtein

from ...simulator.language.alignment import comparable
from ...simulator.language.normaliser import words
from ...simulator.records.events import Message, Stored
from ..judging.case import Hearing

CONFUSIONS_SHOWN = 3
_RESEMBLES = 0.3
_MOST_WORDS = 40


class Confusion(Stored):
    """One way in which a value was misheard, and how often."""

    said: str
    heard: str
    times: int

    @property
    def in_words(self) -> str:
        heard = f'as "{self.heard}"' if self.heard else "lost"
        if self.times > 1:
            return f"{self.said} {heard} ({self.times}x)"
        return f"{self.said} {heard}"


class FieldHearing(Stored):
    """How well one kind of critical field was heard."""

    spoken: int
    heard_exactly: int
    confusions: tuple[Confusion, ...]


def word_errors(messages: Iterable[Message]) -> tuple[int, int]:
    """The number of word errors in the transcribed messages, and the number of words that were said."""
    transcribed = [message for message in messages if message.transcribed]
    pairs = [comparable(message.spoken or message.said, message.received) for message in transcribed]
    return count_errors(pairs)


def count_errors(pairs: list[tuple[list[str], list[str]]]) -> tuple[int, int]:
    """The number of word errors in pairs of said and heard words, and the number of words that were said."""
    if not pairs:
        return 0, 0
    import jiwer

    library: Any = jiwer
    references = [" ".join(said) for said, _ in pairs]
    transcripts = [" ".join(heard) for _, heard in pairs]
    found = library.process_words(references, transcripts)
    errors = found.substitutions + found.deletions + found.insertions
    return errors, sum(len(said) for said, _ in pairs)


def heard_instead(hearing: Hearing) -> str | None:
    """The words that come closest to the value. Empty when none does, and None when it was heard exactly."""
    if hearing.exact:
        return None
    value = "".join(words(hearing.field.value))
    heard = words(hearing.message.received)
    longest = min(_MOST_WORDS, len(value) + 2)
    spans = (heard[start : start + length] for start in range(len(heard)) for length in range(1, longest + 1))
    closest = max(spans, key=lambda span: _likeness(value, "".join(span)), default=list[str]())
    similarity, _ = _likeness(value, "".join(closest))
    return " ".join(closest) if similarity >= _RESEMBLES else ""


def _likeness(value: str, span: str) -> tuple[float, int]:
    return Levenshtein.normalized_similarity(value, span), -abs(len(value) - len(span))


def by_kind_of_field(hearings: Iterable[tuple[str, str, str | None]]) -> dict[str, FieldHearing]:
    """Sums up hearings by the field's name. Each is a name, a value, and what `heard_instead` gave."""
    spoken = Counter[str]()
    confused = defaultdict[str, Counter[tuple[str, str]]](Counter)
    for name, value, instead in hearings:
        spoken[name] += 1
        if instead is not None:
            confused[name][value, instead] += 1
    found: dict[str, FieldHearing] = {}
    for name, times in spoken.most_common():
        commonest = confused[name].most_common(CONFUSIONS_SHOWN)
        confusions = tuple(Confusion(said=said, heard=heard, times=count) for (said, heard), count in commonest)
        found[name] = FieldHearing(spoken=times, heard_exactly=times - confused[name].total(), confusions=confusions)
    return found
