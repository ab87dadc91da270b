"""Where a fork came from, and the one thing that was changed."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from ...domains.checks import show_call
from ...domains.task import Action
from .events import Stored


class Heard(Stored):
    """The message reaches its listener as this text."""

    kind: Literal["heard"] = "heard"
    text: str

    @property
    def in_words(self) -> str:
        return f'heard as "{self.text}"'


class Said(Stored):
    """The speaker says this instead, and stays on the line."""

    kind: Literal["said"] = "said"
    text: str

    @property
    def in_words(self) -> str:
        return f'said as "{self.text}"'


class Called(Stored):
    """This tool call is made instead. It may be the same one, which then gets another try."""

    kind: Literal["called"] = "called"
    action: Action

    @property
    def in_words(self) -> str:
        return f"made as {show_call(self.action.name, self.action.arguments)}"


class Added(Stored):
    """This tool call is made in answer to the message, before its listener replies."""

    kind: Literal["added"] = "added"
    action: Action

    @property
    def in_words(self) -> str:
        return f"followed by {show_call(self.action.name, self.action.arguments)}"


class Refused(Stored):
    """The tool refuses the call, so that it changes nothing."""

    kind: Literal["refused"] = "refused"

    @property
    def in_words(self) -> str:
        return "refused by the tool"


Change = Annotated[Heard | Said | Called | Added | Refused, Field(discriminator="kind")]


class Parent(Stored):
    """The stored dialogue whose first events a fork begins with."""

    run: str
    id: str
    event: int
    """The last one that is kept, and the one that `change` applies to."""
    change: Change | None = None
    trial: int
    """That of the dialogue which was played from its start, as it seeds the customer and the line."""
    draw: int = 0
    """0 goes on with the parent's random numbers. Any other draws new ones after the kept events."""
    earlier: "Parent | None" = None
    """If the parent is a fork too."""

    def lineage(self) -> "Iterator[Parent]":
        """This fork, and each earlier one whose place it keeps."""
        yield self
        if self.earlier:
            yield from (earlier for earlier in self.earlier.lineage() if earlier.event <= self.event)

    @property
    def in_words(self) -> str:
        changed = f", {self.change.in_words}" if self.change else ""
        return f"{self.id} in {self.run}, from event {self.event}{changed}"
