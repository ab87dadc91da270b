"""A judge that is a function: the rules judge, or your own."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ....models.time_limits import result_within
from ..case import Case
from ..labels import Label, Ruling
from .points import objections, open_kinds, points


class CannotTell(Exception):
    """The judge abstains, for this reason. `decided` holds its labels on the points that it was sure of."""

    def __init__(self, reason: str, decided: Sequence[Label] = ()) -> None:
        super().__init__(reason)
        self.decided = decided


class CodeJudge:
    """`code(case, module)` returns the module's labels, or None to abstain. Sync or async.

    A user's has `seconds` for each module. One without is mmtau's own, and is simply called.
    """

    def __init__(
        self, code: Callable[..., Any], params: Mapping[str, Any] | None = None, seconds: float | None = None
    ) -> None:
        self._seconds = seconds
        self._code = code
        self._params = params or {}

    async def rule(self, case: Case, module: str) -> Ruling:
        try:
            ask = partial(self._code, case, module, **self._params)
            returned = ask() if self._seconds is None else await result_within(self._seconds, ask)
            if returned is None:
                raise CannotTell("the judge left this module alone")
            labels = tuple(Label.model_validate(label) for label in returned)
        except CannotTell as reason:
            return Ruling(status="abstained", note=str(reason))
        except (Exception, SystemExit) as error:
            return Ruling.of_crash(error)
        if problems := objections(case, labels, points(case, module), open_kinds(module)):
            return Ruling(status="failed", note="; ".join(problems[:3]))
        return Ruling(status="labelled", labels=labels)
