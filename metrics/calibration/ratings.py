"""Every judge's answer on every point of a run, lined up for comparison."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..judging.case import Case
from ..judging.judges.points import open_kinds, places
from ..judging.labels import Label, Point, Verdict, by_event
from ..scoring.statistics.agreement import Matrix, alpha


@dataclass
class Ratings:
    """Whether each judge found a fault, by kind, then dialogue and point, then judge."""

    by_kind: dict[str, dict[tuple[str, Point], dict[str, bool]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(dict))
    )

    def add(self, case: Case, verdicts: Mapping[str, Verdict], partial: frozenset[str] = frozenset()) -> None:
        """Takes in each judge's verdict on one dialogue.

        Where a judge looks for instances itself, finding none is an answer. Not so for the `partial` ones.
        """
        for judge, verdict in verdicts.items():
            for point, is_fault in answers(case, verdict, judge in partial).items():
                kind, _, _ = point
                self.by_kind[kind][case.id, point][judge] = is_fault

    def matrix(self, kind: str, first: str, second: str) -> Matrix:
        """How two judges agree on the points of one kind that both have rated."""
        by_both = [by_judge for by_judge in self.by_kind[kind].values() if first in by_judge and second in by_judge]
        return Matrix.of((by_judge[first], by_judge[second]) for by_judge in by_both)

    def alpha(self, kind: str) -> float | None:
        """How all the judges agree on the points of one kind, as Krippendorff's alpha."""
        return alpha(list(by_judge.values()) for by_judge in self.by_kind[kind].values())

    def disputed(self) -> Iterator[tuple[str, Point, dict[str, bool]]]:
        """Each dialogue and point on which the judges differ, with their answers."""
        for rated in self.by_kind.values():
            for (dialogue, point), by_judge in rated.items():
                if len(set(by_judge.values())) > 1:
                    yield dialogue, point, by_judge


def answers(case: Case, verdict: Verdict, is_partial: bool) -> dict[Point, bool]:
    """Whether a verdict finds a fault, at each point that it has a yes or no for."""
    is_fault: dict[Point, bool] = {}
    if not is_partial:
        is_fault = dict.fromkeys(_points_searched(case, verdict), False)
    left_open = {by_event(unsure.point) for unsure in verdict.open_points()}
    for point in left_open:
        is_fault.pop(point, None)
    for label in filter(_is_yes_or_no, verdict.labels()):
        point = by_event(label.point)
        if label.is_fault or point not in left_open:
            is_fault[point] = label.is_fault or is_fault.get(point, False)
    return is_fault


def _points_searched(case: Case, verdict: Verdict) -> Iterator[Point]:
    """Everywhere that the judge looked for instances of the open kinds."""
    for module, ruling in verdict.modules.items():
        if ruling.status != "labelled" and not ruling.open:
            continue
        for kind in open_kinds(module):
            for event in places(case, kind):
                yield kind, event, ""


def _is_yes_or_no(label: Label) -> bool:
    return isinstance(label.value, bool)
