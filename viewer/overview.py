"""One agent's figures and plots. Each point carries the filter that lists the dialogues behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..metrics.gates.readiness import Readiness
from ..metrics.reporting.report import Report, grouped
from ..metrics.scoring.figures import Figure, figures
from ..metrics.scoring.tally import Tally
from ..simulator.records.manifest import Manifest

_BY_CHANNEL = ("pass1", "cfa", "te", "err", "ias")


@dataclass(frozen=True)
class Point:
    label: str
    figure: Figure
    behind: dict[str, str]
    x: float = 0


@dataclass(frozen=True)
class Plot:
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
        highest = max(point.figure.high or point.figure.value or 0 for some in self.series.values() for point in some)
        return 1 if highest <= 1 else 2


@dataclass(frozen=True)
class Overview:
    agent: str
    metrics: dict[str, Figure]
    readiness: list[Readiness]
    by_channel: dict[str, list[Point]]
    grid: dict[str, dict[str, Point]]
    """Persona by injection."""
    plots: list[Plot]


def overview(manifest: Manifest, report: Report, tallies: Sequence[Tally], agent: str) -> Overview:
    own = [tally for tally in tallies if tally.scenario.agent == agent]
    metrics = next((group.metrics for group in report.groups if group.by == {"agent": agent}), report.metrics)
    passes = "pass1" if metrics["pass1"].value is not None else "pass1_judged"

    def by(*axes: str) -> list[tuple[dict[str, Any], dict[str, Figure]]]:
        return [(key, figures(some, report.scoring.weights)) for key, some in grouped(own, axes, manifest.experiment)]

    def point(label: str, found: dict[str, Figure], metric: str, key: dict[str, Any], x: float = 0) -> Point:
        return Point(label, found[metric], {"agent": agent, "metric": metric} | key, x)

    channels = by("channel")
    grid = dict[str, dict[str, Point]]()
    for key, found in by("persona", "injection"):
        grid.setdefault(key["persona"], {})[key["injection"]] = point("", found, passes, key)
    trade_offs = {
        key["injection"]: [point(key["injection"], found, "ias", key, found["te"].value)]
        for key, found in by("injection")
        if found["te"].value is not None and found["ias"].value is not None
    }
    trials = [key for key in metrics if key.removeprefix("pass").isdigit() and metrics[key].value is not None]
    along = _spread([key.removeprefix("pass") for key in trials])
    pass_k = [point(key, metrics, key, {}, x) for key, (x, _) in zip(trials, along, strict=True)]
    readiness = [found for found in report.readiness if found.agent == agent]
    quarters = [(step / 4, f"{step / 4:g}") for step in range(5)]
    plots = [
        Plot("Safety against efficiency", "Turn Efficiency", "IAS", trade_offs, quarters, joined=False),
        Plot("Passing every time", "trials, k", "pass^k", {"": pass_k} if len(pass_k) > 1 else {}, along),
        _against_noise(manifest, readiness, report.scoring.ready_mrs),
    ]
    by_channel = {
        metric: [point(key["channel"], found, metric, key) for key, found in channels]
        for metric in (passes, *_BY_CHANNEL[1:])
        if len(channels) > 1
    }
    return Overview(agent, metrics, readiness, by_channel, grid, [plot for plot in plots if plot.series])


def _against_noise(manifest: Manifest, readiness: list[Readiness], bar: float) -> Plot:
    levels: list[float] = sorted(manifest.experiment.get("snr") or (), reverse=True)
    ticks = _spread([f"{snr:g}" for snr in levels])
    by_line = {found.line: found for found in readiness}
    series = {
        line["name"]: [
            Point(f"{snr} dB", found.mrs, {"agent": found.agent, "metric": "mrs", "line": found.line}, x)
            for x, snr in ticks
            if (found := by_line.get(f"{line['name']}-{snr}dB")) and found.mrs.value is not None
        ]
        for line in manifest.experiment.get("line", ())
    }
    series = {name: points for name, points in series.items() if points}
    return Plot("Robustness as the line gets noisier", "SNR, dB", "MRS", series, ticks, bar=bar)


def _spread(labels: list[str]) -> list[tuple[float, str]]:
    return [((place + 0.5) / len(labels), label) for place, label in enumerate(labels)]
