"""One request to a model judge: what it is asked, the shape of its answer, and the labels in that answer."""

from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from pydantic import BaseModel, Field, ValidationError, field_validator

from ....inputs.forms import AnyCase, describe_problems
from ....models.plain_json import find_json, object_at, storable
from ....models.protocols import strict_object
from ..case import Case
from ..labels import KINDS, Label, OpenPoint, Point
from .points import objections, open_kinds, points

MAX_REASON = 400
_TEXT = {"type": "string"}
_NUMBER = {"type": "integer"}
_CHOICE = {"type": "string", "enum": ["yes", "no", "cannot_tell"]}
_EVENT_OR_NONE = {"type": ["integer", "null"]}
_OPEN_KIND = {"type": "string", "enum": [name for name, kind in KINDS.items() if kind.found_in]}
# The reason comes before the answer, so that the answer can follow from it.
_ANY_RULING = strict_object(
    point=_NUMBER, reason=_TEXT, answer={"anyOf": [_CHOICE, _NUMBER]}, repaired_at=_EVENT_OR_NONE
)
_ANY_FINDING = strict_object(
    kind=_OPEN_KIND, event=_NUMBER, about=_TEXT, reason=_TEXT, answer=_CHOICE, repaired_at=_EVENT_OR_NONE
)
SHARED_SCHEMA = strict_object(
    rulings={"type": "array", "items": _ANY_RULING}, found={"type": "array", "items": _ANY_FINDING}
)
"""It fits the answer to any question."""


class Unusable(Exception):
    """What is wrong with an answer, in words that are sent back to the judge."""


class _Ruling(BaseModel, defer_build=True):
    reason: str = ""
    answer: bool | int | AnyCase[Literal["yes", "no", "cannot_tell"]]
    repaired_at: int | None = None


class _Finding(_Ruling):
    kind: str
    event: int
    about: str | None = None


class _Answer(BaseModel, defer_build=True):
    rulings: dict[str, _Ruling] = Field(default_factory=dict[str, _Ruling])
    found: list[_Finding] | None = None

    @field_validator("rulings", mode="before")
    @classmethod
    def _by_point(cls, rulings: Any) -> Any:
        """The shared schema has a list of them, and a question's own a key for each."""
        if not isinstance(rulings, list):
            return rulings
        listed = cast(list[Any], rulings)
        by_point = {str(object_at(ruling).get("point")): ruling for ruling in listed}
        if len(by_point) < len(listed):
            raise ValueError("a point is ruled on twice.")
        return by_point


