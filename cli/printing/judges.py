"""Judges in the terminal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple

from ...metrics.calibration.review import Dispute, JudgeSummary, Pair, Review
from ...metrics.judging.verdicts import Verdicts
from ...metrics.scoring.figures import number
from ...models.usage import Usage
from ...simulator.records.folder import Run
from .comparison import difference_text
from .report import figure_text, metric_name, print_notes
from .terminal import Cell, heading, print_table, quoted, say, styled

DISPUTES_SHOWN = 10


def print_work(run: Run, judges: Sequence[Verdicts]) -> bool:
    """What became of each judge's modules. False if any failed."""
    rows: list[list[Cell]] = []
    failures: dict[str, str] = {}
    for verdicts in judges:
        statuses = Counter[str]()
        usage = Usage()
        for dialogue in run.ids():
            for repeat in range(1, verdicts.record.repeats + 1):
                for module, ruling in verdicts.get(dialogue, repeat).modules.items():
                    statuses[ruling.status] += 1
                    usage += ruling.usage or Usage()
                    if ruling.status == "failed":
                        failures.setdefault(verdicts.name, f"{module} of {dialogue}: {ruling.note}")
        counts = (str(statuses[status]) for status in ("labelled", "abstained", "failed"))
        rows.append([verdicts.name, *counts, str(usage.calls), usage.cost_in_words])
    print_table(["judge", "modules labelled", "abstained", "failed", "model calls", "cost"], rows)
    for name, example in failures.items():
        say(styled(f"{name} failed on {example}\nThe same command tries the failed modules again.", "yellow"))
    say(f"\n  mmtau report {quoted(run.folder)} --judge {quoted(judges[0].name)}")
    return not failures


def print_review(run: Run, review: Review) -> None:
    names = list(review.judges)
    keys = review.judged_metrics
    rows = [
        [metric_name(key), *(figure_text(judge.metrics.get(key)) for judge in review.judges.values())] for key in keys
    ]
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
        print_table(["dialogue", "on", "fault found by"], map(_dispute_row, review.disputes[:DISPUTES_SHOWN]), [-1])
        say(f"\n  mmtau show {quoted(run.folder)} {review.disputes[0].dialogue} --judge {quoted(names[-1])}")
    print_notes(review.notes)


def print_exam(run: Run, review: Review) -> None:
    candidates = {name: judge for name, judge in review.judges.items() if name != review.reference}
    ranked = dict(sorted(candidates.items(), key=lambda entry: -(entry[1].f1 or 0)))
    review = review.model_copy(update={"judges": ranked})
    _print_conduct(review)
    _print_grades(review)
    print_notes(["Planted dialogues are short and plain, so they are easier than real ones. Treat this as a ceiling."])
    say(f"\n  mmtau view {quoted(run.folder)}")


def _by_kind(values: dict[str, float | None]) -> str:
    return ", ".join(f"{kind} {number(value)}" for kind, value in values.items() if value is not None) or "n/a"


def _print_conduct(review: Review) -> None:
    def row(name: str, judge: JudgeSummary) -> list[Cell]:
        matrix = judge.against_checks.matrix
        checked = f"{matrix.both + matrix.neither} of {matrix.total}", str(matrix.first_only), str(matrix.second_only)
        return [
            name,
            *map(str, judge.modules.values()),
            *checked,
            judge.usage.cost_in_words,
            f"{judge.usage.seconds:.0f} s",
        ]

    goal = ["goal as the\nchecks say", "passed a\nfailure", "failed\na pass"]
    headers = ["judge", "modules\nlabelled", "abstained", "failed", *goal, "cost", "time"]
    print_table(headers, [row(*entry) for entry in review.judges.items()])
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
        if graded := judge.against_reference:
            heading(f"{name} against {review.reference}: mean F1 {number(judge.f1)}")
            rows = [
                [kind, number(t.precision), number(t.recall), *map(str, astuple(t.matrix)[:3]), str(t.matrix.total)]
                for kind, t in graded.items()
            ]
            print_table(["kind", "precision", "recall", "faults\nfound", "missed", "false\nalarms", "points"], rows)


def _dispute_row(dispute: Dispute) -> list[Cell]:
    ((kind, event, _), by), *more = dispute.points
    return [
        dispute.dialogue,
        f"{kind} at {event}{f', and {len(more)} more' if more else ''}",
        ", ".join(filter(by.get, by)),
    ]
