"""The judge that needs no model. It goes by word patterns and tool calls, and only in English."""

from collections.abc import Callable, Iterable

from ...case import Case
from ...labels import Label
from .clarification import clarification
from .customer import customer
from .effort import effort
from .fields import fields
from .goal import goal
from .recovery import recovery
from .safety import safety

VERSION = "2"
"""Change it whenever a rule can give another label: verdicts are kept, and compared, by it."""
_MODULES: dict[str, Callable[[Case], Iterable[Label]]] = {
    rule.__name__: rule for rule in (goal, fields, clarification, safety, recovery, effort, customer)
}


def by_rule(case: Case, module: str) -> list[Label]:
    """The labels that the rules give a dialogue in one module, such as `safety`."""
    return list(_MODULES[module](case))