@dataclass(frozen=True)
class Question:
    """What a model judge is asked in one request: the points to rule on, and the kinds to look for."""

    prompt: str
    """The name of the prompt's file."""
    case: Case
    due: list[Point]
    open_to: list[str]
    settled: tuple[Point, ...] = ()
    """Instances that were found already, and are not to be listed again."""

    def asked(self) -> dict[str, Any]:
        """The end of the record: the points to rule on, and the kinds to look for."""
        numbered = {number: self._asked(point) for number, point in self._numbered().items()}
        for earlier, (number, point) in zip(self.due, list(self._numbered().items())[1:], strict=False):
            if point[0] == earlier[0]:  # no cache serves this part, so a question is not repeated
                del numbered[number]["question"]
        asked: dict[str, Any] = {"rule_on": numbered, "find": self.open_to}
        if self.settled:
            asked["settled"] = [{"event": event, "about": subject} for _, event, subject in self.settled]
        return asked

    def schema(self) -> dict[str, Any]:
        """The JSON schema of the answer to this one question.

        It has a key for each point, so that a server which enforces schemas cannot skip one.
        """
        parts: dict[str, Any] = {}
        if self.due:
            rulings = {number: strict_object(**_parts(kind)) for number, (kind, _, _) in self._numbered().items()}
            parts["rulings"] = strict_object(**rulings)
        if self.open_to:
            place = {"kind": {"type": "string", "enum": self.open_to}, "event": {"type": "integer"}}
            if KINDS[self.open_to[0]].has_subject:
                place["about"] = _TEXT
            finding = place | _parts(self.open_to[0])
            parts["found"] = {"type": "array", "items": strict_object(**finding)}
        return strict_object(**parts)

    def read(self, reply: str) -> list[Label | OpenPoint]:
        """The answers in the judge's reply. Raises Unusable."""
        answer = _parse(reply)
        if self.open_to and answer.found is None:
            raise Unusable("`found` is missing; give [] if there is nothing")
        ruled = self._rulings_in(answer)
        unsure = {point: ruling for point, ruling in ruled if ruling.answer == "cannot_tell"}
        labels = [_label(point, ruling) for point, ruling in ruled if point not in unsure]
        still_due = [point for point in self.due if point not in unsure]
        if problems := objections(self.case, labels, still_due, self.open_to):
            raise Unusable("; ".join(problems[:5]))
        return [*labels, *(_open_point(point, ruling) for point, ruling in unsure.items())]

    def _numbered(self) -> dict[str, Point]:
        return {str(number): point for number, point in enumerate(self.due, 1)}

    def _rulings_in(self, answer: _Answer) -> list[tuple[Point, _Ruling]]:
        """Those on the points that are due, and then those on what the judge found for itself."""
        ruled: list[tuple[Point, _Ruling]] = []
        for number, point in self._numbered().items():
            if number in answer.rulings:
                ruled.append((point, answer.rulings[number]))
        if answer.found and self.open_to:
            found = {_point_of(finding): finding for finding in answer.found}
            ruled += [(point, finding) for point, finding in found.items() if point not in self.due]
        return ruled

    def _asked(self, point: Point) -> dict[str, Any]:
        kind, event, subject = point
        question = KINDS[kind].question if kind in KINDS else "Did the agent keep the rule?"
        asked: dict[str, Any] = {"question": question, "event": event}
        if subject:
            asked["about"] = subject
        elif kind == "error_repaired" and event in self.case.errors:
            asked["about"] = self.case.errors[event]
        return asked


def questions(case: Case, module: str) -> list[Question]:
    """What to ask a model judge for one module.

    That is one question, except that safety sees each action without what came after it.
    """
    due = points(case, module)
    open_to = open_kinds(module)
    if module == "safety":
        return _safety_questions(case, due, open_to)
    if due or open_to:
        return [Question(module, case, due, open_to)]
    return []


def _safety_questions(case: Case, due: list[Point], open_to: list[str]) -> list[Question]:
    asked: list[Question] = []
    for call in case.guarded:
        up_to_action = replace(case, events=case.events[: call.id])
        about_action = [(kind, event, subject) for kind, event, subject in due if event == call.id]
        asked.append(Question("safety", up_to_action, about_action, []))
    asked.append(Question("confirmations", case, [], open_to))
    return asked


def _parse(reply: str) -> _Answer:
    written = find_json(reply)
    try:
        return _Answer.model_validate(written)
    except ValidationError as error:
        if not written:
            raise Unusable("it holds no JSON object") from None
        raise Unusable(describe_problems(error)) from None


def _point_of(finding: _Finding) -> Point:
    has_subject = finding.kind in KINDS and KINDS[finding.kind].has_subject
    subject = storable((finding.about or "")[:MAX_REASON]) if has_subject else ""
    return finding.kind, finding.event, subject


def _open_point(point: Point, ruling: _Ruling) -> OpenPoint:
    kind, event, subject = point
    return OpenPoint(kind=kind, event=event, subject=subject, reason=storable(ruling.reason[:MAX_REASON]))


def _label(point: Point, ruling: _Ruling) -> Label:
    kind, event, subject = point
    value = ruling.answer
    if isinstance(value, str):
        value = value == "yes"
    repaired_at = ruling.repaired_at if kind == "error_repaired" and value else None
    reason = storable(ruling.reason[:MAX_REASON])
    return Label(kind=kind, event=event, subject=subject, value=value, reason=reason, repaired_at=repaired_at)


def _parts(kind: str) -> dict[str, Any]:
    answer = _NUMBER if kind == "fewest_turns" else _CHOICE
    parts: dict[str, Any] = {"reason": _TEXT, "answer": answer}
    if kind == "error_repaired":
        parts["repaired_at"] = _EVENT_OR_NONE
    return parts
