"""How many of some sentences' fields are heard exactly, by voice, line and recogniser."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..inputs.errors import InputError
from ..inputs.files import read_text
from ..metrics.scoring.count import Count
from ..metrics.scoring.figure import Figure
from ..metrics.scoring.figures import shares
from ..metrics.scoring.hearing import count_errors
from ..simulator.channels.settings import VoiceSettings
from ..simulator.channels.sound_check import Manner, SoundCheck, sound_checks
from ..simulator.language.alignment import comparable
from ..values.language import spoken_in
from ..values.matching import was_heard
from ..values.reading import read

MOST_SENTENCES = 1000
_MARKED = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Miss:
    """A field that was not heard exactly."""

    field: str
    heard: str


@dataclass(frozen=True)
class Row:
    """All the sentences in one voice, over one line, to one recogniser."""

    voice: str
    line: str
    asr: str
    fields_heard: Figure | None
    wer: float | None
    misses: tuple[Miss, ...]


def read_sentences(path: Path) -> list[str]:
    """One on each line."""
    sentences = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    if not 0 < len(sentences) <= MOST_SENTENCES:
        raise InputError(f"{path}: give from 1 to {MOST_SENTENCES:,} sentences, one on each line.")
    return sentences


async def hearing_table(
    sentences: Sequence[str], settings: VoiceSettings, recognisers: Sequence[str], manner: Manner
) -> list[Row]:
    """A sentence's fields are what it has in braces, or else its numbers, dates, identifiers and other values."""
    rows: list[Row] = []
    with spoken_in(settings.languages[0]):
        texts = [_MARKED.sub(r"\1", sentence) for sentence in sentences]
        fields = {text: _fields_in(sentence) for text, sentence in zip(texts, sentences, strict=True)}
        for asr in recognisers:
            groups = defaultdict[tuple[str, str], list[SoundCheck]](list)
            for check in await sound_checks(texts, replace(settings, asr=asr), manner):
                groups[check.voice, check.line].append(check)
            rows += [_row(asr, checks, fields) for checks in groups.values()]
    return rows


def _fields_in(sentence: str) -> list[str]:
    reading = read(sentence)
    values = [reading.written(value.start, value.end) for value in reading.values if value.kind != "marker"]
    return _MARKED.findall(sentence) or values


def _row(asr: str, checks: Sequence[SoundCheck], fields: dict[str, list[str]]) -> Row:
    units: list[list[tuple[str, Count]]] = []
    misses: list[Miss] = []
    for check in checks:
        exact = {field: was_heard(field, check.heard) for field in fields[check.said]}
        units.append([("heard", Count.of(exact.values()))])
        misses += [Miss(field, check.heard) for field, is_exact in exact.items() if not is_exact]
    errors, words = count_errors([comparable(check.spoken or check.said, check.heard) for check in checks])
    wer = errors / words if words else None
    return Row(checks[0].voice, checks[0].line, asr, shares(units).get("heard"), wer, tuple(misses))
