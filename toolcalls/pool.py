"""A pool of tools: valid, timeless and distinct, each sorted by function and domain."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from jsonschema import Draft202012Validator, SchemaError

from ..domains.json_schema import dangling_references
from ..domains.schemas import in_words, plain_name
from ..domains.tools import ToolSpec
from ..inputs.files import read_data
from ..models.embedding import Vectors, embed
from ..simulator.records.events import Stored

Reason = Literal["invalid", "exact duplicate", "time-dependent", "near duplicate"]

_TEMPORAL = re.compile(r"(^|_)(dates?|datetime|time|timestamp|today|tomorrow|day|month|year|deadline)($|_)")
_BLOCK = 512


class Removal(Stored):
    """A tool that was left out of a pool, and why."""

    name: str
    reason: Reason
    detail: str = ""


class Pool(Stored):
    """The tools that were kept, each with its function and domain, and those that were removed."""

    tools: list[dict[str, Any]]
    removed: list[Removal]

    def count(self, key: str) -> dict[str, int]:
        """How many tools have each `function`, or each `domain`, the commonest first."""
        return dict(Counter(tool[key] for tool in self.tools).most_common())


def build_pool(found: Iterable[ToolSpec | Removal], threshold: float) -> Pool:
    """Gathers tools into a pool, without invalid, time-dependent and duplicate ones.

    Of duplicates, the first is kept.
    """
    removed = list[Removal]()
    distinct = dict[str, ToolSpec]()
    for tool in found:
        if isinstance(tool, Removal):
            removed.append(tool)
            continue
        key = _identity(tool)
        if key in distinct:
            removed.append(Removal(name=tool.name, reason="exact duplicate"))
        elif removal := _invalid_or_time_dependent(tool):
            removed.append(removal)
        else:
            distinct[key] = tool

    tools = list(distinct.values())
    vectors = embed([in_words(tool) for tool in tools])
    originals = near_duplicates(vectors, threshold)
    for duplicate, original in originals.items():
        detail = f"of {tools[original].name}"
        removed.append(Removal(name=tools[duplicate].name, reason="near duplicate", detail=detail))

    categories = read_data(Path(__file__).with_name("categories.yaml"))
    nearest = {key: _nearest(vectors, kinds) for key, kinds in categories.items()}
    kept = list[dict[str, Any]]()
    for place, tool in enumerate(tools):
        if place not in originals:
            schema = tool.model_dump(include={"name", "description", "parameters"})
            kept.append(schema | {key: kinds[place] for key, kinds in nearest.items()})
    kept.sort(key=lambda tool: (tool["function"], tool["domain"], tool["name"]))
    return Pool(tools=kept, removed=removed)


def near_duplicates(vectors: Vectors, threshold: float) -> dict[int, int]:
    """Maps each row to the earlier, kept row that it is at least this close to, if there is one.

    It works a block at a time, to bound memory.
    """
    originals = dict[int, int]()
    is_kept = np.ones(len(vectors), bool)
    for start in range(0, len(vectors), _BLOCK):
        closeness = vectors[start : start + _BLOCK] @ vectors[: start + _BLOCK].T
        for row, to_all in enumerate(closeness, start):
            earlier = to_all[:row] * is_kept[:row]
            if row and earlier.max() >= threshold:
                originals[row] = int(earlier.argmax())
                is_kept[row] = False
    return originals


def _identity(tool: ToolSpec) -> str:
    """What exact duplicates have in common."""
    description = " ".join(tool.description.casefold().split())
    return json.dumps([plain_name(tool.name), description, tool.parameters], sort_keys=True)


def _invalid_or_time_dependent(tool: ToolSpec) -> Removal | None:
    properties: dict[str, dict[str, Any]] = tool.parameters.get("properties", {})
    try:
        Draft202012Validator.check_schema(tool.parameters)
    except SchemaError as error:
        return Removal(name=tool.name, reason="invalid", detail=error.message[:200])
    if unknown := [name for name in tool.parameters.get("required", ()) if name not in properties]:
        return Removal(name=tool.name, reason="invalid", detail=f"it requires {unknown[0]}, which it does not describe")
    if dangling := dangling_references(tool.parameters):
        return Removal(name=tool.name, reason="invalid", detail=f"it refers to {dangling[0]}, which it does not hold")
    for name, schema in properties.items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()
        if schema.get("format") in ("date", "date-time", "time") or _TEMPORAL.search(words):
            return Removal(name=tool.name, reason="time-dependent", detail=name)
    return None


def _nearest(vectors: Vectors, kinds: dict[str, str]) -> Sequence[str]:
    names = list(kinds)
    closeness = vectors @ embed(list(kinds.values())).T
    return [names[int(place)] for place in closeness.argmax(axis=1)]
