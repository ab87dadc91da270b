"""People's labels. `labels/` only ever grows, and each labeller also stands among the judges."""

import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...inputs.errors import InputError, choose
from ...inputs.forms import describe_problems, optional
from ...inputs.tables import TABLE_SUFFIXES, read_rows
from ...simulator.records.dialogue import digest, messages, slug
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run, read_stored, write_stored
from ..judging.case import Case, subject_of
from ..judging.judges.points import points, problem_with
from ..judging.labels import KINDS, Label, Point, Ruling, Verdict
from ..judging.verdicts import Verdicts, find_judge, stored_judges
from .sample import SAMPLED_MODULES

BLIND = "viewer, random sample, blind"
IN_SIGHT = "viewer, with the judges' answers in sight"
_YES = ("yes", "y", "true", "1", "1.0")
_NO = ("no", "n", "false", "0", "0.0")


class Submission(Stored):
    """The labels that one person handed in at one time."""

    labeller: str
    source: str
    """A file's name, or the page of the viewer."""
    time: str
    file: str
    """The digest of a file's path. A file replaces its labeller's labels; the viewer adds."""
    labels: dict[str, tuple[Label, ...]]
    read: dict[str, str]
    """The digest of each dialogue as it was when it was labelled."""
    withdrawn: tuple[str, ...] = optional(())
    """The dialogues whose earlier labels no longer count."""
    renamed_from: str | None = optional()
    """The labeller's earlier name, whose labels stay theirs."""


def is_labels_file(name: str) -> bool:
    """Whether what a user gave as a judge is a file of labels."""
    return Path(name).suffix.lower() in TABLE_SUFFIXES


def judge_or_labels(run: Run, name: str | None) -> Verdicts:
    """The verdicts that a name stands for: a stored judge's, or those in a file of labels, which is imported."""
    if name and is_labels_file(name):
        return import_labels(run, Path(name))
    return find_judge(run, name)


def import_labels(run: Run, path: Path) -> Verdicts:
    """Adds a file of labels to a run, under the file's name.

    The whole file is checked before any of it is kept. Rows with no value are skipped.
    """
    own_metrics = {name for verdicts in stored_judges(run).values() for name in verdicts.record.own_metrics}
    cases: dict[str, Case] = {}
    found = defaultdict[str, dict[Point, Label]](dict)
    for place, row in read_rows(path, ("dialogue", "kind", "value")):
        if "value" not in row:
            continue
        try:
            written = str(row.get("dialogue", ""))
            if not written:
                raise InputError("names no dialogue.")
            if written not in cases:
                cases[written] = Case.of(run.find(written), run.manifest)
            case = cases[written]
            label = read_label(case, row, own_metrics)
            first = found[case.id].setdefault(label.point, label)
            if first.value != label.value:
                raise InputError("contradicts an earlier row. Keep one.")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not found:
        raise InputError(f"{path}: holds no labels. Fill in its `value` column with yes or no.")
    labels = {dialogue: list(by_point.values()) for dialogue, by_point in found.items()}
    return submit(run, path.stem, path.name, labels, file=digest(path.resolve()))


def read_label(case: Case, row: dict[str, Any], own: set[str]) -> Label:
    """The label in one row of a file. `own` names the user's own metrics, which are kinds of label too.

    The event and subject may be left out where the dialogue has only one point of that kind.
    """
    written_kind = str(row.get("kind", "")).replace(" ", "_")
    kind = choose(written_kind, [*KINDS, *sorted(own)], "kind of label")
    label = _label_as_written(kind, row)
    due = _points_of_kind(case, kind)
    fitting = [
        (event, subject)
        for _, event, subject in due
        if label.event in (0, event) and label.subject.casefold() in ("", subject.casefold())
    ]
    is_open = kind in KINDS and KINDS[kind].found_in
    if len(fitting) == 1:
        event, subject = fitting[0]
        label = label.model_copy(update={"event": event, "subject": subject})
    elif not fitting and _is_no_longer_asked(case, label):
        return label
    elif fitting or not is_open or not label.event:
        listed = "; ".join(f"event {event} {subject}".strip() for _, event, subject in due)
        raise InputError(f"say which {kind} is meant, by its event and subject. This dialogue has: {listed or 'none'}.")
    if problem := problem_with(case, label, bool(fitting), [kind]):
        raise InputError(f"{kind} {problem}.")
    return label


