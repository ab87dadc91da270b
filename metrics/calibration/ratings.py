"""Every judge's answer on every point of a run, lined up for comparison."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..judging.case import Case
from ..judging.judges.points import open_kinds, places
from ..judging.labels import Label, Point, Verdict
from ..scoring.statistics.agreement import Matrix, alpha


@dataclass
class Ratings:
    """Whether each judge found a fault, by kind, then dialogue and point, then judge."""

    by_kind: dict[str, dict[tuple[str, Point], dict[str, bool]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(dict))
    )

    def add(self, case: Case, verdicts: Mapping[str, Verdict], partial: frozenset[str] = frozenset()) -> None:
        """Where a judge looks for instances itself, finding none is an answer. Not so for the `partial` ones."""
        for judge, verdict in verdicts.items():
            for point, is_fault in answers(case, verdict, judge in partial).items():
                self.by_kind[point[0]][case.id, point][judge] = is_fault

    def matrix(self, kind: str, first: str, second: str) -> Matrix:
        rated = self.by_kind[kind].values()
        return Matrix.of((by[first], by[second]) for by in rated if first in by and second in by)

    def alpha(self, kind: str) -> float | None:
        return alpha(list(by.values()) for by in self.by_kind[kind].values())

    def disputed(self) -> Iterator[tuple[str, Point, dict[str, bool]]]:
        for rated in self.by_kind.values():
            yield from ((*item, by) for item, by in rated.items() if len(set(by.values())) > 1)


def answers(case: Case, verdict: Verdict, is_partial: bool) -> dict[Point, bool]:
    labelled = [module for module in verdict.modules if verdict.status(module) == "labelled" and not is_partial]
    silent = {(kind, e, ""): False for module in labelled for kind in open_kinds(module) for e in places(case, kind)}
    return silent | {label.point: label.is_fault for label in verdict.labels() if _is_yes_or_no(label)}


def _is_yes_or_no(label: Label) -> bool:
    return isinstance(label.value, bool)
