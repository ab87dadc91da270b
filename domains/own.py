"""A user's own domain: a folder with a policy, tools, tasks and perhaps a database."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..inputs.crashes import describe_exception
from ..inputs.errors import InputError
from ..inputs.files import read_data, read_text
from ..inputs.forms import validate
from ..inputs.user_code import DEFAULT_SECONDS, load_module
from .checks_file import ChecksFile, read_checks
from .conduct import Rule
from .database import Data, Record
from .domain import Domain
from .pronunciations import read_pronunciations
from .schema_tools import read_schema_tools
from .task_files import read_tasks
from .tools import Tool, public_functions, tools_in
from .world import Mechanics

DATA_SUFFIXES = (".yaml", ".yml", ".json", ".toml")


def load_own(folder: Path, strict_ids: bool) -> Domain:
    """Reads a user's own domain from its folder."""
    policy, mechanics, conduct = mechanics_of(folder, strict_ids)
    tasks = read_tasks(task_files(folder), mechanics)
    file = _find(folder, "pronunciations")
    said = read_pronunciations(file) if file else {}
    name = folder.resolve().name
    return Domain(name, policy, mechanics, tasks, built_in_tools=False, conduct=conduct, pronunciations=said)


def mechanics_of(folder: Path, strict_ids: bool) -> tuple[str, Mechanics, tuple[Rule, ...]]:
    """All of a domain but its tasks: the policy, the world and the rules of conduct."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. `mmtau init {folder}` writes a domain to start from.")
    policy_path = _find(folder, "policy", (".md", ".txt")) or folder / "policy.md"
    policy = read_text(policy_path)
    tools, helpers = _read_tools(folder)
    data = Data({"agent": _read_tables(folder, "db"), "customer": _read_tables(folder, "customer_db")})
    checks_path = _find(folder, "checks")
    checks = read_checks(checks_path, data.tables, tools) if checks_path else ChecksFile()
    mechanics = Mechanics(data, tools, helpers, helpers.get("sync"), strict_ids, checks.marks, DEFAULT_SECONDS)
    return policy, mechanics, checks.conduct


def task_files(folder: Path) -> list[Path]:
    """tasks.yaml, and any others whose names end so, such as refunds.tasks.yaml."""
    named = (path for path in folder.iterdir() if path.stem.lower().endswith(".tasks") and path.name[0] != ".")
    others = sorted(path for path in named if path.suffix.lower() in DATA_SUFFIXES)
    main = _find(folder, "tasks")
    if main:
        return [main, *others]
    return others or [folder / "tasks.yaml"]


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
