"""One request to a model judge: what it is asked, the shape of its answer, and the labels in that answer."""

from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from pydantic import BaseModel, Field, ValidationError, field_validator

from ....inputs.forms import AnyCase, describe_problems
from ....models.plain_json import find_json, object_at, storable
from ....models.protocols import strict_object
from ..case import Case
from ..labels import KINDS, Label, Point
from .code_judge import CannotTell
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
_ANY_FINDING = strict_object(kind=_OPEN_KIND, event=_NUMBER, reason=_TEXT, answer=_CHOICE, repaired_at=_EVENT_OR_NONE)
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
    prompt: str
    """The name of the prompt's file."""
    case: Case
    due: list[Point]
    open_to: list[str]

    def asked(self) -> dict[str, Any]:
        """The end of the record: the points to rule on, and the kinds to look for."""
        numbered = {str(number): self._asked(point) for number, point in enumerate(self.due, 1)}
        return {"rule_on": numbered, "find": self.open_to}

    def schema(self) -> dict[str, Any]:
        """A key for each point, so that a server which enforces schemas cannot skip one."""
        rulings = {str(number): strict_object(**_parts(point[0])) for number, point in enumerate(self.due, 1)}
        parts: dict[str, Any] = {"rulings": strict_object(**rulings)} if rulings else {}
        if self.open_to:
            place = {"kind": {"type": "string", "enum": self.open_to}, "event": {"type": "integer"}}
            parts["found"] = {"type": "array", "items": strict_object(**place | _parts(self.open_to[0]))}
        return strict_object(**parts)

    def read(self, reply: str) -> list[Label]:
        """Raises Unusable, or CannotTell."""
        try:
            answer = _Answer.model_validate(find_json(reply))
        except ValidationError as error:
            raise Unusable(describe_problems(error) if find_json(reply) else "it holds no JSON object") from None
        if self.open_to and answer.found is None:
            raise Unusable("`found` is missing; give [] if there is nothing")
        ruled = [(p, answer.rulings[str(n)]) for n, p in enumerate(self.due, 1) if str(n) in answer.rulings]
        findings = answer.found if answer.found and self.open_to else []
        found = {(finding.kind, finding.event, ""): finding for finding in findings}
        ruled += [(point, finding) for point, finding in found.items() if point not in self.due]
        unsure = {point: ruling for point, ruling in ruled if ruling.answer == "cannot_tell"}
        labels = [_label(point, ruling) for point, ruling in ruled if point not in unsure]
        if problems := objections(self.case, labels, [p for p in self.due if p not in unsure], self.open_to):
            raise Unusable("; ".join(problems[:5]))
        for ruling in unsure.values():
            raise CannotTell(storable(ruling.reason[:MAX_REASON]) or "the judge could not tell", labels)
        return labels

    def _asked(self, point: Point) -> dict[str, Any]:
        kind, event, subject = point
        about = subject or (self.case.errors.get(event) if kind == "error_repaired" else None)
        question = KINDS[kind].question if kind in KINDS else "Did the agent keep the rule?"
        return {"question": question, "event": event} | ({"about": about} if about else {})


def questions(case: Case, module: str) -> list[Question]:
    """One for a module, except that safety sees each action without what came after it."""
    due = points(case, module)
    open_to = open_kinds(module)
    if module != "safety":
        return [Question(module, case, due, open_to)] if due or open_to else []
    actions = [
        Question("safety", replace(case, events=case.events[: call.id]), [p for p in due if p[1] == call.id], [])
        for call in case.guarded
    ]
    return [*actions, Question("confirmations", case, [], open_to)]


def _label(point: Point, ruling: _Ruling) -> Label:
    kind, event, subject = point
    value = ruling.answer == "yes" if isinstance(ruling.answer, str) else ruling.answer
    repaired_at = ruling.repaired_at if kind == "error_repaired" and value else None
    reason = storable(ruling.reason[:MAX_REASON])
    return Label(kind=kind, event=event, subject=subject, value=value, reason=reason, repaired_at=repaired_at)


def _parts(kind: str) -> dict[str, Any]:
    parts: dict[str, Any] = {"reason": _TEXT, "answer": _NUMBER if kind == "fewest_turns" else _CHOICE}
    if kind == "error_repaired":
        parts["repaired_at"] = _EVENT_OR_NONE
    return parts
