"""A metric of your own: one file, holding a house rule in plain language or a Python function."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...inputs.user_code import DEFAULT_SECONDS
from ...models.time_limits import result_within
from .case import Case
from .judges.model_judge import ModelJudge
from .judges.questions import Question
from .labels import Label, Ruling


@dataclass(frozen=True)
class OwnMetric:
    """It is judged like a module, and its answer is kept among the verdicts."""

    name: str
    meaning: str
    version: str
    measure: Callable[[Case], Any] | None
    """None for a rule in plain language."""

    async def rule(self, case: Case, judge: object) -> Ruling:
        if self.measure:
            ruling = await self._measured(self.measure, case)
        elif isinstance(judge, ModelJudge):
            question = Question("house-rule", case, [(self.name, len(case.events), "")], [])
            ruling = await judge.answer([question], rule=self.meaning)
        else:
            ruling = Ruling(status="abstained", note="a rule in plain language takes a model to judge")
        return ruling.model_copy(update={"version": self.version})

    async def _measured(self, measure: Callable[[Case], Any], case: Case) -> Ruling:
        try:
            value = await result_within(DEFAULT_SECONDS, partial(measure, case))
            if value is None:
                return Ruling(status="labelled")
            if isinstance(value, str):
                raise TypeError("measure() must return True, False, a number or None, not text")
            return Ruling(status="labelled", labels=(Label(kind=self.name, event=len(case.events), value=value),))
        except (Exception, SystemExit) as error:
            return Ruling.of_crash(error)
