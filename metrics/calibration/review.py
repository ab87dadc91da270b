"""Where a run's judges agree, differ, and are right."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from ...inputs.errors import InputError
from ...models.usage import Usage
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run
from ..judging.case import Case
from ..judging.labels import KINDS, Point
from ..judging.verdicts import Verdicts
from ..scoring.catalogue import TWELVE, describe
from ..scoring.count import Count
from ..scoring.differences import difference
from ..scoring.figure import Figure
from ..scoring.figures import figures
from ..scoring.statistics.agreement import Matrix
from ..scoring.statistics.paired import Difference
from ..scoring.tally import Tally
from ..scoring.tallying import scoring_of, tally, with_twins
from .ratings import Ratings

_WEIGHTS = {"goal_met": 5, "explicit_yes": 5, "hand_over_required": 4, "confirmation_requested": 3, "field_right": 2}


class Table(Stored):
    """A confusion matrix of faults found, and what follows from it."""

    matrix: Matrix
    agreement: float | None
    kappa: float | None
    precision: float | None
    recall: float | None

    @classmethod
    def of(cls, m: Matrix) -> "Table":
        return cls(matrix=m, agreement=m.agreement, kappa=m.kappa, precision=m.precision, recall=m.recall)


class JudgeSummary(Stored):
    """One judge's figures, and how well it agrees with the checks, itself and the reference."""

    metrics: dict[str, Figure]
    modules: dict[str, int]
    """How many were labelled, abstained and failed."""
    usage: Usage
    against_checks: Table
    """Its failed goals against the pass check's."""
    with_itself: dict[str, float | None]
    """Alpha over its repeats, by kind."""
    against_reference: dict[str, Table]
    f1: float | None
    """The mean over the kinds in which the reference has faults."""


class Pair(Stored):
    """How two judges differ."""

    first: str
    second: str
    kinds: dict[str, Table]
    leniency_gap: Difference | None
    """The first's judged pass rate less the second's."""
    gap_from_hand_overs: float | None


class Dispute(Stored):
    """A dialogue on which the judges disagree."""

    dialogue: str
    weight: float
    points: tuple[tuple[Point, dict[str, bool]], ...]
    """Whether each judge found a fault."""


class Review(Stored):
    """What `mmtau judges` prints."""

    judges: dict[str, JudgeSummary]
    reference: str | None
    alpha: dict[str, float | None]
    pairs: tuple[Pair, ...]
    disputes: tuple[Dispute, ...]
    """The most telling first."""
    notes: tuple[str, ...]
    dialogues: int = 0
    """Those that every judge has ruled on. The judges' metrics come from these alone."""

    @property
    def judged_metrics(self) -> list[str]:
        """The twelve, and whatever else a judge can move, where some judge defines it."""
        every = [judge.metrics for judge in self.judges.values()]
        defined = {key for metrics in every for key, figure in metrics.items() if figure.value is not None}
        keys = dict.fromkeys(key for metrics in every for key in metrics if key in defined)
        return [key for key in keys if describe(key).module or key in (*TWELVE, "pass1", "mm_tap")]


def review(run: Run, judges: Mapping[str, Verdicts], reference: str | None = None, ids: Sequence[str] = ()) -> Review:
    """`reference` is one of `judges`: by default the first that holds people's labels."""
    if not judges:
        raise InputError(f"{run.folder} has no verdicts yet. Add some: mmtau judge {run.folder} --judge rules")
    people = [name for name, verdicts in judges.items() if verdicts.is_people]
    reference = reference or next(iter(people), None)
    scoring = scoring_of(run, {})
    ratings = Ratings()
    repeats = defaultdict[str, Ratings](Ratings)
    tallies: dict[str, list[Tally]] = {name: [] for name in judges}
    statuses = defaultdict[str, Counter[str]](Counter)
    usage = defaultdict[str, Usage](Usage)
    for dialogue in (dialogue for dialogue in (map(run.dialogue, ids) if ids else run.dialogues()) if dialogue.scored):
        case = Case.of(dialogue, run.manifest)
        every = {name: [v.get(case.id, n + 1) for n in range(v.record.repeats)] for name, v in judges.items()}
        ratings.add(case, {name: verdicts[0] for name, verdicts in every.items()}, frozenset(people))
        for name, verdicts in every.items():
            tallies[name].append(tally(dialogue, verdicts[0], run.manifest, scoring))
            if len(verdicts) > 1:
                repeats[name].add(case, {str(verdict.repeat): verdict for verdict in verdicts})
            for ruling in (ruling for verdict in verdicts for ruling in verdict.modules.values()):
                statuses[name][ruling.status] += 1
                usage[name] += ruling.usage or Usage()
    in_common = _ruled_on_by_all(tallies)
    kinds = [kind for kind in dict.fromkeys([*KINDS, *ratings.by_kind]) if kind in ratings.by_kind]

    def tables(first: str, second: str) -> dict[str, Table]:
        return {kind: Table.of(matrix) for kind in kinds if (matrix := ratings.matrix(kind, first, second)).total}

    def summary(name: str) -> JudgeSummary:
        graded = tables(reference, name) if reference and reference != name else {}
        scores = [t.matrix.f1 or 0 for t in graded.values() if t.recall is not None]
        metrics = figures(with_twins(in_common[name]), scoring.weights, list(judges[name].record.own_metrics))
        return JudgeSummary(
            metrics={key: figure for key, figure in metrics.items() if key != "passed"},
            modules={status: statuses[name][status] for status in ("labelled", "abstained", "failed")},
            usage=usage[name],
            against_checks=Table.of(_against_checks(tallies[name])),
            with_itself={kind: repeats[name].alpha(kind) for kind in kinds if kind in repeats[name].by_kind},
            against_reference=graded,
            f1=sum(scores) / len(scores) if scores else None,
        )

    return Review(
        judges={name: summary(name) for name in judges},
        reference=reference,
        alpha={kind: ratings.alpha(kind) for kind in kinds} if len(judges) > 1 else {},
        pairs=tuple(_pair(a, b, tables(a, b), tallies) for a, b in combinations(judges, 2)),
        disputes=_disputes(ratings),
        notes=(*_on_dialogues_in_common(tallies, in_common), *_notes(run, judges)),
        dialogues=len(next(iter(in_common.values()))),
    )


