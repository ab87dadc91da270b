"""People's labels. `labels/` only ever grows, and each labeller also stands among the judges."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...inputs.errors import InputError, choose
from ...inputs.forms import describe_problems
from ...inputs.tables import TABLE_SUFFIXES, read_rows
from ...simulator.records.dialogue import digest, messages, slug
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run, read_stored, write_stored
from ..judging.case import Case, subject_of
from ..judging.judges.points import points, problem_with
from ..judging.labels import KINDS, Label, Point, Ruling, Verdict
from ..judging.verdicts import Verdicts, find_judge, stored_judges
from .sample import SAMPLED_MODULES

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
    time = datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
    verdicts = Verdicts.of(run, labeller, {"labels": labeller})
    given = {dialogue: tuple(labels[dialogue]) for dialogue in labels}
    read = {dialogue: _dialogue_digest(run, dialogue) for dialogue in given}
    history = [earlier for earlier in submissions(run) if earlier.labeller == labeller]
    if history:
        last = history[-1]
        if last.labels == given and last.read == read:
            return _as_judge(run, verdicts, history)
        if last.file != file:
            advice = "Rename this file" if file else "Label under another name"
            raise InputError(
                f"{run.folder} already has labels by {labeller!r} from another place ({last.source}), "
                f"which these would replace. {advice}."
            )
    submission = Submission(labeller=labeller, source=source, time=time, file=file, labels=given, read=read)
    write_stored(run.folder / "labels" / f"{time}-{slug(labeller, 30)}-{digest(source, 4)}.json", submission)
    return _as_judge(run, verdicts, [*history, submission])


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
        case = Case.of(run.dialogue(dialogue), run.manifest)
        verdict = Verdict(dialogue=dialogue, modules=_by_module(case, labels))
        if verdict != verdicts.get(dialogue):
            verdicts.save(verdict)
    return verdicts


def _current_labels(run: Run, history: list[Submission]) -> dict[str, dict[Point, Label]]:
    """The latest label on each point counts, unless its dialogue has since been played again."""
    current: dict[str, dict[Point, Label]] = {}
    for submission in history:
        if submission.file:
            current = {dialogue: {} for dialogue in current}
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
