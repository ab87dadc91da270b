"""One dialogue's world: the database as both sides change it through their tools."""

import hashlib
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from pydantic_core import to_json

from ..inputs.crashes import describe_exception, traceback_of
from ..inputs.errors import suggest
from ..inputs.threads import start_thread
from ..inputs.user_code import source_digest
from ..values.equality import same_argument
from .database import DELETED, Data, Database, Record, Writes, copy_json
from .marks import Marks, arguments_marked
from .schema_tools import check_arguments
from .task import Action, Assertion, Side, TaskResult
from .tools import BackendDown, DomainFailed, FunctionTool, Tool, ToolError, ToolSpec

T = TypeVar("T")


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
    marks: Marks = field(default_factory=Marks)
    seconds: float | None = None
    """How long one step of a user's code may take."""
    loaded_at: datetime = field(default_factory=lambda: datetime.now().replace(microsecond=0))

    @cached_property
    def specs(self) -> dict[str, ToolSpec]:
        """The description of each tool, with what the marks say of its arguments."""
        specs: dict[str, ToolSpec] = {}
        for name, tool in self.tools.items():
            spec = tool.spec
            free_text = arguments_marked(name, (*self.marks.free_text, *self.marks.time_stamps))
            ordered = arguments_marked(name, self.marks.ordered)
            marked = {"free_text": (*spec.free_text, *free_text), "ordered": (*spec.ordered, *ordered)}
            specs[name] = spec.model_copy(update=marked)
        return specs

    def keeps_state(self, tool: str) -> bool:
        """Whether what the tool does can show in the database."""
        return bool(self.data.tables) and isinstance(self.tools[tool], FunctionTool)

    def fingerprint(self) -> str:
        """Changes when what a tool or helper does is edited."""
        functions = [tool.function for tool in self.tools.values() if isinstance(tool, FunctionTool)]
        canned = [repr(tool) for tool in self.tools.values() if not isinstance(tool, FunctionTool)]
        if marks := self.marks.model_dump(mode="json", exclude_defaults=True):
            canned.append(str(marks))
        return source_digest(*functions, *self.helpers.values()) + hashlib.sha256(str(canned).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class ToolResult:
    """What a tool call gives back."""

    content: str
    error: bool = False
    traceback: str | None = field(default=None, repr=False, compare=False)
    """If the tool crashed."""
    is_bug: bool = field(default=False, repr=False, compare=False)
    """It crashed, and not because something that it was asked for is missing."""


@dataclass(frozen=True)
class ChangedRecord:
    """A record that tool calls changed. `was` is None if they added it, and `now` if they deleted it."""

    table: str
    key: str
    was: Any
    now: Any


class World:
    """The state of one dialogue's database. The loaded data is never written, so making one is cheap."""

    def __init__(
        self, mechanics: Mechanics, setup: tuple[Action, ...] = (), results: tuple[TaskResult, ...] = ()
    ) -> None:
        self.mechanics = mechanics
        self._results = results
        self.started_at = time.time()
        self.lock = threading.RLock()
        """Tool calls that come at once take turns, or the later would overwrite the earlier."""
        self.running: tuple[str, float] | None = None
        """The step of a user's code that has not returned, and when it began."""
        self._writes: Writes = {}
        self.generated_ids: list[str] = []
        self.calls: list[tuple[Action, ToolResult]] = []
        for step in setup:
            self._change(step.name, partial(self._set_up, step))
        self._at_start = self._writes

    def call(self, side: Side, name: str, arguments: Any = None) -> ToolResult:
        """Run a tool. Whatever goes wrong in it comes back as an error result, and changes nothing."""
        given: Record = {}
        with self.lock:
            try:
                tool = self._tool(side, name)
                given = _as_object(arguments)
                result = ToolResult(self._run(tool, name, given))
            except ToolError as error:
                result = ToolResult(f"Error: {error}", error=True)
            except (BackendDown, DomainFailed):
                raise
            except Exception as error:
                content = f"Error: the tool failed with {describe_exception(error)}"
                is_bug = not isinstance(error, LookupError)
                result = ToolResult(content, error=True, traceback=traceback_of(error), is_bug=is_bug)
            self.calls.append((Action.model_construct(name=name, arguments=given, side=side), result))
        return result

    def note_failure(self, action: Action, result: ToolResult) -> None:
        """Counts a tool call as made and failed, without running it."""
        self.calls.append((action, result))

    def holds(self, assertion: Assertion) -> bool:
        """Raises DomainFailed if the assertion crashes or hangs."""
        test = partial(self.mechanics.helpers[assertion.name], self.snapshot(), **assertion.arguments)
        try:
            return self._in_time(assertion.name, lambda: bool(test())) == assertion.holds
        except (ToolError, LookupError):  # what it asks about is not there
            return not assertion.holds
        except DomainFailed:
            raise
        except Exception as error:
            raise DomainFailed(f"the assertion {assertion.name} failed with {describe_exception(error)}") from error

    def snapshot(self) -> Database:
        """The database as it is now. Writing to it does not change the world."""
        mechanics = self.mechanics
        now = mechanics.marks.now or mechanics.loaded_at
        return Database(mechanics.data, self._writes, self.generated_ids, mechanics.strict_ids, now)

    def state(self) -> dict[str, Record]:
        """A copy of everything, by side, shaped as in the data files."""
        data = self.mechanics.data
        db = self.snapshot()
        state: dict[str, Record] = {"agent": {}, "customer": {}}
        for name, side in data.side_of.items():
            state[side][name] = list(db[name].values()) if name in data.keys else dict(db[name])
        return state

    def changed_records(self) -> Iterator[ChangedRecord]:
        """Each record that the tool calls changed."""
        tables = self.mechanics.data.tables
        for name, records in self._writes.items():
            for key, now in records.items():
                was = self._at_start.get(name, {}).get(key, tables[name].get(key, DELETED))
                if now != was:
                    yield ChangedRecord(
                        name, str(key), None if was is DELETED else was, None if now is DELETED else now
                    )

    def changes(self) -> Record:
        """What the tool calls changed, as `{JSON pointer: new value}`."""
        changes: Record = {}
        for record in self.changed_records():
            path = f"/{self.mechanics.data.side_of[record.table]}/{_escape(record.table)}/{_escape(record.key)}"
            changes.update(_differences(path, record.was, record.now))
        return copy_json(changes)

    def canned_for(self, name: str, arguments: Record) -> TaskResult | None:
        """The task's own result for this tool call, if it has one that holds now."""
        for canned in reversed(self._results):
            if canned.tool != name or not self._has_arguments(name, arguments, canned.when):
                continue
            if not canned.after or self._was_made(canned.after):
                return canned
        return None

    def _was_made(self, action: Action) -> bool:
        made = (call for call, result in self.calls if call.name == action.name and not result.error)
        return any(self._has_arguments(action.name, call.arguments, action.arguments) for call in made)

    def _has_arguments(self, name: str, given: Record, wanted: Record) -> bool:
        ordered = self.mechanics.specs[name].ordered
        return all(same_argument(value, given.get(key), key in ordered) for key, value in wanted.items())

    def _run(self, tool: Tool, name: str, arguments: Record) -> str:
        canned = self.canned_for(name, arguments)
        if not canned:
            return self._change(name, lambda db: _as_text(tool.run(db, copy_json(arguments))))
        if canned.error:
            raise ToolError(canned.error)
        check_arguments(tool.spec, arguments)
        return _as_text(canned.result)

    def _tool(self, side: Side, name: str) -> Tool:
        tools = self.mechanics.tools
        if name in tools and tools[name].spec.side == side:
            return tools[name]
        own = [other for other, tool in tools.items() if tool.spec.side == side]
        raise ToolError(f"You have no tool {name!r}. {suggest(name, own)}")

    def _set_up(self, step: Action, db: Database) -> None:
        if step.name in self.mechanics.helpers:
            self.mechanics.helpers[step.name](db, **step.arguments)
        else:
            self._tool(step.side, step.name).run(db, step.arguments)

    def _change(self, name: str, step: Callable[[Database], T]) -> T:
        """Keeps what the step wrote, once it has returned."""
        db = self.snapshot()

        def run() -> T:
            returned = step(db)
            if self.mechanics.sync:
                self.mechanics.sync(db)
            return returned

        returned = self._in_time(name, run)
        writes = db.writes()
        if self.mechanics.seconds is not None:
            _check_storable(db)
        self._writes = writes
        self.generated_ids = db.generated_ids
        return returned

    def _in_time(self, name: str, job: Callable[[], T]) -> T:
        seconds = self.mechanics.seconds
        if seconds is None:
            return job()
        self.running = (name, time.monotonic())
        done = start_thread(job)
        if not wait([done], seconds).done:
            raise DomainFailed(f"{name} did not return within {seconds:g} s")
        self.running = None
        return done.result()


def _check_storable(db: Database) -> None:
    for record in db.changed():
        try:
            to_json(record)
        except ValueError as error:
            raise TypeError(f"it stored what JSON cannot hold ({error})") from None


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


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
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