def _points_of_kind(case: Case, kind: str) -> list[Point]:
    if kind not in KINDS:
        return [(kind, len(case.events), "")]
    return [point for point in points(case, KINDS[kind].module) if point[0] == kind]


def _is_no_longer_asked(case: Case, label: Label) -> bool:
    """An earlier mmtau also asked about critical fields that nobody said or needed."""
    if label.kind != "field_right" or not 1 <= label.event <= len(case.events):
        return False
    return label.subject in (subject_of(field) for field in case.task.critical_fields)


def _label_as_written(kind: str, row: dict[str, Any]) -> Label:
    """Its event is 0 if the row gives none."""
    given = {"kind": kind, "event": row.get("event", 0), "value": _read_value(kind, row["value"])}
    for key in ("subject", "reason", "repaired_at"):
        if key in row:
            given[key] = str(row[key]).removeprefix("'")
    try:
        return Label.model_validate(given)
    except ValidationError as error:
        raise InputError(describe_problems(error)) from None


def _read_value(kind: str, value: object) -> bool | float:
    written = str(value).strip().lower()
    if kind == "fewest_turns":
        try:
            return float(written.replace(",", "."))
        except ValueError as error:
            raise InputError(f"{error}.") from None
    if written in _YES:
        return True
    if written in _NO:
        return False
    raise InputError(f"the value {value!r} is neither yes nor no.")


def submit(run: Run, labeller: str, source: str, labels: Mapping[str, Sequence[Label]], file: str = "") -> Verdicts:
    """Keeps a person's labels, given by dialogue, and returns all of that person's labels as a judge's verdicts."""
    verdicts = Verdicts.of(run, labeller, {"labels": labeller})
    given = {dialogue: tuple(labels[dialogue]) for dialogue in labels}
    read = {dialogue: _dialogue_digest(run, dialogue) for dialogue in given}
    history = history_of(run, labeller)
    if history:
        last = history[-1]
        if (last.labels, last.read, last.source) == (given, read, source):
            return _as_judge(run, verdicts, history)
        if last.file != file:
            advice = "Rename this file" if file else "Label under another name"
            raise InputError(
                f"{run.folder} already has labels by {labeller!r} from another place ({last.source}), "
                f"which these would replace. {advice}."
            )
    submission = Submission(labeller=labeller, source=source, time=_now(), file=file, labels=given, read=read)
    _keep(run, submission)
    return _as_judge(run, verdicts, [*history, submission])


def withdraw(run: Run, labeller: str, dialogue: str) -> None:
    """A person's labels on one dialogue count no more."""
    verdicts = Verdicts.of(run, labeller, {"labels": labeller})
    _keep(
        run,
        Submission(labeller=labeller, source=BLIND, time=_now(), file="", labels={}, read={}, withdrawn=(dialogue,)),
    )
    _as_judge(run, verdicts, history_of(run, labeller))


def rename(run: Run, old: str, new: str) -> None:
    """A person's labels go with them to a name that nobody has."""
    history = history_of(run, old)
    if old == new or not history:
        return
    if history_of(run, new):
        raise InputError(f"{new!r} has labelled this run already. Choose another name.")
    # Only a copy of what labels/ holds.
    retired = Verdicts.of(run, old, {"labels": old}).folder
    if old.casefold() != new.casefold():
        Verdicts.of(run, new, {"labels": new})  # refuses a judge's name
    _keep(run, Submission(labeller=new, source=BLIND, time=_now(), file="", labels={}, read={}, renamed_from=old))
    shutil.rmtree(retired, ignore_errors=True)
    _as_judge(run, Verdicts.of(run, new, {"labels": new}), history_of(run, new))


