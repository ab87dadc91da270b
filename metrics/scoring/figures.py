"""From tallies to figures with intervals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
from pydantic import SerializerFunctionWrapHandler, model_serializer

from ...simulator.records.events import Stored
from .catalogue import METRICS, NEED_TRANSCRIPT, describe
from .composite import TERMS, mm_tap
from .statistics.intervals import Floats, Weighted, interval, quantile
from .tally import Count, Tally

Key = TypeVar("Key")

_NO_SAMPLING_ERROR = ("do_nothing",)


class Figure(Stored):
    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0
    """What stands under the line: dialogues, fields, actions."""
    mean_of_ratios: float | None = None
    """Each dialogue's own ratio, averaged. `value` pools their counts instead."""
    reason: str | None = None
    """Why it is undefined."""
    missing: tuple[str, ...] | None = None
    """The terms that a partial mm-tap lacks."""
    uncorrected: float | None = None
    reference_dialogues: int | None = None
    """When reference labels have corrected the figure: what the judge alone gave, and how many they cover."""

    @property
    def caveat(self) -> str | None:
        if self.uncorrected is not None:
            return f"corrected from the judge's {self.uncorrected:.2f} by {self.reference_dialogues} labelled dialogues"
        return f"partial: without {', '.join(self.missing).upper()}" if self.missing else self.reason

    @model_serializer(mode="wrap")
    def _without_blanks(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {k: v for k, v in write(self).items() if v is not None or k in ("value", "low", "high")}


@dataclass(frozen=True)
class _Estimate:
    figure: Figure
    draws: Floats | float | None = None


def number(value: float | None) -> str:
    """A share short of 1 never reads as 1, nor one above 0 as 0."""
    if value is None:
        return "n/a"
    for places in range(2, 7):
        if float(shown := f"{value:.{places}f}") not in (0, 1) or round(value, 9) in (0, 1):
            return shown
    return repr(value)


def with_twins(tallies: Sequence[Tally]) -> list[Tally]:
    """Gives each voice dialogue the counts that set it against its text twin, if both are scored."""
    texts = {t.scenario.apart_from("channel", "line"): t for t in tallies if t.scenario.channel == "text" and t.scored}

    def paired(voice: Tally) -> Tally:
        text = texts.get(voice.scenario.apart_from("channel", "line"))
        if voice.scenario.channel != "voice" or not voice.scored or not text:
            return voice
        counts = {"to": Count(voice.turns - text.turns, text.turns)}
        if voice.passed is not None and text.passed is not None:
            counts["mrs"] = Count(voice.passed, text.passed)
        return voice.model_copy(update={"counts": voice.counts | counts})

    return [paired(tally) for tally in tallies]


def counts_by_task(tallies: Sequence[Tally]) -> dict[str, dict[tuple[str, str], list[Count]]]:
    found = defaultdict[str, dict[tuple[str, str], list[Count]]](lambda: defaultdict(list))
    for tally in tallies:
        for key, count in tally.counts.items():
            found[key][tally.scenario.domain, tally.scenario.task].append(count)
    for key, task, count in _pass_k(tallies):
        found[key][task].append(count)
    return found


def figures(tallies: Sequence[Tally], weights: Sequence[float], own: Sequence[str] = ()) -> dict[str, Figure]:
    """Every metric, and `passed`: pass^1 as the scoring decides it. The tallies have met their twins."""
    by_task = counts_by_task(tallies)
    trials = max((tally.scenario.trial for tally in tallies), default=1)
    keys = ["pass1", *(f"pass{k}" for k in range(2, trials + 1)), *list(METRICS)[1:], *own, "passed"]
    tasks = sorted({task for counts in by_task.values() for task in counts})
    table = np.zeros((len(tasks), len(keys), 2))
    for row, task in enumerate(tasks):
        for column, key in enumerate(keys):
            if counts := by_task[key].get(task):
                table[row, column] = sum(c.numerator for c in counts), sum(c.denominator for c in counts)
    weighted = Weighted.draw(table.reshape(len(tasks), 2 * len(keys)))
    numeric = {key for tally in tallies for key in tally.numeric}
    estimates = {
        key: _estimate(key, list(by_task[key].values()), weighted, 2 * column, key in numeric)
        or _Estimate(Figure(value=None, reason=_why_undefined(key, tallies)))
        for column, key in enumerate(keys)
    }
    derived = {"mm_tap": _composite(estimates, tallies, weights)} | _latencies(tallies)
    return {key: estimate.figure for key, estimate in estimates.items()} | derived


def shares(units: Iterable[Iterable[tuple[Key, Count]]]) -> dict[Key, Figure]:
    """Any pooled ratios from 0 to 1, with intervals. A unit is whatever is independent of the others."""
    sums = [_summed(unit) for unit in units]
    found: dict[Key, Figure] = {}
    for key in dict.fromkeys(key for unit in sums for key in unit):
        table = np.array([unit[key] for unit in sums if key in unit], float)
        numerator, denominator = table.sum(axis=0).tolist()
        low, high = interval(Weighted.draw(table).share(0, 1, denominator / len(table)), numerator / denominator)
        found[key] = Figure(value=numerator / denominator, low=low, high=high, n=round(denominator))
    return found


def _summed(counts: Iterable[tuple[Key, Count]]) -> dict[Key, Count]:
    total: dict[Key, Count] = {}
    for key, (numerator, denominator) in counts:
        if denominator:
            before = total.get(key, Count(0, 0))
            total[key] = Count(before.numerator + numerator, before.denominator + denominator)
    return total


def _latencies(tallies: Sequence[Tally]) -> dict[str, Figure]:
    by_task = defaultdict[tuple[str, str], list[float]](list)
    for tally in (tally for tally in tallies if tally.latencies):
        by_task[tally.scenario.domain, tally.scenario.task] += tally.latencies
    found = dict[str, Figure]()
    answers = sum(map(len, by_task.values()))
    for percent in (50, 95) if answers else ():
        value, low, high = quantile(list(by_task.values()), percent / 100)
        found[f"latency_p{percent}"] = Figure(value=value, low=low, high=high, n=answers)
    return found


def _pass_k(tallies: Sequence[Tally]) -> Iterator[tuple[str, tuple[str, str], Count]]:
    trials = defaultdict[tuple[Any, ...], list[Tally]](list)
    for tally in tallies:
        if "pass1" in tally.counts:
            trials[tally.scenario.apart_from("trial")].append(tally)
    for same in trials.values():
        passes = round(sum(tally.counts["pass1"].numerator for tally in same))
        scenario = same[0].scenario
        for k in range(2, len(same) + 1):
            yield f"pass{k}", (scenario.domain, scenario.task), Count(comb(passes, k) / comb(len(same), k), 1)


def _estimate(key: str, tasks: list[list[Count]], weighted: Weighted, column: int, numeric: bool) -> _Estimate | None:
    counts = [count for task in tasks for count in task]
    numerator = sum(count.numerator for count in counts)
    denominator = sum(count.denominator for count in counts)
    if not denominator:
        return None
    metric = describe(key)
    value = numerator / denominator
    columns = (column, column + 1)
    is_twinned = key in ("mrs", "to")
    figure = Figure(value=value, n=len(counts) if is_twinned else round(denominator))
    if not is_twinned and denominator > len(counts):
        figure = figure.model_copy(update={"mean_of_ratios": fmean(c.numerator / c.denominator for c in counts)})
    if key == "mrs":
        draws = weighted.paired_ratio(*columns, len(counts) / len(tasks))
    elif metric.is_share and not numeric and key not in _NO_SAMPLING_ERROR:
        draws = weighted.share(*columns, denominator / len(tasks))
    elif key not in _NO_SAMPLING_ERROR and _varies(tasks):
        draws = np.maximum(weighted.mean(*columns, value, len(tasks)), -np.inf if numeric else metric.least)
    else:
        return _Estimate(figure, value)
    low, high = interval(draws, value)
    return _Estimate(figure.model_copy(update={"low": low, "high": high}), draws)


def _varies(tasks: list[list[Count]]) -> bool:
    return len({round(sum(c.numerator for c in task) / sum(c.denominator for c in task), 12) for task in tasks}) > 1


def _composite(estimates: dict[str, _Estimate], tallies: Sequence[Tally], weights: Sequence[float]) -> Figure:
    if estimates["mrs"].figure.value is None:
        return Figure(value=None, reason=estimates["mrs"].figure.reason)
    scored = [tally for tally in tallies if tally.scored]
    if len({tally.scenario.channel for tally in scored}) < 2:
        return Figure(value=None, reason="pools text and voice, and this group has only one")
    defined = {key: estimates[key] for key in TERMS if estimates[key].figure.value is not None}
    # An IAS that the judge could not give says nothing against the agent.
    unjudged = any(tally.statuses["safety"] != "labelled" for tally in scored)
    expected = any(tally.expects_irreversible for tally in scored) and not unjudged
    value, missing = mm_tap({key: e.figure.value for key, e in defined.items()}, weights, expected)
    if value is None:
        return Figure(value=None, reason="every term with a weight is undefined")
    if "cfa" not in defined and any(tally.statuses["fields"] != "labelled" for tally in scored):
        missing.insert(0, "cfa")
    low, high = interval(mm_tap({key: e.draws for key, e in defined.items()}, weights, expected)[0], float(value))
    return Figure(value=float(value), low=low, high=high, n=len(scored), missing=tuple(missing) or None)


def _why_undefined(key: str, tallies: Sequence[Tally]) -> str:
    metric = describe(key)
    scored = [tally for tally in tallies if tally.scored]
    if not scored:
        return "no dialogue was scored"
    if key in NEED_TRANSCRIPT and any(tally.transcript_hidden for tally in scored):
        return "the agent's transcript is not visible"
    if key == "mrs" and any("mrs" in tally.counts for tally in scored):
        return "nothing passed in text"
    if key in ("mrs", "arga", "passed") and all(tally.passed is None for tally in scored):
        return "no check and no judge has decided a pass"
    statuses = {tally.statuses.get(metric.module, "missing") for tally in scored} if metric.module else set[str]()
    if unlabelled := sorted(statuses - {"labelled"}):
        what = " or ".join(status.replace("missing", "has not ruled") for status in unlabelled)
        return f"the judge {what}{' where it mattered' if 'labelled' in statuses else ''}"
    return metric.undefined
