"""Judges in the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple

from ...inputs.crashes import kind_of_crash
from ...metrics.calibration.exam.own_dialogues import Grade
from ...metrics.calibration.review import Dispute, JudgeSummary, Pair, Review
from ...metrics.judging.labels import Ruling
from ...metrics.judging.verdicts import Verdicts
from ...metrics.scoring.figure import number
from ...models.usage import Usage
from ...simulator.records.folder import Run
from .comparison import difference_text
from .figures import figure_text
from .report import metric_name, print_notes
from .terminal import Cell, heading, print_table, quoted, say, styled

DISPUTES_SHOWN = 10


def print_work(run: Run, judges: Sequence[Verdicts]) -> bool:
    """Prints how many modules each judge labelled, and at what cost. Returns False if any failed."""
    rows: list[list[Cell]] = []
    failures: dict[str, str] = {}
    crashes: dict[tuple[str, str], str] = {}
    for verdicts in judges:
        statuses = Counter[str]()
        usage = Usage()
        for dialogue, module, ruling in _rulings(run, verdicts):
            statuses[ruling.status] += 1
            usage += ruling.usage or Usage()
            if ruling.status == "failed":
                failures.setdefault(verdicts.name, f"{module} of {dialogue}: {ruling.note}")
            if ruling.traceback:
                crashes.setdefault(kind_of_crash(ruling.traceback), ruling.traceback)
        counts = (str(statuses[status]) for status in ("labelled", "abstained", "failed"))
        rows.append([verdicts.name, *counts, str(usage.calls), usage.cost_in_words])
    print_table(["judge", "modules labelled", "abstained", "failed", "model calls", "cost"], rows)
    for name, example in failures.items():
        say(styled(f"{name} failed on {example}\nThe same command tries the failed modules again.", "yellow"))
    for traceback in crashes.values():
        say("\n", traceback.rstrip())
    say(f"\n  mmtau report {quoted(run.folder)} --judge {quoted(judges[0].name)}")
    return not failures


def print_review(run: Run, review: Review) -> None:
    """Prints a run's metrics by each of its judges, how far the judges agree, and where they differ."""
    names = list(review.judges)
    rows: list[list[Cell]] = []
    for key in review.judged_metrics:
        cells = [figure_text(judge.metrics.get(key)) for judge in review.judges.values()]
        rows.append([metric_name(key), *cells])
    print_table(["metric", *names], rows)
    say()
    _print_conduct(review)
    for pair in review.pairs:
        _print_pair(pair)
    if len(names) > 2:
        heading("All judges: Krippendorff's alpha")
        say(_by_kind(review.alpha))
    _print_grades(review)
    if review.disputes:
        heading(f"Where they differ: {len(review.disputes)} dialogues, the most telling first")
        rows = [_dispute_row(dispute) for dispute in review.disputes[:DISPUTES_SHOWN]]
        print_table(["dialogue", "on", "fault found by"], rows, wrapping=[-1])
        say(f"\n  mmtau show {quoted(run.folder)} {review.disputes[0].dialogue} --judge {quoted(names[-1])}")
    print_notes(review.notes)


def print_exam(run: Run, review: Review) -> None:
    """Prints how each judge did in the exam, the best first."""
    candidates = {name: judge for name, judge in review.judges.items() if name != review.reference}
    ranked = dict(sorted(candidates.items(), key=lambda entry: -(entry[1].f1 or 0)))
    review = review.model_copy(update={"judges": ranked})
    _print_conduct(review)
    _print_grades(review)
    caveat = "Planted dialogues are short and plain, so they are easier than real ones."
    print_notes([f"{caveat} `mmtau judges RUN --exam` uses your agent's own."])
    say(f"\n  mmtau view {quoted(run.folder)}")


def print_own_exam(exam: Run, graded: dict[str, dict[str, Grade]]) -> None:
    """Prints how many of the faults that were planted in a run's own dialogues each judge found."""
    for name, by_edit in graded.items():
        heading(name)
        rows: list[list[Cell]] = []
        for edit, grade in by_edit.items():
            found = f"{grade.found} ({grade.found / grade.planted:.0%})"
            counts = (grade.open, grade.missed, grade.failed, grade.alarms_on_untouched)
            rows.append([edit, str(grade.planted), found, *map(str, counts)])
        print_table(["fault", "planted", "found", "left open", "missed", "no answer", "alarms with\nno edit"], rows)
        if missed := by_edit["all"].missed_in:
            say(f"\nOne that it missed:\n  mmtau show {quoted(exam.folder)} {missed[0]} --judge {quoted(name)}")
    print_notes(["Each fault has an untouched copy. An alarm there is false, unless your agent was really at fault."])


def _rulings(run: Run, verdicts: Verdicts) -> Iterator[tuple[str, str, Ruling]]:
    """Every ruling of one judge, with its dialogue and module."""
    for dialogue in run.ids():
        for repeat in range(1, verdicts.record.repeats + 1):
            for module, ruling in verdicts.get(dialogue, repeat).modules.items():
                yield dialogue, module, ruling


def _by_kind(values: dict[str, float | None]) -> str:
    defined = [f"{kind} {number(value)}" for kind, value in values.items() if value is not None]
    return ", ".join(defined) or "n/a"


def _print_conduct(review: Review) -> None:
    def row(name: str, judge: JudgeSummary) -> list[Cell]:
        matrix = judge.against_checks.matrix
        return [
            name,
            *map(str, judge.modules.values()),
            f"{matrix.both + matrix.neither} of {matrix.total}",
            str(matrix.first_only),
            str(matrix.second_only),
            judge.usage.cost_in_words,
            f"{judge.usage.seconds:.0f} s",
        ]

    goal = ["goal as the\nchecks say", "passed a\nfailure", "failed\na pass"]
    headers = ["judge", "modules\nlabelled", "abstained", "failed", *goal, "cost", "time"]
    print_table(headers, [row(name, judge) for name, judge in review.judges.items()])
    for name, judge in review.judges.items():
        if judge.with_itself:
            say(f"{name} against its own repeats, alpha: {_by_kind(judge.with_itself)}")


def _print_pair(pair: Pair) -> None:
    heading(f"{pair.first} and {pair.second}")
    if pair.leniency_gap:
        part = f", of which {pair.gap_from_hand_overs or 0:+.2f} comes from hand-overs\n"
        say(f"Leniency gap ({pair.first} less {pair.second}): ", difference_text(pair.leniency_gap), part)
    rows = [[kind, number(table.kappa), *map(str, astuple(table.matrix))] for kind, table in pair.kinds.items()]
    print_table(["kind", "kappa", "fault by\nboth", f"only\n{pair.first}", f"only\n{pair.second}", "neither"], rows)


def _print_grades(review: Review) -> None:
    for name, judge in review.judges.items():
        if not judge.against_reference:
            continue
        heading(f"{name} against {review.reference}: mean F1 {number(judge.f1)}")
        rows: list[list[Cell]] = []
        for kind, table in judge.against_reference.items():
            matrix = table.matrix
            counts = (matrix.both, matrix.first_only, matrix.second_only, matrix.total)
            rows.append([kind, number(table.precision), number(table.recall), *map(str, counts)])
        print_table(["kind", "precision", "recall", "faults\nfound", "missed", "false\nalarms", "points"], rows)


def _dispute_row(dispute: Dispute) -> list[Cell]:
    first, *more = dispute.points
    (kind, event, _), found_fault = first
    where = f"{kind} at {event}"
    if more:
        where += f", and {len(more)} more"
    finders = [judge for judge, is_fault in found_fault.items() if is_fault]
    return [dispute.dialogue, where, ", ".join(finders)]
