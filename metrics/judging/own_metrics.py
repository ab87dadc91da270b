"""A metric of your own: one file, holding a house rule in plain language or a Python function."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...inputs.errors import InputError
from ...inputs.files import MEGABYTE, read_text
from ...inputs.user_code import describe_exception, load_module
from ...simulator.records.dialogue import digest
from ..scoring.catalogue import is_built_in
from .case import Case
from .judges.model_judge import ModelJudge
from .judges.questions import Question
from .labels import KINDS, MODULES, Label, Ruling


@dataclass(frozen=True)
class OwnMetric:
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
            value = measure(case)
            value = await value if inspect.isawaitable(value) else value
            if value is None:
                return Ruling(status="labelled")
            if isinstance(value, str):
                raise TypeError("measure() must return True, False, a number or None, not text")
            return Ruling(status="labelled", labels=(Label(kind=self.name, event=len(case.events), value=value),))
        except Exception as error:
            return Ruling(status="failed", note=describe_exception(error))


def load_metric(path: Path) -> OwnMetric:
    """The file's name is the metric's."""
    name = re.sub(r"[^a-z0-9]+", "_", path.stem.lower()).strip("_")
    if not name[:1].isalpha() or is_built_in(name) or name in (*KINDS, *MODULES):
        raise InputError(f"{path}: its name {name!r} is taken, or does not start with a letter. Rename the file.")
    if not (text := read_text(path, MEGABYTE).strip()):
        raise InputError(f"{path}: is empty. Write the rule in it, such as: Never promise a delivery date.")
    if path.suffix.lower() != ".py":
        return OwnMetric(name, text, digest(text), None)
    module = load_module(path)
    if not callable(measure := getattr(module, "measure", None)):
        raise InputError(f"{path}: needs `def measure(case)`, which returns True, False, a number or None.")
    return OwnMetric(name, inspect.getdoc(measure) or inspect.getdoc(module) or name, digest(text), measure)
