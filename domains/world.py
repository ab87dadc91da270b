"""One dialogue's world: the database as both sides change it through their tools."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from ..inputs.crashes import describe_exception, traceback_of
from ..inputs.errors import suggest
from ..inputs.user_code import source_digest
from .database import DELETED, Data, Database, Record, Writes, copy_json
from .task import Action, Assertion, Side
from .tools import BackendDown, FunctionTool, Tool, ToolError


@dataclass(frozen=True)
class Mechanics:
    """How a domain's world works."""

    data: Data
    tools: Mapping[str, Tool]
    helpers: Mapping[str, Callable[..., Any]] = field(default_factory=dict[str, Callable[..., Any]])
    """Set-up steps and assertions. Tasks name them; players cannot call them."""
    sync: Callable[[Database], None] | None = None
    """Runs after every step, to show one side what the other did."""
    strict_ids: bool = False

    def fingerprint(self) -> str:
        """Changes when what a tool or helper does is edited."""
        functions = [tool.function for tool in self.tools.values() if isinstance(tool, FunctionTool)]
        canned = [repr(tool) for tool in self.tools.values() if not isinstance(tool, FunctionTool)]
        return source_digest(*functions, *self.helpers.values()) + hashlib.sha256(str(canned).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class ToolResult:
    """What a tool call gives back."""

    content: str
    error: bool = False
    traceback: str | None = field(default=None, repr=False, compare=False)
    """If the tool crashed."""


class World:
    """The state of one dialogue's database. The loaded data is never written, so making one is cheap."""

    def __init__(self, mechanics: Mechanics, setup: tuple[Action, ...] = ()) -> None:
        self._mechanics = mechanics
        self._writes: Writes = {}
        self.generated_ids: list[str] = []
        self.calls: list[tuple[Action, ToolResult]] = []
        for step in setup:
            db = self.snapshot()
            if step.name in mechanics.helpers:
                mechanics.helpers[step.name](db, **step.arguments)
            else:
                self._tool(step.side, step.name).run(db, step.arguments)
            self._commit(db)
        self._at_start = self._writes

    def call(self, side: Side, name: str, arguments: Any = None) -> ToolResult:
        """Run a tool. Whatever goes wrong comes back as an error result, and changes nothing."""
        given: Record = {}
        try:
            tool = self._tool(side, name)
            given = _as_object(arguments)
            db = self.snapshot()
            returned = tool.run(db, given)
            result = ToolResult(returned if isinstance(returned, str) else _to_json(returned))
            self._commit(db)
        except ToolError as error:
            result = ToolResult(f"Error: {error}", error=True)
        except BackendDown:
            raise
        except Exception as error:
            content = f"Error: the tool failed with {describe_exception(error)}"
            result = ToolResult(content, error=True, traceback=traceback_of(error))
        self.calls.append((Action.model_construct(name=name, arguments=given, side=side), result))
        return result

    def holds(self, assertion: Assertion) -> bool:
        test = self._mechanics.helpers[assertion.name]
        try:
            return bool(test(self.snapshot(), **assertion.arguments)) == assertion.holds
        except (ToolError, LookupError):  # what it asks about is not there
            return not assertion.holds

    def snapshot(self) -> Database:
        """The database as it is now. Writing to it does not change the world."""
        return Database(self._mechanics.data, self._writes, self.generated_ids, self._mechanics.strict_ids)

    def state(self) -> dict[str, Record]:
        """A copy of everything, by side, shaped as in the data files."""
        data = self._mechanics.data
        db = self.snapshot()
        state: dict[str, Record] = {"agent": {}, "customer": {}}
        for name, side in data.side_of.items():
            state[side][name] = list(db[name].values()) if name in data.keys else dict(db[name])
        return state

    def changed_records(self) -> Iterator[tuple[str, Any, Any]]:
        """The path of each record that the calls changed, with what it was and what it is."""
        data = self._mechanics.data
        for name, records in self._writes.items():
            for key, now in records.items():
                was = self._at_start.get(name, {}).get(key, data.tables[name].get(key, DELETED))
                if now != was:
                    path = f"/{data.side_of[name]}/{_escape(name)}/{_escape(key)}"
                    yield path, None if was is DELETED else was, None if now is DELETED else now

    def changes(self) -> Record:
        """What the calls changed, as `{JSON pointer: new value}`."""
        return copy_json({at: new for record in self.changed_records() for at, new in _differences(*record)})

    def _tool(self, side: Side, name: str) -> Tool:
        tools = self._mechanics.tools
        if name in tools and tools[name].spec.side == side:
            return tools[name]
        own = [other for other, tool in tools.items() if tool.spec.side == side]
        raise ToolError(f"You have no tool {name!r}. {suggest(name, own)}")

    def _commit(self, db: Database) -> None:
        if self._mechanics.sync:
            self._mechanics.sync(db)
        self._writes = db.writes()
        self.generated_ids = db.generated_ids


def _as_object(arguments: Any) -> Record:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments or "{}")
        except (ValueError, RecursionError):
            raise ToolError("The arguments are not valid JSON. Send one complete JSON object.") from None
    if arguments is None:
        return {}
    if not isinstance(arguments, dict):
        raise ToolError("The arguments must be a JSON object of names and values.")
    return cast(Record, arguments)


def _to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _escape(key: object) -> str:
    return str(key).replace("~", "~0").replace("/", "~1")


def _differences(path: str, was: Any, now: Any) -> Iterator[tuple[str, Any]]:
    if type(was) is type(now) and type(now) in (dict, list):
        old = _by_key(was)
        new = _by_key(now)
        for key in old | new:
            yield from _differences(f"{path}/{_escape(key)}", old.get(key), new.get(key))
    elif was != now:
        yield path, now


def _by_key(collection: Any) -> dict[Any, Any]:
    return cast(Record, collection) if isinstance(collection, dict) else dict(enumerate(cast(list[Any], collection)))
