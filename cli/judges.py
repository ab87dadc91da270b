"""mmtau judges"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from . import options as o
from .judge import judge_with_progress
from .options import Several, flag, switch

if TYPE_CHECKING:
    from ..metrics.calibration.review import Review
    from ..simulator import Run


def judges(
    run: Annotated[Path | None, Argument(metavar="[RUN]", help="A run folder.")] = None,
    judge: Annotated[Several, flag("Only these judges. With --exam, the candidates.", "JUDGE")] = None,
    reference: o.Reference = None,
    sample: Annotated[
        int | None, Option(help="Print a CSV of N random dialogues to label.", metavar="N", min=1)
    ] = None,
    exam: Annotated[
        bool, switch("--exam", "Try judges on planted faults: in RUN, or in 210 built-in dialogues.")
    ] = False,
    limit: Annotated[
        int | None, Option(help="Only the exam's first N dialogues, or N faults of RUN.", metavar="N", min=1)
    ] = None,
    module: Annotated[Several, flag("Only these modules of the exam, as in goal,safety.", "NAME")] = None,
    repeats: o.Repeats = 1,
    seed: Annotated[int, Option(help="Which exam.", metavar="N")] = 0,
    out: Annotated[Path | None, flag("Where the exam is kept, and resumed. Default: runs/exam-SEED.", "RUN")] = None,
    concurrency: o.Concurrency = None,
    json: o.AsJson = False,
) -> None:
    """Show where a run's judges agree, differ, and are right."""
    from ..inputs.errors import InputError, choose
    from ..inputs.forms import split_commas
    from ..metrics.calibration.exam import EXAMINED, TRUTH, set_exam
    from ..metrics.calibration.review import review
    from ..metrics.calibration.sample import draw_sample, sheet
    from ..metrics.reporting.spreadsheet import as_csv
    from ..simulator import Run
    from .printing.judges import print_exam, print_review
    from .printing.terminal import print_json

    if not exam and not run:
        raise InputError("Give a run folder, --exam, or both.")
    if run and exam:
        if module or sample or reference or repeats > 1:
            raise InputError("--module, --repeats, --sample and --reference do not go with RUN --exam.")
        folder = out or Path("runs", f"exam-{run.resolve().name}-{seed}")
        _examine_on_own_dialogues(Run.open(run), folder, seed, judge, limit, concurrency, json)
        return
    if run and (limit or module or out or repeats > 1):
        raise InputError("--limit, --module, --repeats and --out belong to --exam. To judge a run, use `mmtau judge`.")
    if run:
        opened = Run.open(run)
        if sample:
            rows = sheet(opened, draw_sample(opened, sample))
            print(as_csv(rows), end="")
            return
        found = _review_run(opened, split_commas(judge or ()), reference)
    else:
        modules = [choose(name, EXAMINED, "module") for name in split_commas(module or EXAMINED)]
        opened, truth, ids = set_exam(out or Path("runs", f"exam-{seed}"), seed)
        candidates = judge_with_progress(opened, judge, concurrency, (), repeats, ids[:limit], modules)
        by_name = {verdicts.name: verdicts for verdicts in (truth, *candidates)}
        found = review(opened, by_name, TRUTH, ids[:limit])
    if json:
        print_json(found)
    elif exam:
        print_exam(opened, found)
    else:
        print_review(opened, found)


def _examine_on_own_dialogues(
    run: "Run", folder: Path, seed: int, names: Several, limit: int | None, concurrency: int | None, as_json: bool
) -> None:
    from ..metrics.calibration.exam.own_dialogues import grades, set_own_exam
    from .printing.judges import print_own_exam
    from .printing.terminal import print_json

    exam, plants = set_own_exam(run, folder, seed)
    plants = plants[:limit]
    candidates = []
    for module in dict.fromkeys(plant.module for plant in plants):
        ids = [each.id for plant in plants if plant.module == module for each in (plant.faulty, plant.untouched)]
        candidates = judge_with_progress(exam, names, concurrency, ids=ids, modules=[module])
    graded = {verdicts.name: grades(plants, verdicts) for verdicts in candidates}
    if as_json:
        print_json({"exam": str(exam.folder), "judges": graded})
    else:
        print_own_exam(exam, graded)
    if any(by_edit["all"].failed for by_edit in graded.values()):
        raise Exit(o.SOME_UNSCORED)


def _review_run(run: "Run", names: list[str], reference: str | None) -> "Review":
    from ..metrics.calibration.people import judge_or_labels
    from ..metrics.calibration.review import review
    from ..metrics.judging.verdicts import stored_judges

    wanted = [judge_or_labels(run, name).folder for name in names]
    truth = judge_or_labels(run, reference).folder if reference else None
    judges = stored_judges(run)
    if names:
        judges = {name: verdicts for name, verdicts in judges.items() if verdicts.folder in (*wanted, truth)}
    reference_name = next((name for name, verdicts in judges.items() if verdicts.folder == truth), None)
    return review(run, judges, reference_name)
