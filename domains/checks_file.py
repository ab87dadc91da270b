"""A domain's checks.yaml: its marks, and its rules of conduct."""

import inspect
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..inputs.errors import InputError, suggest
from ..inputs.files import read_data
from ..inputs.forms import OneOrMore, validate
from .conduct import Rule
from .marks import Marks
from .schema_tools import SchemaTool
from .tools import FunctionTool, Tool


class ChecksFile(Marks):
    """All that the file may hold."""

    conduct: OneOrMore[Rule] = ()

    @property
    def marks(self) -> Marks:
        return Marks(**self.model_dump(exclude={"conduct"}))


def read_checks(path: Path, tables: Mapping[str, Any], tools: Mapping[str, Tool]) -> ChecksFile:
    """Refuses a name that the domain lacks, as a misspelt one would check nothing."""
    file = validate(ChecksFile, read_data(path), path)
    for mark in file.all:
        owner, _, argument = mark.partition(".")
        if owner in tables:
            continue
        if owner not in tools:
            raise InputError(f"{path}: {mark!r} names no table or tool. {suggest(owner, [*tables, *tools])}")
        arguments = tools[owner].spec.parameters.get("properties", {})
        if argument not in arguments:
            raise InputError(f"{path}: {mark!r} names no argument of {owner}. {suggest(argument, arguments)}")
        if mark in file.decimals:
            raise InputError(f"{path}: decimals are for stored fields, and {mark!r} is an argument.")
    agents_tools = [name for name, tool in tools.items() if tool.spec.side == "agent"]
    for name in (name for rule in file.conduct for name in rule.tools):
        if name not in agents_tools:
            raise InputError(
                f"{path}: a rule names {name!r}, which is no tool of the agent. {suggest(name, agents_tools)}"
            )
    for name in (name for rule in file.conduct for name in (*rule.owner, *rule.private)):
        if not _may_be_returned(name, tables, tools):
            raise InputError(
                f"{path}: a rule names the field {name!r}, which no record or tool has. Check its spelling."
            )
    return file


def _may_be_returned(field: str, tables: Mapping[str, Any], tools: Mapping[str, Tool]) -> bool:
    """A backend may return anything."""
    sources = [str(tables)]
    for tool in tools.values():
        if isinstance(tool, SchemaTool) and tool.file.backend:
            return True
        module = inspect.getmodule(tool.function) if isinstance(tool, FunctionTool) else None
        sources.append(inspect.getsource(module) if module else str(tool))
    return any(re.search(rf"\b{re.escape(field)}\b", source) for source in sources)


@cache
def built_in_rules(domain: str) -> tuple[Rule, ...]:
    """The rules of retail or telecom. They hold for tau2-bench's data too."""
    path = Path(__file__).with_name(domain) / "checks.yaml"
    return validate(ChecksFile, read_data(path), path).conduct
