"""Several judges voting as one. A majority decides each label, and a tie abstains on that label alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from ....simulator.records.folder import Run
from ..labels import KINDS, Label, OpenPoint, Point, Ruling, Verdict, by_event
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
    rulings = [verdict.modules[module] for verdict in verdicts if module in verdict.modules]
    voters = sum(ruling.status == "labelled" or bool(ruling.open) for ruling in rulings)
    quorum = len(verdicts) // 2 + 1
    answers: list[Label | OpenPoint] = []
    unsure = Counter(by_event(answer.point) for ruling in rulings for answer in ruling.open)
    for point, votes in _votes_by_point(rulings).items():
        kind, event, subject = point
        needed = quorum
        if kind in KINDS and KINDS[kind].found_in and voters >= quorum:
            needed = voters // 2 + 1
        if len(votes) + unsure[point] < needed:
            continue  # most of them found nothing here
        if len(votes) >= needed and (labels := _majority(votes)):
            answers += labels
        else:
            answers.append(OpenPoint(kind=kind, event=event, subject=subject, reason="No majority."))
    ruling = Ruling.of(answers)
    if voters < quorum:
        return Ruling(status="abstained", labels=ruling.labels, note=f"only {voters} of {len(verdicts)} judges ruled")
    note = "; ".join(f"a tie on {point.kind} at event {point.event}" for point in ruling.open)
    return ruling.model_copy(update={"note": note})


def _votes_by_point(rulings: Sequence[Ruling]) -> dict[Point, list[list[Label]]]:
    """A vote is one label, or all of one judge's on the claims of one message."""
    votes = defaultdict[Point, list[list[Label]]](list)
    for ruling in rulings:
        own = defaultdict[Point, list[Label]](list)
        for label in ruling.labels:
            own[by_event(label.point)].append(label)
        for point, labels in own.items():
            votes[point].append(labels)
        for answer in ruling.open:
            votes.setdefault(by_event(answer.point), [])
    return votes


def _majority(votes: list[list[Label]]) -> list[Label]:
    """The joint label, with the other claims of the judge that it is taken from. Empty on a tie."""
    worst = [max(vote, key=lambda label: label.is_fault) for vote in votes]
    joint = _joint_label(worst)
    if not joint:
        return []
    is_source = [(label.point, label.value) == (joint.point, joint.value) for label in worst]
    source = votes[is_source.index(True)] if any(is_source) else []
    return [joint, *(label for label in source if label.point != joint.point)]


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