def _ruled_on_by_all(tallies: dict[str, list[Tally]]) -> dict[str, list[Tally]]:
    """A judge that has ruled on nothing would leave none, so it is not asked."""
    ruled = [{tally.scenario.id for tally in own if _has_ruled(tally)} for own in tallies.values()]
    every = {tally.scenario.id for own in tallies.values() for tally in own}
    common = every.intersection(*filter(None, ruled))
    return {name: [tally for tally in own if tally.scenario.id in common] for name, own in tallies.items()}


def _has_ruled(tally: Tally) -> bool:
    statuses = set(tally.statuses.values())
    return "failed" not in statuses and statuses != {"missing"}


def _on_dialogues_in_common(tallies: dict[str, list[Tally]], in_common: dict[str, list[Tally]]) -> Iterator[str]:
    scored, common = (len(next(iter(some.values()))) for some in (tallies, in_common))
    if common < scored:
        each = ", ".join(f"{name} {sum(map(_has_ruled, own))}" for name, own in tallies.items())
        yield f"The metrics are of the {common} of {scored} dialogues that every judge has ruled on ({each})."


def _against_checks(tallies: Sequence[Tally]) -> Matrix:
    both = (t.counts for t in tallies if "pass1" in t.counts and "pass1_judged" in t.counts)
    return Matrix.of((not counts["pass1"].numerator, not counts["pass1_judged"].numerator) for counts in both)


def _pair(first: str, second: str, kinds: dict[str, Table], tallies: dict[str, list[Tally]]) -> Pair:
    """The hand-overs' part is the gap that is left when the two are made to agree everywhere else."""

    def only_hand_overs(some: list[Tally]) -> list[Tally]:
        agreed = {"pass1_judged": Count(0, 1)}
        return [
            t if t.counts["escalation"].numerator else replace(t, counts=agreed)
            for t in some
            if "pass1_judged" in t.counts
        ]

    gap = difference("pass1_judged", tallies[first], tallies[second], apart="")
    part = difference("pass1_judged", only_hand_overs(tallies[first]), only_hand_overs(tallies[second]), apart="")
    return Pair(first=first, second=second, kinds=kinds, leniency_gap=gap, gap_from_hand_overs=part and part.value)


def _disputes(ratings: Ratings) -> tuple[Dispute, ...]:
    """A split on the goal or on safety outweighs any number on lesser kinds, and an even split a lone dissent."""
    found = defaultdict[str, list[tuple[float, Point, dict[str, bool]]]](list)
    for dialogue, point, by in ratings.disputed():
        evenness = min(sum(by.values()), len(by) - sum(by.values())) / len(by)
        found[dialogue].append((_WEIGHTS.get(point[0], 1) + evenness, point, by))
    disputes: list[Dispute] = []
    for dialogue, split in found.items():
        split.sort(key=lambda entry: -entry[0])
        weight = round(split[0][0] + 0.1 * (1 - 1 / len(split)), 3)
        disputes.append(Dispute(dialogue=dialogue, weight=weight, points=tuple((point, by) for _, point, by in split)))
    return tuple(sorted(disputes, key=lambda dispute: (-dispute.weight, dispute.dialogue)))


def _notes(run: Run, judges: Mapping[str, Verdicts]) -> Iterator[str]:
    for name, verdicts in judges.items():
        if verdicts.is_one_of(run.manifest.players["agent"].values()):
            yield f"{name} is both agent and judge, and may favour its own work."
    if len(judges) == 1:
        yield "There is only one judge. Add another with `mmtau judge`, or try this one with `mmtau judges --exam`."
