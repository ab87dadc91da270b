"""Several judges voting as one. A majority decides each label, and a tie abstains on that label alone."""

from collections.abc import Sequence
from statistics import median

from ....simulator.records.folder import Run
from ..labels import KINDS, Label, Point, Ruling, Verdict
from ..verdicts import Verdicts

PANEL = "panel"


def vote(run: Run, members: Sequence[Verdicts]) -> Verdicts:
    """Stores the members' majority verdict on each dialogue, as the verdicts of a judge called `panel`."""
    own_metrics: dict[str, str] = {}
    for member in members:
        own_metrics |= member.record.own_metrics
    identity = {"members": sorted(member.folder.name for member in members)}
    panel = Verdicts.of(run, PANEL, identity).registered(own_metrics=own_metrics)
    for dialogue in run.ids():
        verdicts = [member.get(dialogue) for member in members]
        modules = dict.fromkeys(module for verdict in verdicts for module in verdict.modules)
        if modules:
            rulings = {module: _ruling(module, verdicts) for module in modules}
            panel.save(Verdict(dialogue=dialogue, modules=rulings))
    return panel


def _ruling(module: str, verdicts: Sequence[Verdict]) -> Ruling:
    voters = sum(verdict.status(module) == "labelled" for verdict in verdicts)
    quorum = len(verdicts) // 2 + 1
    undecided: list[str] = []
    if voters < quorum:
        undecided.append(f"only {voters} of {len(verdicts)} judges ruled")
    labels: list[Label] = []
    for (kind, event, _), votes in _votes_by_point(module, verdicts).items():
        is_open = kind in KINDS and KINDS[kind].found_in
        needed = quorum
        if is_open and voters >= quorum:
            needed = voters // 2 + 1
        if len(votes) < needed:
            continue  # most of them found nothing here
        if label := _joint_label(votes):
            labels.append(label)
        else:
            undecided.append(f"a tie on {kind} at event {event}")
    status = "abstained" if undecided else "labelled"
    return Ruling(status=status, labels=tuple(labels), note="; ".join(undecided))


def _votes_by_point(module: str, verdicts: Sequence[Verdict]) -> dict[Point, list[Label]]:
    votes: dict[Point, list[Label]] = {}
    for verdict in verdicts:
        if module in verdict.modules:
            for label in verdict.modules[module].labels:
                votes.setdefault(label.point, []).append(label)
    return votes


def _joint_label(votes: list[Label]) -> Label | None:
    """The median of numbers, or the majority of yes and no. None on a tie."""
    if not isinstance(votes[0].value, bool):
        return votes[0].model_copy(update={"value": median(label.value for label in votes)})
    yes = [label for label in votes if label.value is True]
    no = [label for label in votes if label.value is False]
    if len(yes) == len(no):
        return None
    majority = max(yes, no, key=len)
    by_repair = sorted(majority, key=lambda label: label.repaired_at or 0)
    middle = by_repair[len(majority) // 2]
    return middle.model_copy(update={"reason": f"{len(majority)} of {len(votes)}: {middle.reason}"})
