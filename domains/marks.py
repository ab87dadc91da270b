"""What a domain says about its data, so that only real differences fail a task."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field

from ..inputs.forms import CommaSeparated, Form

Path = tuple[str, ...]
"""A table, a record's key, and the names of the fields down to a value. Places in lists are left out."""


class Marks(Form):
    """Each mark is `table.field` or `tool.argument`. The field may lie at any depth, and a table may stand alone."""

    free_text: CommaSeparated[str] = ()
    time_stamps: CommaSeparated[str] = ()
    ordered: CommaSeparated[str] = ()
    decimals: dict[str, Annotated[int, Field(ge=0, le=12)]] = Field(default_factory=dict[str, int])
    now: datetime | None = None
    """What `db.now()` gives."""

    @property
    def all(self) -> list[str]:
        return [*self.free_text, *self.time_stamps, *self.ordered, *self.decimals]


def mark_on(path: Path, marks: Iterable[str]) -> str | None:
    """The first of the marks that names this field, or a field that it lies in."""
    for mark in marks:
        table, *fields = mark.split(".")
        if table == path[0] and _holds_in_a_row(path[1:], fields):
            return mark
    return None


def arguments_marked(tool: str, marks: Iterable[str]) -> tuple[str, ...]:
    """The arguments of this tool that the marks name."""
    return tuple(mark.removeprefix(f"{tool}.") for mark in marks if mark.startswith(f"{tool}."))


def _holds_in_a_row(path: Sequence[str], fields: list[str]) -> bool:
    return any(list(path[start : start + len(fields)]) == fields for start in range(len(path)))
