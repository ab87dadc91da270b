"""YAML without its surprises: `no`, `02134`, `12:30` and `2025-01-31` stay text, and so do all keys."""

import re
from itertools import chain
from math import inf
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


MOST_CHARACTERS = 8_000_000
"""With every alias written out. A few lines of them can stand for billions."""
_ID_AS_COMMENT = re.compile(r" +#(?:[A-Z]{0,4}[-_]?\d|[a-z]{1,4}\d{3})\S*")
_THOUSANDS = re.compile(r",(\d{3})(?!\d)( ?[^\s\d,.\]}])?")
_ENDS_IN_AN_AMOUNT = re.compile(r"[$€£¥₹ ]\d{1,3}$")


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: Any = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"^({form})$")) for tag, form in _SCALARS.items()]
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._text = text

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        if node.style is None:
            _check_whole(node, self._text)
        return node

    def compose_document(self) -> yaml.Node | None:
        document = super().compose_document()
        if document and _expanded_size(document, {}) > MOST_CHARACTERS:
            raise yaml.YAMLError(f"its aliases stand for over {MOST_CHARACTERS:,} characters, or for themselves")
        return document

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


class _CutShort(yaml.MarkedYAMLError):
    """Valid YAML, in which a value does not end where its author meant it to."""


def _check_whole(node: yaml.ScalarNode, text: str) -> None:
    end = node.end_mark.index
    value: str = node.value
    is_number = re.fullmatch(r"-?[\d.]+", value)
    if not is_number and (comment := _ID_AS_COMMENT.match(text, end)):
        problem = f"{comment[0].strip()} and what follows it would be lost, as # starts a comment"
        raise _CutShort(None, None, problem, node.end_mark)
    group = _THOUSANDS.match(text, end)
    if not group:
        return
    is_grouped_number = is_number and len(value) <= 3 and (group[1].startswith("0") or group[2])
    if is_grouped_number or _ENDS_IN_AN_AMOUNT.search(value):
        raise _CutShort(None, None, f"{value},{group[1]} would be split at its comma", node.end_mark)


def _expanded_size(node: yaml.Node, known: dict[int, float]) -> float:
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if id(node) not in known:
        known[id(node)] = inf  # until it is known, as it may hold itself
        parts: Any = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        known[id(node)] = 1 + sum(_expanded_size(part, known) for part in parts)
    return known[id(node)]


def parse_yaml(text: str, path: Path) -> Any:
    """Parses YAML text, or raises an InputError that names `path` and the likely fix."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        if isinstance(error, _CutShort):
            raise InputError(f"{path}{line}: {error.problem}. Put the whole value in quotes.") from None
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}. {_advice(text)}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}.") from None


def _advice(text: str) -> str:
    for sign, advice in _PASTED.items():
        if re.search(sign, text, re.MULTILINE):
            return advice
    return "Indent with spaces, close brackets, and quote text that holds ':' or '#'."
