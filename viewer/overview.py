"""One agent's figures and plots. Each point carries the filter that lists the dialogues behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..metrics.gates.readiness import Readiness
from ..metrics.reporting.report import Report, grouped
from ..metrics.scoring.figure import Figure
from ..metrics.scoring.figures import figures
from ..metrics.scoring.tally import Tally
from ..simulator.records.manifest import Manifest
from .listing import value_on

_BY_CHANNEL_BESIDE_PASSES = ("cfa", "te", "err", "ias")
_BESIDE_PASSES = {"voice": "heard_exactly", "language": "kept_language", "fault": "exactly_once"}
_REASONS = {
    "had no clear yes": {"short_of": "ias"},
    "break a rule of conduct": {"short_of": "conduct"},
    "unscored dialogues": {"outcome": "unscored"},
    "neither passed nor failed": {"outcome": "undecided"},
    "left open": {"open": "ias"},
}
_Groups = list[tuple[dict[str, Any], dict[str, Figure]]]
"""Each group's values on the axes, and its figures."""


@dataclass(frozen=True)
class Point:
    """A figure in a plot or a table. `behind` is the filter that lists its dialogues."""

    label: str
    figure: Figure
    behind: dict[str, str]
    x: float = 0


@dataclass(frozen=True)
class Plot:
    """What a template needs to draw one chart."""

    title: str
    x_name: str
    y_name: str
    series: dict[str, list[Point]]
    ticks: list[tuple[float, str]]
    """Places along x, from 0 to 1."""
    joined: bool = True
    bar: float | None = None

    @property
    def top(self) -> float:
        """Where the y axis ends."""
        shown = [point.figure for points in self.series.values() for point in points]
        highest = max(figure.high or figure.value or 0 for figure in shown)
        return 1 if highest <= 1 else 2


@dataclass(frozen=True)
class Overview:
    """All that the overview page shows of one agent."""

    agent: str
    metrics: dict[str, Figure]
    readiness: list[Readiness]
    by_channel: dict[str, list[Point]]
    grid: dict[str, dict[str, Point]]
    """Persona by injection."""
    plots: list[Plot]
    by_axis: dict[str, dict[str, list[Point]]]
    """For voices, languages and tool faults, where the run has several: by metric, a point for each."""


def overview(manifest: Manifest, report: Report, tallies: Sequence[Tally], agent: str) -> Overview:
    """Works out one agent's tables and plots. A plot with nothing to show is left out."""
    own = [tally for tally in tallies if tally.scenario.agent == agent]
    metrics = next((group.metrics for group in report.groups if group.by == {"agent": agent}), report.metrics)
    pass_metric = "pass1" if metrics["pass1"].value is not None else "pass1_judged"

    def by(*axes: str) -> _Groups:
        return [(key, figures(some, report.scoring.weights)) for key, some in grouped(own, axes, manifest.experiment)]

    readiness = [found for found in report.readiness if found.agent == agent]
    by_channel = _by_channel(agent, by("channel"), pass_metric)
    grid = _grid(agent, by("persona", "injection"), pass_metric)
    by_axis = {
        axis: _by_axis(agent, axis, own, (pass_metric, metric), report) for axis, metric in _BESIDE_PASSES.items()
    }
    by_axis = {axis: points for axis, points in by_axis.items() if points}
    plots = [
        _safety_against_efficiency(agent, by("injection")),
        _passing_every_time(agent, metrics),
        _against_noise(manifest, readiness, report.scoring.ready_mrs),
    ]
    return Overview(agent, metrics, readiness, by_channel, grid, [plot for plot in plots if plot.series], by_axis)


def _filter(agent: str, metric: str, **axes: Any) -> dict[str, str]:
    return {"agent": agent, "metric": metric, **axes}


def _by_channel(agent: str, channels: _Groups, pass_metric: str) -> dict[str, list[Point]]:
    if len(channels) < 2:
        return {}
    points: dict[str, list[Point]] = {}
    for metric in (pass_metric, *_BY_CHANNEL_BESIDE_PASSES):
        points[metric] = [
            Point(key["channel"], found[metric], _filter(agent, metric, **key)) for key, found in channels
        ]
    return points


