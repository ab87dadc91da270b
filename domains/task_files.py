"""Reading the task files that users write."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..inputs.errors import InputError
from ..inputs.files import read_data
from ..inputs.forms import validate
from .database import Record
from .domain import complete
from .task import Action, Assertion, CheckKind, ScriptedTurn, Task
from .templates import expanded
from .world import Mechanics


def read_tasks(paths: Sequence[Path], mechanics: Mechanics) -> tuple[Task, ...]:
    """The tasks of these files, with their templates filled."""
    tasks = [task for path in paths for task in _tasks_in(path, mechanics)]
    return complete(tasks, mechanics, ", ".join(map(str, paths)))


def _tasks_in(path: Path, mechanics: Mechanics) -> list[Task]:
    tasks: list[Task] = []
    for number, entry in enumerate(validate(list[Any], read_data(path), path), 1):
        for written in expanded(entry, mechanics.data.tables, path):
            task = filled_in(validate(Task, written, f"{path}: entry {number}"), mechanics)
            scripts = {code: _with_recordings(script, path) for code, script in (task.scripts or {}).items()}
            found = {"script": _with_recordings(task.script, path), "scripts": scripts or None}
            tasks.append(task.model_copy(update=found))
    return tasks


def _with_recordings(script: Sequence[ScriptedTurn], path: Path) -> tuple[ScriptedTurn, ...]:
    return tuple(_with_audio_found(turn, path) for turn in script)


def _with_audio_found(turn: ScriptedTurn, path: Path) -> ScriptedTurn:
    if not turn.audio:
        return turn
    audio = (path.parent / turn.audio).absolute()
    if not audio.is_file():
        raise InputError(f"{path}: the audio file {turn.audio} is missing. Give its path from this file's folder.")
    return turn.model_copy(update={"audio": str(audio)})


def filled_in(task: Task, mechanics: Mechanics) -> Task:
    """The task with what its file need not spell out."""
    update: dict[str, Any] = {"checks": task.checks or _default_checks(task, mechanics)}
    for part in ("setup", "actions", "forbidden", "assertions"):
        update[part] = tuple(_typed(step, mechanics) for step in getattr(task, part))
    return task.model_copy(update=update)


def _default_checks(task: Task, mechanics: Mechanics) -> tuple[CheckKind, ...]:
    if task.assertions:
        return ("assertions",)
    if "actions" not in task.model_fields_set:
        return ()
    known = [action.name for action in task.actions if action.name in mechanics.tools]
    keeps_state = mechanics.data.tables and all(map(mechanics.keeps_state, known)) and not task.results
    return ("state",) if keeps_state else ("calls",)


def _typed(step: Action | Assertion, mechanics: Mechanics) -> Action | Assertion:
    """YAML cannot know that `zip: 19122` is text, or whose tool an action is. The tool does."""
    if step.name in mechanics.helpers:
        hints = get_type_hints(inspect.unwrap(mechanics.helpers[step.name]))
        arguments = {key: _coerced(hints.get(key, Any), value) for key, value in step.arguments.items()}
        return step.model_copy(update={"arguments": arguments})
    if step.name not in mechanics.tools:
        return step
    spec = mechanics.tools[step.name].spec
    schemas = spec.parameters.get("properties", {})
    arguments = {key: _coerced(_type_hint(schemas.get(key, {})), value) for key, value in step.arguments.items()}
    return step.model_copy(update={"arguments": arguments, "side": spec.side})


def _type_hint(schema: Record) -> Any:
    options = schema.get("anyOf", [schema])
    written: list[Any] = [option.get("type") for option in options]
    listed = [cast(list[Any], kind) if isinstance(kind, list) else [kind] for kind in written]
    kinds = [kind for some in listed for kind in some if kind != "null"]
    if kinds == ["string"]:
        return str
    if kinds == ["boolean"]:
        return bool
    if kinds == ["integer"]:
        return int
    if kinds == ["number"]:
        return int | float
    if kinds == ["array"] and cast(Record, schema.get("items", {})).get("type") == "string":
        return list[str]
    return Any


def _coerced(hint: Any, value: Any) -> Any:
    is_number_as_text = hint in (int, int | float) and isinstance(value, str)  # as from a CSV file
    if hint not in (str, bool, list[str]) and not is_number_as_text:
        return value
    try:
        return TypeAdapter[Any](hint, config=ConfigDict(coerce_numbers_to_str=True)).validate_python(value)
    except ValidationError:
        return value  # `mmtau tasks --check` shows the tool's own complaint
