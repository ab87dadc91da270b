"""mmtau why"""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from . import options as o
from .options import flag, switch

if TYPE_CHECKING:
    from ..evaluation.replaying import Replay
    from ..metrics.diagnosis.causes import Cause


def why(
    run: o.RunFolder,
    dialogue: Annotated[str | None, Argument(metavar="[ID]", help="Only this dialogue, or a part of its id.")] = None,
    replay: Annotated[
        int | None,
        Option(help="Test each cause with N forks that put it right, and N that do not.", metavar="N", min=1, max=1000),
    ] = None,
    ask: Annotated[str | None, flag("A model to give its opinion where code is unsure.", "MODEL")] = None,
    judge: o.WhichJudge = None,
    max_cost: Annotated[float | None, flag("Stop before replays and opinions cost more.", "DOLLARS")] = None,
    dry_run: Annotated[bool, switch("--dry-run", "Only show what --replay would play and cost.")] = False,
    json: o.AsJson = False,
) -> None:
    """Say why dialogues failed or were unsafe, and whose fault that was. Without --replay or --ask it costs nothing."""
    from ..evaluation.replaying import Replay
    from ..inputs.errors import InputError
    from ..metrics.calibration.people import judge_or_labels
    from ..metrics.diagnosis.causes import causes_of, findings_of, records_of
    from ..metrics.diagnosis.opinions import with_opinions
    from ..metrics.scoring.tallying import tallies_of
    from ..models.roles import read_roles
    from ..simulator import Run
    from .printing.causes import print_causes
    from .printing.terminal import print_json, warn
    from .process import run_async

    if max_cost is not None and not max_cost > 0:
        raise InputError("--max-cost should be more than 0.")
    opened = Run.open(run)
    verdicts = judge_or_labels(opened, judge)
    tallies = tallies_of(opened, verdicts, opened.manifest.scoring)
    only = opened.find(dialogue).id if dialogue else None
    findings = findings_of(opened, verdicts, tallies, only)
    if ask and not dry_run:
        records = list(records_of(opened, verdicts, tallies, only))
        role, *_ = read_roles(ask, "judge")
        findings, spent = run_async(with_opinions(opened, records, findings, role, max_cost, warn))
        max_cost = max_cost and max(max_cost - spent, sys.float_info.min)
    causes = list(causes_of(findings, tallies))
    planned = Replay.plan(opened, causes, findings, replay) if replay else None
    if planned:
        causes = _replayed(planned, max_cost, dry_run)
    if json:
        print_json({"causes": causes})
    else:
        print_causes(opened, causes, [tally for tally in tallies if only in (None, tally.scenario.id)], bool(replay))
    if planned and planned.stopped:
        raise Exit(o.SOME_UNSCORED)


def _replayed(planned: "Replay", max_cost: float | None, dry_run: bool) -> "list[Cause]":
    from .printing.progress import progress, telling_of_limits
    from .printing.terminal import tell, warn
    from .process import run_async

    new, reused, dollars = planned.still_to_play()
    cost = "Their cost is unknown" if dollars is None else f"They cost about ${dollars:.2f}, going by their parents"
    tell(f"Forks: {new} new, {reused} reused. {cost}.")
    if dry_run:
        return [test.cause for test in planned.tests]
    with telling_of_limits(), progress("Forks", new + reused, reused) as advance, redirect_stdout(sys.stderr):
        causes = run_async(planned.play(max_cost, warn, advance))
    if planned.stopped:
        tell(f"Stopped early. {planned.stopped}\nThe forks so far are kept. The same command goes on.")
    return causes