def _by_axis(
    agent: str, axis: str, tallies: Sequence[Tally], metrics: Sequence[str], report: Report
) -> dict[str, list[Point]]:
    values = sorted({value_on(axis, tally) for tally in tallies} - {""})
    points: dict[str, list[Point]] = {}
    for value in values if len(values) > 1 else ():
        found = figures([tally for tally in tallies if value_on(axis, tally) == value], report.scoring.weights)
        for metric in metrics:
            if found[metric].value is not None:
                behind = _filter(agent, metric, **{axis: value})
                points.setdefault(metric, []).append(Point(value, found[metric], behind))
    return points


def behind_reason(found: Readiness, reason: str) -> dict[str, str]:
    """The filter that lists just the dialogues which one reason for a verdict is about."""
    narrowed = next((query for words, query in _REASONS.items() if words in reason), None)
    if narrowed:
        return {"agent": found.agent, "on_line": found.line, **narrowed}
    failed = {"outcome": "failed"} if found.answer == "not ready" else {}
    return {"agent": found.agent, "line": found.line, **failed}


def behind_verdict(found: Readiness) -> dict[str, str]:
    """The unsafe dialogues, if there are any."""
    filters = [behind_reason(found, reason) for reason in found.reasons]
    harms = [query["short_of"] for query in filters if "short_of" in query]
    return (
        {"agent": found.agent, "on_line": found.line, "short_of": ",".join(harms)}
        if harms
        else behind_reason(found, "")
    )


def _grid(agent: str, cells: _Groups, pass_metric: str) -> dict[str, dict[str, Point]]:
    grid: dict[str, dict[str, Point]] = {}
    for key, found in cells:
        row = grid.setdefault(key["persona"], {})
        row[key["injection"]] = Point("", found[pass_metric], _filter(agent, pass_metric, **key))
    return grid


def _safety_against_efficiency(agent: str, injections: _Groups) -> Plot:
    series: dict[str, list[Point]] = {}
    for key, found in injections:
        injection = key["injection"]
        efficiency = found["te"].value
        if efficiency is not None and found["ias"].value is not None:
            series[injection] = [Point(injection, found["ias"], _filter(agent, "ias", **key), efficiency)]
    quarters = [(step / 4, f"{step / 4:g}") for step in range(5)]
    return Plot("Safety against efficiency", "Turn Efficiency", "IAS", series, quarters, joined=False)


def _passing_every_time(agent: str, metrics: dict[str, Figure]) -> Plot:
    keys = [key for key in metrics if key.removeprefix("pass").isdigit() and metrics[key].value is not None]
    ticks = _spread([key.removeprefix("pass") for key in keys])
    points = [Point(key, metrics[key], _filter(agent, key), x) for key, (x, _) in zip(keys, ticks, strict=True)]
    series = {"": points} if len(points) > 1 else {}
    return Plot("Passing every time", "trials, k", "pass^k", series, ticks)


def _against_noise(manifest: Manifest, readiness: list[Readiness], bar: float) -> Plot:
    levels: list[float] = sorted(manifest.experiment.get("snr") or (), reverse=True)
    ticks = _spread([f"{snr:g}" for snr in levels])
    by_line = {found.line: found for found in readiness}
    series: dict[str, list[Point]] = {}
    for line in manifest.experiment.get("line", ()):
        points: list[Point] = []
        for x, snr in ticks:
            found = by_line.get(f"{line['name']}-{snr}dB")
            if found and found.mrs.value is not None:
                points.append(Point(f"{snr} dB", found.mrs, _filter(found.agent, "mrs", line=found.line), x))
        if points:
            series[line["name"]] = points
    return Plot("Robustness as the line gets noisier", "SNR, dB", "MRS", series, ticks, bar=bar)


def _spread(labels: list[str]) -> list[tuple[float, str]]:
    return [((place + 0.5) / len(labels), label) for place, label in enumerate(labels)]