def history_of(run: Run, labeller: str) -> list[Submission]:
    """All that one person has handed in, also under earlier names."""
    by_name = defaultdict[str, list[Submission]](list)
    for submission in submissions(run):
        if submission.renamed_from:
            by_name[submission.labeller] = by_name.pop(submission.renamed_from, list[Submission]())
        by_name[submission.labeller].append(submission)
    return by_name[labeller]


def blind_labels(run: Run, labeller: str) -> dict[str, dict[Point, Label]]:
    """By dialogue, those that were not given with a judge's answers in sight."""
    return _current_labels(run, [each for each in history_of(run, labeller) if each.source != IN_SIGHT])


def fit_to_correct(run: Run, reference: Verdicts, dialogues: Sequence[str]) -> dict[str, Verdict]:
    """The verdicts that may correct a judge. An answer that was given beside the judge's own leans towards it."""
    if not reference.is_people or not history_of(run, reference.name):
        return {dialogue: reference.get(dialogue) for dialogue in dialogues}
    labels = blind_labels(run, reference.name)
    return {dialogue: _verdict(run, dialogue, labels.get(dialogue, {})) for dialogue in dialogues}


def _now() -> str:
    return datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")


def _keep(run: Run, submission: Submission) -> None:
    name = f"{submission.time}-{slug(submission.labeller, 30)}-{digest(submission.source, 4)}.json"
    write_stored(run.folder / "labels" / name, submission)


def _verdict(run: Run, dialogue: str, labels: dict[Point, Label]) -> Verdict:
    return Verdict(dialogue=dialogue, modules=_by_module(Case.of(run.dialogue(dialogue), run.manifest), labels))


def submissions(run: Run) -> list[Submission]:
    """Everything that people have handed in for a run, oldest first."""
    return [read_stored(Submission, path) for path in sorted((run.folder / "labels").glob("[0-9]*.json"))]


def _dialogue_digest(run: Run, dialogue: str) -> str:
    return digest([(message.side, message.received) for message in messages(run.dialogue(dialogue).events)])


def _as_judge(run: Run, verdicts: Verdicts, history: list[Submission]) -> Verdicts:
    current = _current_labels(run, history)
    kinds = [kind for labels in current.values() for kind, _, _ in labels]
    own_metrics = {kind: kind for kind in kinds if kind not in KINDS}
    verdicts = verdicts.registered(own_metrics=own_metrics)
    for dialogue, labels in current.items():
        verdict = _verdict(run, dialogue, labels)
        if verdict != verdicts.get(dialogue):
            verdicts.save(verdict)
    return verdicts


def _current_labels(run: Run, history: list[Submission]) -> dict[str, dict[Point, Label]]:
    """The latest label on each point counts, unless its dialogue has since been played again."""
    current: dict[str, dict[Point, Label]] = {}
    for submission in history:
        if submission.file:
            current = {dialogue: {} for dialogue in current}
        current |= {dialogue: {} for dialogue in submission.withdrawn if dialogue in current}
        for dialogue, labels in submission.labels.items():
            if run.has(dialogue) and submission.read[dialogue] == _dialogue_digest(run, dialogue):
                current.setdefault(dialogue, {}).update({label.point: label for label in labels})
    return current


def _by_module(case: Case, labels: dict[Point, Label]) -> dict[str, Ruling]:
    """A module is labelled only when all its points are, which is so at once where it has none."""
    if not labels:
        return {}
    grouped = {module: list[Label]() for module in SAMPLED_MODULES if not points(case, module)}
    for label in labels.values():
        module = KINDS[label.kind].module if label.kind in KINDS else label.kind
        grouped.setdefault(module, []).append(label)
    rulings: dict[str, Ruling] = {}
    for module, given in grouped.items():
        required = [point for point in points(case, module) if point[0] != "fewest_turns"]
        if all(point in labels for point in required):
            rulings[module] = Ruling(status="labelled", labels=tuple(given))
        else:
            rulings[module] = Ruling(status="abstained", labels=tuple(given), note="some points have no label")
    return rulings
