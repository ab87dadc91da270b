"""Judging a stored run, or adding metrics of your own to its verdicts, in one call."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..inputs.errors import InputError
from ..inputs.forms import validate
from ..models.roles import Role
from ..simulator.records.folder import Run
from .judging.runner import judge_all, measuring, open_judges
from .judging.verdicts import Verdicts
from .scoring.own_metrics import load_metrics


async def judge(run: Run, judge: Any = "rules", *, metrics: Sequence[str | Path] = (), repeats: int = 1) -> Verdicts:
    """Label every scored dialogue, and keep the verdicts in the run folder.

    `judge` is `rules`, a model's name, a function, or a role as in an experiment file. `metrics` are files.
    """
    role = validate(Role, judge, "judge")
    async with open_judges([role], load_metrics(metrics), repeats, run.folder) as judges:
        runners = judges.runners(run)
        await judge_all(run, runners, ids=run.each_id())
    return runners[0].verdicts


async def add_metrics(run: Run, verdicts: Verdicts, paths: Sequence[Path]) -> Verdicts:
    """Measures Python metrics beside a judge's verdicts. A rule in plain language must have been judged."""
    metrics = load_metrics(paths)
    for path, metric in zip(paths, metrics, strict=True):
        if not metric.measure and verdicts.record.own_metrics.get(metric.name) != metric.meaning:
            raise InputError(f"{path}: takes a model. First: mmtau judge {run.folder} --judge MODEL --metric {path}")
    runner = measuring(run, verdicts, [metric for metric in metrics if metric.measure])
    await judge_all(run, [runner])
    return runner.verdicts
