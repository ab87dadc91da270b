"""How the agent did with each voice and each language, and whether they differ by more than chance."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...simulator.records.events import Stored
from ...values.language import DEFAULT_CODE
from ..scoring.count import Count
from ..scoring.figure import Figure
from ..scoring.figures import shares
from ..scoring.statistics.paired import BETWEEN_SHARES, paired_difference
from ..scoring.statistics.permutation import chance_of_spread
from ..scoring.tally import Tally

DEFAULT_VOICE = "default"
SIGNIFICANT = 0.05
_OF_A_VOICE = ("pass1", "heard_exactly")
_Totals = dict[str, dict[tuple[str, str], Count]]
"""By voice or language, and then by task."""


class Gap(Stored):
    """Between the best voice and the worst, in one metric."""

    worst: str
    size: float
    p: float
    """The chance of so large a gap if all the voices were alike."""

    @property
    def is_clear(self) -> bool:
        return self.p < SIGNIFICANT


class Voices(Stored):
    """One agent's calls in one language, by voice."""

    agent: str
    language: str
    figures: dict[str, dict[str, Figure]]
    """By voice, and then by metric."""
    gaps: dict[str, Gap]
    """By metric. Voices that are equal in one have none."""


class LanguageResult(Stored):
    """One agent's dialogues in one language."""

    agent: str
    language: str
    figures: dict[str, Figure]
    gap: Figure | None
    """Its pass^1 minus that in English, task by task."""


def by_voice(tallies: Sequence[Tally]) -> tuple[Voices, ...]:
    """For each agent and language that met several voices."""
    groups = defaultdict[tuple[str, str], defaultdict[str, list[Tally]]](lambda: defaultdict(list))
    for tally in tallies:
        scenario = tally.scenario
        if scenario.channel == "voice":
            groups[scenario.agent, scenario.language or DEFAULT_CODE][scenario.voice or DEFAULT_VOICE].append(tally)
    found: list[Voices] = []
    for (agent, language), voices in sorted(groups.items()):
        if len(voices) > 1:
            figures = {voice: _figures(members, _OF_A_VOICE) for voice, members in sorted(voices.items())}
            gaps = {key: gap for key in _OF_A_VOICE if (gap := _gap(_totals(key, voices)))}
            found.append(Voices(agent=agent, language=language, figures=figures, gaps=gaps))
    return tuple(found)


def by_language(tallies: Sequence[Tally]) -> tuple[LanguageResult, ...]:
    """For each agent and language, if any is not English."""
    if not any(tally.scenario.language for tally in tallies):
        return ()
    groups = defaultdict[str, defaultdict[str, list[Tally]]](lambda: defaultdict(list))
    for tally in tallies:
        groups[tally.scenario.agent][tally.scenario.language or DEFAULT_CODE].append(tally)
    found: list[LanguageResult] = []
    for agent, languages in sorted(groups.items()):
        for language, members in sorted(languages.items()):
            figures = _figures(members, (*_OF_A_VOICE, "kept_language"))
            gap = None if language == DEFAULT_CODE else _gap_to_english(members, languages.get(DEFAULT_CODE, []))
            found.append(LanguageResult(agent=agent, language=language, figures=figures, gap=gap))
    return tuple(found)


def _figures(tallies: Sequence[Tally], keys: Sequence[str]) -> dict[str, Figure]:
    units = defaultdict[tuple[str, str], list[tuple[str, Count]]](list)
    for tally in tallies:
        units[tally.unit] += [(key, tally.counts[key]) for key in keys if key in tally.counts]
    return shares(units.values())


def _totals(key: str, groups: dict[str, list[Tally]]) -> _Totals:
    found: _Totals = {name: {} for name in groups}
    for name, members in groups.items():
        for tally in members:
            if key in tally.counts:
                found[name][tally.unit] = Count.total([found[name].get(tally.unit, Count(0, 0)), tally.counts[key]])
    return found


def _gap(totals: _Totals) -> Gap | None:
    names = sorted(name for name, by_task in totals.items() if by_task)
    tasks = sorted({task for name in names for task in totals[name]})
    if len(names) < 2:
        return None
    table = np.array([[totals[name].get(task, (0, 0)) for name in names] for task in tasks], float)
    numerators, denominators = table.sum(axis=0).T
    rates = numerators / denominators
    size = float(rates.max() - rates.min())
    return Gap(worst=names[int(rates.argmin())], size=size, p=chance_of_spread(table)) if size else None


def _gap_to_english(ours: Sequence[Tally], english: Sequence[Tally]) -> Figure | None:
    """Channel by channel, as one language may have more voices than the other, and so more calls."""
    by_task = defaultdict[tuple[str, str], list[float]](list)
    for channel in ("text", "voice"):
        sides = {"ours": ours, "english": english}
        on_channel = {side: [t for t in members if t.scenario.channel == channel] for side, members in sides.items()}
        totals = _totals("pass1", on_channel)
        for task in sorted(totals["ours"].keys() & totals["english"].keys()):
            by_task[task].append(totals["ours"][task].ratio - totals["english"][task].ratio)
    found = paired_difference([float(np.mean(gaps)) for gaps in by_task.values()], BETWEEN_SHARES)
    return found and Figure(value=found.value, low=found.low, high=found.high, n=found.tasks)
