"""A user's own domain: a folder with a policy, tools, tasks and perhaps a database."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..inputs.crashes import describe_exception
from ..inputs.errors import InputError
from ..inputs.files import read_data, read_text
from ..inputs.forms import validate
from ..inputs.user_code import DEFAULT_SECONDS, load_module
from .checks_file import ChecksFile, read_checks
from .database import Data, Record
from .domain import Domain, complete
from .schema_tools import read_schema_tools
from .task import Action, Assertion, CheckKind, Task
from .tools import Tool, public_functions, tools_in
from .world import Mechanics

DATA_SUFFIXES = (".yaml", ".yml", ".json", ".toml")


def load_own(folder: Path, strict_ids: bool) -> Domain:
    """Reads a user's own domain from its folder."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. `mmtau init {folder}` writes a domain to start from.")
    policy_path = _find(folder, "policy", (".md", ".txt")) or folder / "policy.md"
    policy = read_text(policy_path)
    tools, helpers = _read_tools(folder)
    data = Data({"agent": _read_tables(folder, "db"), "customer": _read_tables(folder, "customer_db")})
    checks_path = _find(folder, "checks")
    checks = read_checks(checks_path, data.tables, tools) if checks_path else ChecksFile()
    mechanics = Mechanics(data, tools, helpers, helpers.get("sync"), strict_ids, checks.marks, DEFAULT_SECONDS)
    tasks_path = _find(folder, "tasks") or folder / "tasks.yaml"
    written = validate(list[Task], read_data(tasks_path), tasks_path)
    filled = [_fill_in(task, mechanics) for task in written]
    tasks = complete(filled, mechanics, tasks_path)
    return Domain(folder.resolve().name, policy, mechanics, tasks, built_in_tools=False, conduct=checks.conduct)


def _find(folder: Path, stem: str, suffixes: tuple[str, ...] = DATA_SUFFIXES) -> Path | None:
    found = sorted(path for path in folder.iterdir() if path.stem.lower() == stem and path.suffix.lower() in suffixes)
    if len(found) > 1:
        raise InputError(f"{folder}: holds both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


def _read_tables(folder: Path, stem: str) -> Record:
    path = _find(folder, stem)
    if not path:
        return {}
    return validate(dict[str, dict[str, Any]], read_data(path), path)


def _read_tools(folder: Path) -> tuple[dict[str, Tool], dict[str, Callable[..., Any]]]:
    code = _find(folder, "tools", (".py",))
    schemas = _find(folder, "tools")
    tools = read_schema_tools(schemas) if schemas else {}
    if code is None:
        return tools, {}
    module = load_module(code)
    for name, tool in tools_in(module).items():
        try:
            tools[tool.spec.name] = tool
        except Exception as error:
            reason = describe_exception(error).splitlines()[0]
            raise InputError(
                f"{code}: {name} cannot be a tool ({reason}). Its first "
                "parameter is the database, and the others need types that JSON can hold."
            ) from error
    return tools, public_functions(module)


def _fill_in(task: Task, mechanics: Mechanics) -> Task:
    """Fill in what a task file need not spell out."""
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
    keeps_state = mechanics.data.tables and all(map(mechanics.keeps_state, known))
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
    kinds = [option.get("type") for option in options if option.get("type") != "null"]
    if kinds == ["string"]:
        return str
    if kinds == ["boolean"]:
        return bool
    if kinds == ["array"] and cast(Record, schema.get("items", {})).get("type") == "string":
        return list[str]
    return Any


def _coerced(hint: Any, value: Any) -> Any:
    if hint not in (str, bool, list[str]):
        return value
    try:
        return TypeAdapter[Any](hint, config=ConfigDict(coerce_numbers_to_str=True)).validate_python(value)
    except ValidationError:
        return value  # `mmtau tasks --check` shows the tool's own complaint
