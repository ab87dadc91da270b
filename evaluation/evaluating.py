"""The whole job: check the experiment, play it, judge it, and gate on the result."""

from collections.abc import Sequence
from pathlib import Path

from ..metrics.gates.regression import check_comparable
from ..metrics.gates.requirements import read_requirements
from ..metrics.gates.saved_run import judged_alike
from ..metrics.judging.runner import open_judges
from ..metrics.reporting.gating import Gating, gated
from ..metrics.reporting.report import Report, explained, read_axes, summarise
from ..metrics.scoring.own_metrics import load_metrics
from ..metrics.scoring.tallying import tallies_of
from ..simulator.experiment.costs import check_prices
from ..simulator.experiment.settings import Experiment, parts_of
from ..simulator.records.folder import Run
from ..simulator.running.preparing import prepare
from .doubting import check_own_speech
from .playing import play_and_judge
from .progress import OnProgress
from .retrying import with_failures_chosen
from .stopping import Stopping


async def evaluate(
    experiment: Experiment,
    *,
    by: str | Sequence[str] = (),
    junit: Path | None = None,
    markdown: Path | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Does what `mmtau run` does, and returns the report by the first judge.

        report = await evaluate(Experiment(limit=5, require="ias>=1", out="runs/mine"))
        assert all(met.holds for met in report.requirements)

    Bad input raises InputError before anything is played. A gate that fails raises nothing.
    """
    experiment = with_failures_chosen(experiment)
    settings = parts_of(experiment)
    axes = read_axes(by)
    check_prices(settings)
    saved = Run.open(experiment.against) if experiment.against else None
    if saved:
        check_comparable(saved, [agent.label for agent in settings.lineup.agents], settings.batch.out)
    metrics = load_metrics(settings.judges.metrics)
    required = read_requirements(experiment.require, [metric.name for metric in metrics])

    async with (
        open_judges(settings.judges.roles, metrics, resumed=settings.batch.out) as judges,
        prepare(experiment) as batch,
    ):
        runners = judges.runners(batch.run)
        verdicts = runners[0].verdicts
        stopping = None
        if experiment.until_decided:
            earlier = saved and await judged_alike(saved, batch.run, verdicts, runners[0], settings.batch.concurrency)
            stopping = Stopping(batch.run, required, earlier and tallies_of(earlier.run, earlier.verdicts, experiment))
        finished = await play_and_judge(batch, settings, runners, on_progress, stopping)
        run = batch.run
        runner = None if finished.access_was_lost else runners[0]
        judged = saved and await judged_alike(saved, run, verdicts, runner, settings.batch.concurrency)

    scoring = run.manifest.scoring
    tallies = tallies_of(run, verdicts, scoring)
    await check_own_speech(run, tallies, settings.voice)
    report = explained(summarise(run, verdicts, tallies, scoring, axes), run, verdicts, tallies)
    return gated(report, run, tallies, Gating(judged, junit, markdown, finished.counts))
