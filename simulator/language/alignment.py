"""What was said beside what was heard, word for word. Formatting alone is never a difference."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from ...values.language import language_of
from ...values.reading import read
from ...values.rewritten import Span
from .normaliser import Word, placed_words

_MOST_PARTS_OF_A_WORD = 40


def comparable(said: str, heard: str) -> tuple[list[str], list[str]]:
    """Both texts as the words that WER counts. A digit is a word; `wi fi` is `wifi` if the other has that."""
    reference, hypothesis = _comparable_words(said, heard)
    return _texts(reference), _texts(hypothesis)


def differences(said: str, heard: str) -> list[tuple[Span | None, Span | None]]:
    """Each stretch that was misheard, with what stands for it. One is None for words that were added or lost."""
    reference, hypothesis = _comparable_words(said, heard)
    return [(_span(reference[ours]), _span(hypothesis[theirs])) for ours, theirs in _unequal(reference, hypothesis)]


def said_for(span: Span, said: str, heard: str) -> str | None:
    """What was really said, where this stretch of the transcript stands."""
    reference, hypothesis = _comparable_words(said, heard)
    inside = {place for place, word in enumerate(hypothesis) if word.start < span[1] and span[0] < word.end}
    sources: list[Word] = []
    for step in Levenshtein.opcodes(_texts(reference), _texts(hypothesis)):
        if step.tag == "delete" and {step.dest_start - 1, step.dest_start} <= inside:
            sources += reference[step.src_start : step.src_end]
        elif step.tag in ("equal", "replace"):
            pairs = zip(reference[step.src_start : step.src_end], range(step.dest_start, step.dest_end), strict=True)
            sources += [word for word, place in pairs if place in inside]
    origin = _span(sources)
    return origin and said[slice(*origin)]


def _comparable_words(said: str, heard: str) -> tuple[list[Word], list[Word]]:
    language = language_of(said)  # a garbled transcript may look like another
    reference = placed_words(said, language)
    hypothesis = _with_times_as_said(placed_words(heard, language), heard, reference, said)
    reference = _split_digits(reference)
    hypothesis = _split_digits(hypothesis)
    reference = _rejoin(reference, hypothesis)
    hypothesis = _rejoin(hypothesis, reference)
    for ours, theirs in reversed(list(_unequal(reference, hypothesis))):
        if "".join(_texts(reference[ours])) == "".join(_texts(hypothesis[theirs])):
            reference[ours] = [_joined(reference[ours])]
            hypothesis[theirs] = [_joined(hypothesis[theirs])]
    return _without_stutters(reference), _without_stutters(hypothesis)


def _with_times_as_said(hypothesis: list[Word], heard: str, reference: list[Word], said: str) -> list[Word]:
    """`fourteen thirty` has other digits than `2:30 PM`, and is the same time."""
    as_said = dict(_times(said))
    for clock, (start, end) in _times(heard):
        if clock not in as_said:
            continue
        first, last = as_said[clock]
        same = [Word(word.text, start, end) for word in reference if first <= word.start < last]
        before = [word for word in hypothesis if word.start < start]
        after = [word for word in hypothesis if word.start >= end]
        hypothesis = [*before, *same, *after]
    return hypothesis


def _times(text: str) -> Iterator[tuple[object, Span]]:
    reading = read(text)
    for value in reading.values:
        for time in value.readings:
            if time.kind == "time":
                yield time.meaning, reading.plain.origin(value.start, value.end)


def _split_digits(found: list[Word]) -> list[Word]:
    return [replace(word, text=part) for word in found for part in re.findall(r"\d|[^\d.]+", word.text)]


def _without_stutters(found: list[Word]) -> list[Word]:
    """A recogniser tidies "I, I want" into "I want", and is not wrong to. Digits and spelled letters do repeat."""
    tidied: list[Word] = []
    for word in found:
        may_repeat = len(word.text) == 1 and word.text != "i"
        if may_repeat or not tidied or tidied[-1].text != word.text:
            tidied.append(word)
    return tidied


def _rejoin(own: list[Word], other: list[Word]) -> list[Word]:
    """Joins words in a row wherever that makes a word of the other text."""
    known = {word.text for word in other if not word.text.isdigit()}
    texts = _texts(own)
    joined: list[Word] = []
    start = 0
    while start < len(own):
        runs = accumulate(texts[start : start + _MOST_PARTS_OF_A_WORD])
        length = max((count for count, run in enumerate(runs, 1) if run in known), default=1)
        joined.append(_joined(own[start : start + length]))
        start += length
    return joined


def _unequal(reference: list[Word], hypothesis: list[Word]) -> Iterator[tuple[slice, slice]]:
    ours = 0
    theirs = 0
    for block in Levenshtein.opcodes(_texts(reference), _texts(hypothesis)).as_matching_blocks():
        if (ours, theirs) != (block.a, block.b):
            yield slice(ours, block.a), slice(theirs, block.b)
        ours = block.a + block.size
        theirs = block.b + block.size


def _joined(parts: list[Word]) -> Word:
    return Word("".join(_texts(parts)), parts[0].start, parts[-1].end)


def _texts(found: list[Word]) -> list[str]:
    return [word.text for word in found]


def _span(found: list[Word]) -> Span | None:
    return (found[0].start, found[-1].end) if found else None
