"""A tool's schema, in whichever of the common spellings it comes."""

import json
import re
from pathlib import Path
from typing import Any, cast

from ..inputs.errors import InputError
from ..inputs.forms import validate
from ..inputs.tables import read_entries
from .tools import ToolSpec

_PYTHON_TYPES = {
    "dict": "object",
    "float": "number",
    "tuple": "array",
    "list": "array",
    "str": "string",
    "int": "integer",
    "bool": "boolean",
}


def read_tool(written: Any, place: object) -> ToolSpec:
    """Reads one tool's schema.

    It may be OpenAI's, with or without its wrapper; MCP's; or BFCL's, which has Python's names for types.
    """
    tool = validate(dict[str, Any], written, place)
    if isinstance(tool.get("function"), dict):
        tool = cast(dict[str, Any], tool["function"])
    parts = {
        "name": tool.get("name"),
        "description": tool.get("description") or "",
        "parameters": _with_json_types(_parameters_of(tool)),
    }
    spec = validate(ToolSpec, parts, place)
    if not plain_name(spec.name):
        raise InputError(f"{place}: a tool has no name. Give it one.")
    validate(dict[str, dict[str, Any]], spec.parameters.get("properties", {}), f"{place}: {spec.name}: properties")
    validate(list[str], spec.parameters.get("required", []), f"{place}: {spec.name}: required")
    return spec


def read_tools(path: Path) -> list[ToolSpec]:
    """Reads every tool schema in a file."""
    return [read_tool(entry, place) for place, entry in read_entries(path, within="tools")]


def dangling_references(tool: ToolSpec) -> list[str]:
    """Each `$ref` that leads outside the tool's own definitions, as those of an OpenAPI export do."""
    defined = {"#"}
    for group in ("$defs", "definitions"):
        names = tool.parameters.get(group) or ()
        defined.update(f"#/{group}/{name}" for name in names)
    targets = re.findall(r'"\$ref": "(.*?)"', json.dumps(tool.parameters))
    return [target for target in targets if target not in defined]


def plain_name(name: str) -> str:
    """A tool's name in the form in which names are compared.

    `math.Sum` and `math_sum` are one tool: servers refuse dots, so harnesses rename them.
    """
    return re.sub(r"[\W_]", "", name.casefold())


def in_words(tool: ToolSpec) -> str:
    """What a tool's embedding is made from."""
    spaced_name = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]+", " ", tool.name)
    return f"{spaced_name.lower()}: {tool.description}"


def _parameters_of(tool: dict[str, Any]) -> Any:
    for key in ("parameters", "inputSchema", "input_schema"):
        if tool.get(key):
            return tool[key]
    return {"type": "object", "properties": {}}


def _with_json_types(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    fixed: dict[str, Any] = dict(cast(dict[str, Any], schema))
    kind = fixed.get("type")
    if isinstance(kind, str):
        fixed["type"] = _PYTHON_TYPES.get(kind.lower(), kind.lower())
    if fixed.get("type") == "any":
        del fixed["type"]
    properties = fixed.get("properties")
    if isinstance(properties, dict):
        fixed["properties"] = {name: _with_json_types(part) for name, part in cast(dict[str, Any], properties).items()}
    if "items" in fixed:
        fixed["items"] = _with_json_types(fixed["items"])
    return fixed
