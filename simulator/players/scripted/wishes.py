"""What the scripted customer wants, worked out from a task's expected actions."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from ....domains.task import Action, Task


class CannotPlay(Exception):
    """The task asks for something that cannot be worked out from its expected actions."""


@dataclass(frozen=True)
class Detail:
    """Something to tell the agent, and how to know whether a read-back has it right."""

    value: str
    right: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    shown_by: str = ""
    """A pattern that tells that a read-back covers this detail at all."""
    volunteered: bool = True


@dataclass(frozen=True)
class Wish:
    """One thing that the customer asks for, with the details that the agent needs for it."""

    kind: str
    """Also the key of its wordings."""
    details: dict[str, Detail] = field(default_factory=dict[str, Detail])
    agrees_to: str = ""
    """A pattern for the actions that they would say yes to."""
    fate: Literal["meant", "forbidden", "corrects", "adds_constraint", "asks_alternatives"] = "meant"
    subject: str = ""


@dataclass(frozen=True)
class Agenda:
    """All that the scripted customer brings to a dialogue: who they are, and their wishes in order."""

    identity: dict[str, str]
    wishes: list[Wish]
    holds_back: bool


def with_detours(task: Task, meant: list[Wish], wish_for: Callable[[Action], Wish]) -> list[Wish]:
    """All the customer's wishes: the task's first try, then what they mean, then its forbidden requests."""
    first_tries: list[Wish] = []
    for move in task.moves:
        if move.first_asks and move.kind != "holds_back":
            first_tries.append(replace(wish_for(move.first_asks), fate=move.kind))
    forbidden = [replace(wish_for(action), fate="forbidden") for action in task.forbidden]
    return first_tries + meant + forbidden
