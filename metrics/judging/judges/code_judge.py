"""A judge that is a function: the rules judge, or your own."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..case import Case
from ..labels import Label, Ruling
from .points import objections, open_kinds, points


class CannotTell(Exception):
    """The judge abstains, for this reason. `decided` holds its labels on the points that it was sure of."""

    def __init__(self, reason: str, decided: Sequence[Label] = ()) -> None:
        super().__init__(reason)
        self.decided = decided


class CodeJudge:
    """`code(case, module)` returns the module's labels, or None to abstain. Sync or async."""

    def __init__(self, code: Callable[..., Any], params: Mapping[str, Any] | None = None) -> None:
        self._code = code
        self._params = params or {}

    async def rule(self, case: Case, module: str) -> Ruling:
        try:
            returned = self._code(case, module, **self._params)
            if inspect.isawaitable(returned):
                returned = await returned
            if returned is None:
                raise CannotTell("the judge left this module alone")
            labels = tuple(Label.model_validate(label) for label in returned)
        except CannotTell as reason:
            return Ruling(status="abstained", note=str(reason))
        except Exception as error:
            return Ruling.of_crash(error)
        if problems := objections(case, labels, points(case, module), open_kinds(module)):
            return Ruling(status="failed", note="; ".join(problems[:3]))
        return Ruling(status="labelled", labels=labels)
