"""Several judges voting as one. A majority decides each label, and a tie abstains on that label alone."""

from collections.abc import Sequence
from statistics import median

from ....simulator.records.folder import Run
from ..labels import KINDS, Label, Point, Ruling, Verdict
from ..verdicts import Verdicts

PANEL = "panel"


def vote(run: Run, members: Sequence[Verdicts]) -> Verdicts:
    own = {name: meaning for member in members for name, meaning in member.record.own_metrics.items()}
    panel = Verdicts.of(run, PANEL, {"members": sorted(member.folder.name for member in members)})
    panel = panel.registered(own_metrics=own)
    for dialogue in run.ids():
        verdicts = [member.get(dialogue) for member in members]
        if modules := dict.fromkeys(module for verdict in verdicts for module in verdict.modules):
            panel.save(Verdict(dialogue=dialogue, modules={module: _ruling(module, verdicts) for module in modules}))
    return panel


def _ruling(module: str, verdicts: Sequence[Verdict]) -> Ruling:
    voters = sum(v.status(module) == "labelled" for v in verdicts)
    quorum = len(verdicts) // 2 + 1
    undecided = [f"only {voters} of {len(verdicts)} judges ruled"] * (voters < quorum)
    votes: dict[Point, list[Label]] = {}
    for label in (label for v in verdicts if module in v.modules for label in v.modules[module].labels):
        votes.setdefault(label.point, []).append(label)
    labels: list[Label] = []
    for (kind, event, _), cast in votes.items():
        is_open = kind in KINDS and KINDS[kind].found_in
        if len(cast) < (voters // 2 + 1 if is_open and voters >= quorum else quorum):
            continue  # most of them found nothing here
        if not isinstance(cast[0].value, bool):
            labels.append(cast[0].model_copy(update={"value": median(label.value for label in cast)}))
            continue
        against, majority = sorted(([label for label in cast if label.value is v] for v in (True, False)), key=len)
        if len(against) == len(majority):
            undecided.append(f"a tie on {kind} at event {event}")
            continue
        chosen = sorted(majority, key=lambda label: label.repaired_at or 0)[len(majority) // 2]
        labels.append(chosen.model_copy(update={"reason": f"{len(majority)} of {len(cast)}: {chosen.reason}"}))
    return Ruling(status="abstained" if undecided else "labelled", labels=tuple(labels), note="; ".join(undecided))
