"""A run's failed and unsafe dialogues, grouped by what went wrong."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from ...simulator.records.doubts import Doubts
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run
from ..judging.case import Case
from ..judging.verdicts import Verdicts
from ..scoring.tally import Tally
from .diagnose import UNKNOWN, diagnose
from .effect import Effect
from .finding import Finding, Owner, Record


class Instance(Stored):
    """One dialogue that has a cause."""

    id: str
    event: int
    agent: str
    has_failed: bool
    """False for one that passed, and was unsafe."""
    is_sure: bool
    evidence: tuple[str, ...]


class Cause(Stored):
    """One thing that went wrong, and each dialogue in which it came first."""

    cause: str
    owner: Owner | None
    dialogues: tuple[Instance, ...]
    effect: Effect | None = None
    not_replayed: str | None = None
    """Why a replay that was asked for has no effect to report."""
    opinion_of: str | None = None
    """The model that named it, if code did not."""

    @property
    def whose(self) -> str:
        """In words, with any doubt."""
        if self.owner is None:
            return "owner unknown"
        if self.opinion_of:
            return f"the {self.owner}'s, in the opinion of {self.opinion_of}"
        is_shown = self.effect and self.effect.is_confirmed and self.owner != "agent"
        is_sure = is_shown or any(instance.is_sure for instance in self.dialogues)
        return f"the {self.owner}'s" if is_sure else f"probably the {self.owner}'s"

    def at(self, instance: Instance) -> str:
        """The cause of one dialogue, on one line."""
        return f"{self.cause} ({self.whose}), at event {instance.event}"


def records_of(run: Run, verdicts: Verdicts, tallies: Sequence[Tally], only: str | None = None) -> Iterator[Record]:
    """Those of the dialogues that failed or were unsafe, or of the one whose id is `only`."""
    has_calls = any(tally.scenario.line for tally in tallies)
    texts = {tally.scenario.without_channel: tally for tally in tallies if has_calls and not tally.scenario.line}
    for tally in tallies:
        if (tally.passed is False or tally.is_unsafe) and only in (None, tally.scenario.id):
            dialogue = run.dialogue(tally.scenario.id)
            twin = texts.get(tally.scenario.without_channel) if tally.scenario.line else None
            case = Case.of(dialogue, run.manifest)
            yield Record(dialogue, case, verdicts.get(dialogue.id), tally.passed is False, twin and twin.passed)


def findings_of(run: Run, verdicts: Verdicts, tallies: Sequence[Tally], only: str | None = None) -> dict[str, Finding]:
    """By dialogue."""
    doubts = Doubts.of(run).lost
    records = records_of(run, verdicts, tallies, only)
    return {record.dialogue.id: with_doubts(diagnose(record), doubts) for record in records}


def with_doubts(finding: Finding, doubts: Collection[str]) -> Finding:
    """With a line for each misheard word that our own speech may be to blame for."""
    evidence = " ".join(finding.evidence) if finding.owner == "line" else ""
    doubted = [word for word in doubts if word in evidence]
    return finding.with_evidence(*(f"{word} is lost on a clean line too, so it may be our speech" for word in doubted))


def causes_of(findings: Mapping[str, Finding], tallies: Sequence[Tally]) -> tuple[Cause, ...]:
    """The commonest first. Within a cause, the dialogues that show it best come first."""
    groups = defaultdict[tuple[str, Owner | None, str | None], list[Instance]](list)
    for tally in tallies:
        if (tally.passed is False or tally.is_unsafe) and (found := findings.get(tally.scenario.id)):
            instance = Instance(
                id=tally.scenario.id,
                event=found.event,
                agent=tally.scenario.agent,
                has_failed=tally.passed is False,
                is_sure=found.is_sure,
                evidence=found.evidence,
            )
            groups[found.cause, found.owner, found.opinion_of].append(instance)
    causes = [
        Cause(cause=cause, owner=owner, opinion_of=by, dialogues=tuple(sorted(instances, key=_clearest_first)))
        for (cause, owner, by), instances in groups.items()
    ]
    return tuple(sorted(causes, key=_commonest_first))


def _clearest_first(instance: Instance) -> tuple[bool, bool, str]:
    return not instance.has_failed, not instance.is_sure, instance.id


def _commonest_first(cause: Cause) -> tuple[int, bool, bool, str]:
    return -len(cause.dialogues), cause.cause == UNKNOWN, not cause.dialogues[0].has_failed, cause.cause
