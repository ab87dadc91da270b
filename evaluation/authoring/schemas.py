"""JSON Schemas of the files that users write. They allow the short forms too, such as one value for a list."""

import ast
import inspect
from itertools import pairwise
from typing import Any, cast

from pydantic import Field, TypeAdapter

from ...domains.checks_file import ChecksFile
from ...domains.schema_tools import ToolsFile
from ...domains.task import Task
from ...domains.templates import Source
from ...inputs.errors import choose
from ...inputs.forms import Form
from ...personas.persona import Persona
from ...simulator.experiment.settings import Experiment
from ...values.language import Language

Schema = dict[str, Any]
_TEXT = {"type": "string"}
_MAY_BE_TEXT = ("Role", "Line", "Voice", "ScriptedTurn", "Source", "Price")
_NAMED_BY_DEFAULT = ("Persona", "Line", "Voice")


class TaskOrTemplate(Task):
    """One task, or a template that makes a task of each row."""

    for_each: Source | list[dict[str, Any]] | None = Field(default=None, description="The rows.")


SHAPES: dict[str, Any] = {
    "experiment": Experiment,
    "tasks": list[TaskOrTemplate],
    "persona": Persona,
    "checks": ChecksFile,
    "tools": ToolsFile,
    "language": Language,
}


def schema_of(kind: str) -> Schema:
    """`kind` is one of SHAPES."""
    exact: Schema = TypeAdapter[Any](SHAPES[choose(kind, SHAPES, "kind of file")]).json_schema()
    for shape in (exact, *exact.get("$defs", {}).values()):
        if "properties" not in shape:
            continue
        properties: dict[str, Schema] = shape["properties"]
        shape["properties"] = {name: _with_short_forms(part) for name, part in properties.items()}
        for name, description in _descriptions(shape["title"]).items():
            shape["properties"][name].setdefault("description", description)
        shape["patternProperties"] = {f"^{name.replace('_', '-')}$": {} for name in properties if "_" in name}
        shape["additionalProperties"] = False
        if shape["title"] in _NAMED_BY_DEFAULT:
            shape["required"] = [name for name in shape["required"] if name != "name"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | exact


def _descriptions(title: str) -> dict[str, str]:
    """The docstrings under a form's fields. Reading them takes the source, which would slow every command."""
    form = next(
        (form for form in _with_subclasses(Form) if form.__name__ == title and "mmtau." in form.__module__), None
    )
    found: dict[str, str] = {}
    for base in form.__mro__[: form.__mro__.index(Form)] if form else ():
        (definition,) = ast.parse(inspect.getsource(base)).body
        for field, following in pairwise(cast(ast.ClassDef, definition).body):
            match field, following:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = text
                case _:
                    pass
    return found


def _with_subclasses(form: type[Form]) -> list[type[Form]]:
    return [form, *(each for subclass in form.__subclasses__() for each in _with_subclasses(subclass))]


def _with_short_forms(part: Schema) -> Schema:
    part = {key: value for key, value in part.items() if key != "title"}
    notes = {key: part.pop(key) for key in ("description", "default") if key in part}
    if "anyOf" in part:
        return notes | {"anyOf": [_with_short_forms(option) for option in part["anyOf"]]}
    if isinstance(inner := part.get("additionalProperties"), dict):
        part["additionalProperties"] = _with_short_forms(cast(Schema, inner))
    if part.get("type") == "array" and "items" in part:
        item = _with_short_forms(part["items"])
        with_commas = [] if "$ref" in item else [_TEXT]
        return notes | {"anyOf": [part | {"items": item}, item, *with_commas]}
    if part.get("$ref", "").rpartition("/")[2] in _MAY_BE_TEXT:
        return notes | {"anyOf": [part, _TEXT]}
    if part.get("type") == "string" and "enum" not in part:
        part["type"] = ["string", "number"]
    return notes | part
