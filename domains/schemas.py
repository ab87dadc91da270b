"""A tool's schema, in whichever of the common spellings it comes."""

import re
from pathlib import Path
from typing import Any, cast

from ..inputs.errors import InputError
from ..inputs.forms import validate
from ..inputs.tables import read_entries
from .json_schema import with_json_types
from .tools import ToolSpec


def read_tool(written: Any, place: object) -> ToolSpec:
    """Reads one tool's schema.

    It may be OpenAI's, MCP's, Anthropic's or Bedrock's; or BFCL's, which has other names for types.
    """
    tool = validate(dict[str, Any], written, place)
    if isinstance(tool.get("function"), dict):
        tool = cast(dict[str, Any], tool["function"])
    parts = {
        "name": tool.get("name"),
        "description": tool.get("description") or "",
        "parameters": with_json_types(parameters_of(tool)),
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


def plain_name(name: str) -> str:
    """A tool's name in the form in which names are compared.

    `math.Sum` and `math_sum` are one tool: servers refuse dots, so harnesses rename them.
    """
    return re.sub(r"[\W_]", "", name.casefold())


def in_words(tool: ToolSpec) -> str:
    """What a tool's embedding is made from."""
    spaced_name = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]+", " ", tool.name)
    return f"{spaced_name.lower()}: {tool.description}"


def parameters_of(tool: dict[str, Any]) -> Any:
    """Under whichever key its provider keeps them."""
    for key in ("parameters", "inputSchema", "input_schema", "parametersJsonSchema"):
        written: Any = tool.get(key)
        if written:
            is_wrapped = isinstance(written, dict) and tool[key].keys() in ({"json"}, {"jsonSchema"})
            return next(iter(tool[key].values())) if is_wrapped else tool[key]
    return {"type": "object", "properties": {}}
