"""mmtau judge"""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit

from . import options as o
from .options import switch

if TYPE_CHECKING:
    from ..metrics.judging.verdicts import Verdicts
    from ..simulator import Run


def judge(
    run: o.RunFolder,
    judge: o.Judges = None,
    metric: o.Metrics = None,
    repeats: o.Repeats = 1,
    panel: Annotated[bool, switch("--panel", "Also let these judges vote, as the judge `panel`.")] = False,
    up_to_date: Annotated[
        bool, switch("--up-to-date", "Ask again where an earlier mmtau's prompts gave the verdicts.")
    ] = False,
    api: o.Api = None,
    concurrency: o.Concurrency = None,
) -> None:
    """Judge a run again. Earlier verdicts stay, and nothing is asked twice."""
    from ..inputs.errors import InputError
    from ..inputs.forms import split_commas
    from ..metrics.judging.judges.panel import vote
    from ..simulator import Run
    from .printing.judges import print_work

    if panel and len(split_commas(judge or ())) < 2:
        raise InputError("--panel takes several judges, and best an odd number. Give --judge for each.")
    opened = Run.open(run)
    judges = judge_with_progress(opened, judge, concurrency, metric or (), repeats, up_to_date=up_to_date, api=api)
    if not print_work(opened, [vote(opened, judges), *judges] if panel else judges):
        raise Exit(o.SOME_UNSCORED)


def judge_with_progress(
    run: "Run",
    names: o.Several,
    concurrency: int | None,
    metrics: Sequence[Path] = (),
    repeats: int = 1,
    ids: Sequence[str] | None = None,
    modules: Sequence[str] | None = None,
    up_to_date: bool = False,
    api: str | None = None,
) -> "list[Verdicts]":
    """Has the named judges rule, with a progress bar. A file of labels only needs reading."""

    from ..inputs.forms import AnyCase, split_commas, validate
    from ..metrics.calibration.people import import_labels, is_labels_file
    from ..metrics.judging.runner import DEFAULT_CONCURRENCY, judge_all, open_judges
    from ..metrics.scoring.own_metrics import load_metrics
    from ..models.messages import Api
    from ..models.roles import read_roles
    from ..models.serving import shutdowns_of
    from ..simulator.records.folder import sole_writer
    from .printing.progress import progress, telling_of_limits
    from .printing.terminal import tell
    from .process import run_async

    named: list[str] = split_commas(names or "rules")
    roles = [role for name in named if not is_labels_file(name) for role in read_roles(name, "judge")]
    if api:
        forced = validate(AnyCase[Api], api, "--api")
        roles = [role.model_copy(update={"api": role.api or forced}) for role in roles]

    async def rule() -> "list[Verdicts]":
        async with AsyncExitStack() as stack:
            with telling_of_limits():
                resumed = None if up_to_date else run.folder
                judges = await stack.enter_async_context(open_judges(roles, load_metrics(metrics), repeats, resumed))
            labelled = [import_labels(run, Path(name)) for name in named if is_labels_file(name)]
            runners = judges.runners(run, modules, up_to_date)
            for shutdown in shutdowns_of(runner.verdicts.record.serving for runner in runners):
                tell(f"Warning: {shutdown}")
            with progress("Judging", len(ids or run.ids())) as advance:
                await judge_all(run, runners, concurrency or DEFAULT_CONCURRENCY, advance, ids)
        return [*(runner.verdicts for runner in runners), *labelled]

    with sole_writer(run.folder):
        return run_async(rule())
