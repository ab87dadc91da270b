"""mmtau report"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit

from . import options as o
from .options import flag, switch

if TYPE_CHECKING:
    from ..metrics import Report
    from ..simulator import Run


def report(
    run: o.RunFolder,
    judge: o.WhichJudge = None,
    by: o.By = None,
    paper: Annotated[bool, switch("--paper", "Print the paper's tables, by persona, injection and channel.")] = False,
    reference: o.Reference = None,
    metric: o.Metrics = None,
    weights: o.Weights = None,
    pass_by: o.PassBy = None,
    escalation: o.Escalation = None,
    ready_pass1: o.ReadyPass1 = None,
    ready_mrs: o.ReadyMrs = None,
    require: o.Require = None,
    must_pass: o.MustPass = None,
    against: o.Against = None,
    margin: o.Margin = None,
    response_window: o.ResponseWindow = None,
    junit: o.Junit = None,
    markdown: o.Markdown = None,
    json: o.AsJson = False,
    html: Annotated[Path | None, flag("Write one file with the plots and some calls.", "FILE")] = None,
    call: Annotated[o.Several, flag("The dialogues that --html includes. Default: the worst few.", "ID")] = None,
    csv: Annotated[bool, switch("--csv", "Print CSV: a row for each group and metric.")] = False,
    whole: o.All = False,
) -> None:
    """Print a run's scores. It asks no model, so it costs nothing."""

    from ..inputs.errors import InputError
    from ..inputs.forms import split_commas
    from ..metrics.calibration.people import judge_or_labels
    from ..metrics.gates.saved_run import judged_alike
    from ..metrics.judge_run import add_metrics
    from ..metrics.reporting.gating import Gating, gated
    from ..metrics.reporting.report import explained, summarise
    from ..metrics.scoring.tallying import scoring_of, tallies_of
    from ..simulator import Run
    from .printing.paper import print_paper_tables
    from .printing.terminal import tell
    from .process import run_async

    if json + csv + paper > 1:
        raise InputError("--json, --csv and --paper each choose the format. Keep one.")
    if call and not html:
        raise InputError("--call chooses the dialogues of --html. Give --html too.")
    opened = Run.open(run)
    verdicts = judge_or_labels(opened, judge)
    if metric:
        verdicts = run_async(add_metrics(opened, verdicts, metric))
    thresholds = o.given(ready_pass1=ready_pass1, ready_mrs=ready_mrs, require=require, must_pass=must_pass)
    thresholds |= o.given(margin=margin, response_window=response_window)
    scoring = scoring_of(opened, o.given(weights=weights, pass_by=pass_by, escalation=escalation) | thresholds)
    tallies = tallies_of(opened, verdicts, scoring)
    truth = judge_or_labels(opened, reference) if reference else None
    grouped_by = partial(summarise, opened, verdicts, tallies, scoring, reference=truth)
    if html:
        from ..viewer.export import report_as_html

        page = report_as_html(opened, verdicts, tallies, grouped_by(()), split_commas(call or ()))
        html.write_bytes(page.encode())
        tell(f"Wrote {html}")
    if paper:
        print_paper_tables(grouped_by)
        print()
    saved = run_async(judged_alike(Run.open(against), opened, verdicts)) if against else None
    gating = Gating(saved, junit, markdown)
    final = gated(explained(grouped_by(by or ()), opened, verdicts, tallies), opened, tallies, gating)
    present(opened, final, as_json=json, as_csv=csv, whole=whole)


def present(
    run: "Run",
    report: "Report",
    as_json: bool = False,
    as_csv: bool = False,
    batch: dict[str, int] | None = None,
    whole: bool = False,
) -> None:
    """Print the report, and exit with the status that it calls for."""
    from ..metrics.reporting.spreadsheet import report_as_csv
    from .printing.brief import print_brief
    from .printing.report import print_report
    from .printing.terminal import print_json, tell

    if as_json:
        print_json(report.model_dump(mode="json") | ({"batch": batch} if batch else {}))
    elif as_csv:
        print(report_as_csv(report), end="")
    elif whole:
        print_report(run, report, batch)
    else:
        print_brief(run, report, batch)
    if failed := [met for met in report.requirements if not met.holds]:
        for met in failed:
            tell(f"Requirement failed for {met.agent}: {met.requirement} ({met.detail})")
        raise Exit(o.REQUIREMENT_FAILED)
    if report.dialogues.unscored:
        raise Exit(o.SOME_UNSCORED)
