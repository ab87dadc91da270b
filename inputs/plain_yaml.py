"""YAML without its surprises: `no`, `02134`, `12:30` and `2025-01-31` stay text, and so do all keys."""

import re
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)?\.[0-9]+|-?[0-9](\.[0-9]+)?[eE][-+][0-9]+",
    "merge": r"<<",
}
_PASTED = {
    "^```": "Take out the Markdown fence around it.",
    "^ *\u00a0|:\u00a0": "It has no-break spaces, as text from a web page does. Make them plain ones.",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: Any = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"^({form})$")) for tag, form in _SCALARS.items()]
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[str] = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value == "<<":
                continue
            if key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value!r} is given twice", key.start_mark)
            seen.add(key.value)
            key.tag = "tag:yaml.org,2002:str"
        return node


def parse_yaml(text: str, path: Path) -> Any:
    """Parses YAML text, or raises an InputError that names `path` and the likely fix."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}. {_advice(text)}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}.") from None


def _advice(text: str) -> str:
    for sign, advice in _PASTED.items():
        if re.search(sign, text, re.MULTILINE):
            return advice
    return "Indent with spaces, close brackets, and quote text that holds ':' or '#'."
