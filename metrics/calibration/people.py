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
from ..judging.case import Case
from ..judging.judges.points import points, problem_with
from ..judging.labels import KINDS, Label, Point, Ruling, Verdict
from ..judging.verdicts import Verdicts, find_judge, stored_judges
from .sample import SAMPLED_MODULES

_YES = ("yes", "y", "true", "1", "1.0")
_NO = ("no", "n", "false", "0", "0.0")
_ANSWERS: dict[str, bool] = {word: word in _YES for word in (*_YES, *_NO)}


class Submission(Stored):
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
    return Path(name).suffix.lower() in TABLE_SUFFIXES


def judge_or_labels(run: Run, name: str | None) -> Verdicts:
    return import_labels(run, Path(name)) if name and is_labels_file(name) else find_judge(run, name)


def import_labels(run: Run, path: Path) -> Verdicts:
    """The whole file is checked before any of it is kept. Rows with no value are skipped."""
    own = {name for verdicts in stored_judges(run).values() for name in verdicts.record.own_metrics}
    cases: dict[str, Case] = {}
    found = defaultdict[str, dict[Point, Label]](dict)
    for place, row in read_rows(path, ("dialogue", "kind", "value")):
        if "value" not in row:
            continue
        try:
            if not (written := str(row.get("dialogue", ""))):
                raise InputError("names no dialogue.")
            case = cases[written] = cases.get(written) or Case.of(run.find(written), run.manifest)
            label = read_label(case, row, own)
            if found[case.id].setdefault(label.point, label).value != label.value:
                raise InputError("contradicts an earlier row. Keep one.")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not found:
        raise InputError(f"{path}: holds no labels. Fill in its `value` column with yes or no.")
    file = digest(path.resolve())
    return submit(run, path.stem, path.name, {key: list(labels.values()) for key, labels in found.items()}, file)


def read_label(case: Case, row: dict[str, Any], own: set[str]) -> Label:
    """The event and subject may be left out where the dialogue has only one point of that kind."""
    kind = choose(str(row.get("kind", "")).replace(" ", "_"), [*KINDS, *sorted(own)], "kind of label")
    due = points(case, KINDS[kind].module) if kind in KINDS else [(kind, len(case.events), "")]
    written = str(row["value"]).strip().lower()
    value = written.replace(",", ".") if kind == "fewest_turns" else _ANSWERS.get(written)
    if value is None:
        raise InputError(f"the value {row['value']!r} is neither yes nor no.")
    try:
        optional = {key: str(row[key]).removeprefix("'") for key in ("subject", "reason", "repaired_at") if key in row}
        given = {
            "kind": kind,
            "event": row.get("event", 0),
            "value": value if isinstance(value, bool) else float(value),
        }
        label = Label.model_validate(given | optional)
    except (ValidationError, ValueError) as error:
        raise InputError(describe_problems(error) if isinstance(error, ValidationError) else f"{error}.") from None
    fitting = [
        (event, subject)
        for other, event, subject in due
        if other == kind and label.event in (0, event) and label.subject.casefold() in ("", subject.casefold())
    ]
    is_open = kind in KINDS and KINDS[kind].found_in
    if len(fitting) == 1:
        label = label.model_copy(update={"event": fitting[0][0], "subject": fitting[0][1]})
    elif fitting or not is_open or not label.event:
        listed = "; ".join(f"event {event} {subject}".strip() for other, event, subject in due if other == kind)
        raise InputError(f"say which {kind} is meant, by its event and subject. This dialogue has: {listed or 'none'}.")
    if problem := problem_with(case, label, bool(fitting), [kind]):
        raise InputError(f"{kind} {problem}.")
    return label


def submit(run: Run, labeller: str, source: str, labels: Mapping[str, Sequence[Label]], file: str = "") -> Verdicts:
    time = datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
    verdicts = Verdicts.of(run, labeller, {"labels": labeller})
    given = {key: tuple(labels[key]) for key in labels}
    read = {key: _as_read(run, key) for key in given}
    history = [earlier for earlier in submissions(run) if earlier.labeller == labeller]
    if not history or (history[-1].labels, history[-1].read) != (given, read):
        if history and history[-1].file != file:
            raise InputError(
                f"{run.folder} already has labels by {labeller!r} from another place ({history[-1].source}), "
                f"which these would replace. {'Rename this file' if file else 'Label under another name'}."
            )
        history.append(Submission(labeller=labeller, source=source, time=time, file=file, labels=given, read=read))
        write_stored(run.folder / "labels" / f"{time}-{slug(labeller, 30)}-{digest(source, 4)}.json", history[-1])
    return _as_judge(run, verdicts, history)


def submissions(run: Run) -> list[Submission]:
    return [read_stored(Submission, path) for path in sorted((run.folder / "labels").glob("[0-9]*.json"))]


def _as_read(run: Run, dialogue: str) -> str:
    return digest([(message.side, message.received) for message in messages(run.dialogue(dialogue).events)])


def _as_judge(run: Run, verdicts: Verdicts, history: list[Submission]) -> Verdicts:
    """The latest label on each point counts, unless its dialogue has since been played again."""
    current: dict[str, dict[Point, Label]] = {}
    for submission in history:
        current = {dialogue: {} for dialogue in current} if submission.file else current
        for dialogue, labels in submission.labels.items():
            if run.has(dialogue) and submission.read[dialogue] == _as_read(run, dialogue):
                current.setdefault(dialogue, {}).update({label.point: label for label in labels})
    own = {kind: kind for labels in current.values() for kind, _, _ in labels if kind not in KINDS}
    verdicts = verdicts.registered(own_metrics=own)
    for dialogue, labelled in current.items():
        verdict = Verdict(
            dialogue=dialogue, modules=_by_module(Case.of(run.dialogue(dialogue), run.manifest), labelled)
        )
        if verdict != verdicts.get(dialogue):
            verdicts.save(verdict)
    return verdicts


def _by_module(case: Case, labels: dict[Point, Label]) -> dict[str, Ruling]:
    """A module is labelled only when all its points are, which is so at once where it has none."""
    grouped = {module: list[Label]() for module in SAMPLED_MODULES if labels and not points(case, module)}
    for label in labels.values():
        grouped.setdefault(KINDS[label.kind].module if label.kind in KINDS else label.kind, []).append(label)
    return {
        module: Ruling(status="labelled", labels=tuple(some))
        if all(point in labels or point[0] == "fewest_turns" for point in points(case, module))
        else Ruling(status="abstained", labels=tuple(some), note="some points have no label")
        for module, some in grouped.items()
    }
