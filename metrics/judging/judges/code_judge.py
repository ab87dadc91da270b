"""A judge that is a function of your own."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ....models.time_limits import result_within
from ..case import Case
from ..labels import Label, OpenPoint, Ruling
from .points import objections, open_kinds, points


class CannotTell(Exception):
    """The judge abstains on a whole module, for this reason."""


class CodeJudge:
    """`code(case, module)` returns the module's labels and open points, or None to abstain. Sync or async.

    It has `seconds` for each module.
    """

    def __init__(self, code: Callable[..., Any], params: Mapping[str, Any], seconds: float) -> None:
        self._seconds = seconds
        self._code = code
        self._params = params

    async def rule(self, case: Case, module: str) -> Ruling:
        try:
            returned = await result_within(self._seconds, partial(self._code, case, module, **self._params))
            if returned is None:
                raise CannotTell("the judge left this module alone")
            answers = [each if isinstance(each, OpenPoint) else Label.model_validate(each) for each in returned]
        except CannotTell as reason:
            return Ruling(status="abstained", note=str(reason))
        except (Exception, SystemExit) as error:
            return Ruling.of_crash(error)
        return checked(case, module, answers)


def checked(case: Case, module: str, answers: Sequence[Label | OpenPoint]) -> Ruling:
    """The ruling that these answers make. It has failed if they skip a point, or cite an impossible event."""
    ruling = Ruling.of(answers)
    left_open = {answer.point for answer in ruling.open}
    due = [point for point in points(case, module) if point not in left_open]
    if problems := objections(case, ruling.labels, due, open_kinds(module)):
        return Ruling(status="failed", note="; ".join(problems[:3]))
    return ruling
