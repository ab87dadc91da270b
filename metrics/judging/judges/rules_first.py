"""`rules+MODEL`: code settles what it is sure of, and a model gets only the rest."""

from collections.abc import Iterable
from dataclasses import replace

from ....models.roles import Role
from ..case import Case
from ..labels import Label, Ruling
from .model_judge import ModelJudge
from .questions import Question, questions
from .rules import NAME, ruling_by_rule

_LEFT_TO_THE_MODEL = ("clarification", "effort", "customer")
"""Their labels turn on what a message means, and the rules have no way to know when they have misread one."""


class RulesFirstJudge(ModelJudge):
    """Each label says which of the two decided it."""

    def __init__(self, role: Role) -> None:
        super().__init__(role)
        self._model_name = Role(model=role.reference).label

    async def rule(self, case: Case, module: str) -> Ruling:
        by_rules = Ruling(status="abstained") if module in _LEFT_TO_THE_MODEL else ruling_by_rule(case, module)
        by_model = await self.answer(_still_to_ask(case, module, by_rules))
        settled = {label.point for label in by_rules.labels}
        added = [label for label in by_model.labels if label.point not in settled]
        labels = (*_decided_by(NAME, by_rules.labels), *_decided_by(self._model_name, added))
        return by_model.model_copy(update={"labels": labels})


def _still_to_ask(case: Case, module: str, by_rules: Ruling) -> list[Question]:
    whole = questions(case, module)
    if by_rules.status != "labelled" and not by_rules.open:
        return whole
    left_open = [answer.point for answer in by_rules.open]
    if module == "faithfulness":  # the rules find only some kinds of claim
        settled = tuple(label.point for label in by_rules.labels)
        return [replace(question, due=left_open, settled=settled) for question in whole]
    narrowed = [replace(q, due=[point for point in q.due if point in left_open], open_to=[]) for q in whole]
    return [question for question in narrowed if question.due]


def _decided_by(name: str, labels: Iterable[Label]) -> list[Label]:
    return [label.model_copy(update={"by": name}) for label in labels]
