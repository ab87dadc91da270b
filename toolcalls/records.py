"""The Query-Action-Observation-Answer record."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import BeforeValidator, Field, field_serializer, model_validator

from ..domains.schemas import plain_name, read_tool
from ..domains.tools import ToolSpec
from ..inputs.errors import InputError
from ..inputs.forms import AnyCase, CommaSeparated, Form, OneOrMore, optional
from ..metrics.scoring.tool_calls import Call
from ..simulator.records.folder import write_whole

Structure = Literal["single-hop", "serial", "parallel", "multi-turn"]
Source = Literal["profile", "environment"]
Setting = Source | Literal["both"]

RECORDS = "records.jsonl"
"""Where a run keeps them."""

MAX_CALLS_IN_A_TURN = 200
_SHORTEST_ANCHOR = 3


def _tool(written: Any) -> ToolSpec:
    if isinstance(written, ToolSpec):
        return written
    try:
        return read_tool(written, "tool")
    except InputError as error:
        raise ValueError(str(error).removeprefix("tool: ")) from None


class Turn(Form):
    """One query, the tool calls that it needs, and the answer to it."""

    query: str
    actions: OneOrMore[Call] = Field(default=(), max_length=MAX_CALLS_IN_A_TURN)
    order: AnyCase[Literal["serial", "parallel"]] | None = None
    """Of several actions. If it is not given, they are serial when one takes a value that an earlier one returned."""
    answer: str = ""
    withheld: CommaSeparated[str] = optional(())
    """The record's tools that are not on offer yet."""
    any_call: bool = optional(False)
    """The right reply is to call some tool, whichever it is."""

    @property
    def structure(self) -> Structure | None:
        if not self.actions:
            return None
        if len(self.actions) == 1:
            return "single-hop"
        if self.order:
            return self.order
        return "serial" if self.has_chain() else "parallel"

    def has_chain(self) -> bool:
        """Whether an action takes a value that an earlier one returned and that the query does not give."""
        returned = ""
        for action in self.actions:
            for value in values_in(action.arguments):
                if holds(returned, value) and not holds(self.query, value):
                    return True
            returned += f" {action.observation or ''}"
        return False


class Personal(Form):
    """What makes a record a personalised case."""

    setting: AnyCase[Setting]
    depends: dict[str, tuple[Source, ...]] = Field(default_factory=dict[str, tuple[Source, ...]])
    """For `call`, `app` and each optional parameter, what the right answer follows from."""


class Record(Form):
    """One test case: a conversation with its right tool calls, and the tools on offer."""

    id: str = Field(min_length=1)
    system: str = ""
    tools: tuple[Annotated[ToolSpec, BeforeValidator(_tool)], ...] = ()
    turns: tuple[Turn, ...] = Field(min_length=1)
    personal: Personal | None = None

    @model_validator(mode="after")
    def _one_call_at_most(self) -> "Record":
        actions_by_turn = [len(turn.actions) for turn in self.turns]
        if self.personal and actions_by_turn not in ([0], [1]):
            raise ValueError("a personalised case has one turn, with one action or none.")
        return self

    @field_serializer("tools")
    def _as_schemas(self, tools: tuple[ToolSpec, ...]) -> list[dict[str, Any]]:
        return [tool.model_dump(include={"name", "description", "parameters"}) for tool in tools]

    @property
    def structure(self) -> Structure | None:
        first, *later = self.turns
        return "multi-turn" if later else first.structure

    @property
    def right_tools(self) -> list[ToolSpec]:
        called = {plain_name(action.name) for turn in self.turns for action in turn.actions}
        return [tool for tool in self.tools if plain_name(tool.name) in called]

    def tools_by_call(self) -> dict[str, ToolSpec]:
        """The tools that its actions call, by the names that the actions use."""
        known = {plain_name(tool.name): tool for tool in self.tools}
        names = (action.name for turn in self.turns for action in turn.actions)
        return {name: known[plain_name(name)] for name in names if plain_name(name) in known}


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Writes records as JSON lines, leaving out fields that have their default."""
    write_lines(path, (record.model_dump(mode="json", exclude_defaults=True) for record in records))


def write_lines(path: Path, entries: Iterable[Any]) -> None:
    """Writes each entry as one line of JSON."""
    write_whole(path, "".join(f"{json.dumps(entry)}\n" for entry in entries).encode())


def values_in(value: Any) -> Iterator[str]:
    """The strings and numbers inside a value, or inside JSON text, that are long enough to be recognised."""
    if isinstance(value, dict):
        for part in cast(dict[str, Any], value).values():
            yield from values_in(part)
    elif isinstance(value, list):
        for part in cast(Sequence[Any], value):
            yield from values_in(part)
    elif isinstance(value, str) and value.startswith(("{", "[")):
        try:
            yield from values_in(json.loads(value))
        except (ValueError, RecursionError):
            return
    elif type(value) in (str, int, float) and len(str(value)) >= _SHORTEST_ANCHOR:
        yield str(value)


def holds(text: str, value: str) -> bool:
    """Whether the text contains the value as a whole, in any case: 123 is not in 1234."""
    return bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE))
