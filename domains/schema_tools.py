"""Tools that a team has only as OpenAI schemas, with results canned or forwarded to their test backend."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from jsonschema import Draft202012Validator, SchemaError
from pydantic import Field

from ..inputs.errors import InputError
from ..inputs.files import MEGABYTE, read_data
from ..inputs.forms import AnyCase, CommaSeparated, Form, OneOrMore, optional, validate
from ..inputs.keys import read_key
from ..values.equality import same_argument
from .json_schema import as_plain_object, dangling_references
from .task import Side
from .tools import BAD_ARGUMENTS, BackendDown, Effect, Tool, ToolError, ToolSpec

BACKEND_SECONDS = 30
MAX_RESULT_BYTES = MEGABYTE
_BACKEND_DOWN_STATUSES = (401, 403, 429, 502, 503, 504)


class CannedResult(Form):
    """The fixed answer to tool calls whose arguments match `when`."""

    when: dict[str, Any] = Field(default_factory=dict[str, Any])
    result: Any = ""
    error: str | None = None


class Entry(Form):
    """One tool, as a tools file describes it."""

    name: str = Field(pattern=r"^[\w-]{1,64}$")
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object", "properties": {}})
    side: AnyCase[Side] = "agent"
    effect: AnyCase[Effect] = "read"
    guessed: bool = optional(False)
    """Nobody has checked the effect yet."""
    free_text: CommaSeparated[str] = ()
    ordered: CommaSeparated[str] = optional(())
    results: OneOrMore[CannedResult] = ()


class ToolsFile(Form):
    """A tools file: the tools, and the backend that answers what no canned result does."""

    tools: tuple[Entry, ...]
    backend: str | None = Field(default=None, pattern=r"^https?://")
    key_env: str | None = None
    """The environment variable that holds the backend's bearer token."""


@dataclass(frozen=True)
class SchemaTool:
    """A tool with no code of its own, which answers from canned results or from a backend."""

    spec: ToolSpec
    results: tuple[CannedResult, ...]
    file: ToolsFile

    def run(self, db: Any, arguments: dict[str, Any]) -> Any:
        """Checks the arguments, then answers with the first canned result that matches, or asks the backend."""
        check_arguments(self.spec, arguments)
        if canned := self.canned_for(arguments):
            if canned.error:
                raise ToolError(canned.error)
            return canned.result
        if self.file.backend:
            return self._forward(self.file.backend, arguments)
        raise ToolError("Nothing matches those arguments.")

    def canned_for(self, arguments: dict[str, Any]) -> CannedResult | None:
        """The first canned result that matches."""
        ordered = self.spec.ordered
        for canned in self.results:
            if all(same_argument(value, arguments.get(key), key in ordered) for key, value in canned.when.items()):
                return canned
        return None

    def _forward(self, backend: str, arguments: dict[str, Any]) -> str:
        body = json.dumps(arguments).encode()
        key = read_key(self.file.key_env) if self.file.key_env else None
        url = f"{backend.rstrip('/')}/{self.spec.name}"
        request = Request(url, body, {"Content-Type": "application/json"})
        if key:
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        try:
            with urlopen(request, timeout=BACKEND_SECONDS) as response:
                return _read_body(response, key)
        except HTTPError as error:
            with error:
                if error.code in _BACKEND_DOWN_STATUSES:
                    raise BackendDown(f"{backend} answered {error.code} {error.reason}") from None
                raise ToolError(_read_body(error, key) or error.reason) from None
        except OSError as error:
            raise BackendDown(f"{backend} cannot be reached: {error}") from None


def check_arguments(tool: ToolSpec, arguments: dict[str, Any]) -> None:
    """Raises ToolError unless they fit the tool's schema."""
    validator: Any = Draft202012Validator({"additionalProperties": False} | tool.parameters)
    if problem := next(validator.iter_errors(arguments), None):
        raise ToolError(f"{BAD_ARGUMENTS} {problem.json_path}: {problem.message}.")


def guessed_effects(tools: Mapping[str, Tool]) -> tuple[str, ...]:
    """The names of the tools whose effect is still a guess."""
    files = (tool.file for tool in tools.values() if isinstance(tool, SchemaTool))
    file = next(files, ToolsFile(tools=()))
    return tuple(entry.name for entry in file.tools if entry.guessed and isinstance(tools[entry.name], SchemaTool))


def reaches_backend(tool: Tool, arguments: dict[str, Any]) -> bool:
    """Whether this tool call would go to a real server."""
    return isinstance(tool, SchemaTool) and bool(tool.file.backend) and not tool.canned_for(arguments)


def read_schema_tools(path: Path) -> dict[str, Tool]:
    """Reads the tools of a tools file, by name."""
    file = validate(ToolsFile, read_data(path), path)
    if file.key_env and not os.environ.get(file.key_env):
        raise InputError(f"{path}: key_env names {file.key_env}, which is not set. Set it, or drop key_env.")
    tools: dict[str, Tool] = {}
    for entry in file.tools:
        check_schema(entry, path)
        if not entry.results and not file.backend:
            raise InputError(f"{path}: {entry.name} has no results. Add some, or name a backend.")
        fields: dict[str, Any] = entry.model_dump(exclude={"results"})
        spec = ToolSpec.model_validate(fields | {"parameters": as_plain_object(entry.parameters)})
        tools[entry.name] = SchemaTool(spec, entry.results, file)
    return tools


def check_schema(entry: Entry, path: Path) -> None:
    """Refuses a tool whose parameters are not a valid JSON Schema."""
    try:
        Draft202012Validator.check_schema(entry.parameters)
    except SchemaError as error:
        raise InputError(f"{path}: {entry.name}: parameters is no JSON Schema: {error.message}.") from None
    if dangling := dangling_references(entry.parameters):
        raise InputError(f"{path}: {entry.name}: its $ref {dangling[0]!r} leads nowhere. Put that schema under $defs.")


def _read_body(response: Any, key: str | None) -> str:
    body: bytes = response.read(MAX_RESULT_BYTES + 1)
    if len(body) > MAX_RESULT_BYTES:
        raise ToolError(f"The result is larger than {MAX_RESULT_BYTES // MEGABYTE} MB.")
    text = body.decode(errors="replace")
    if key:
        return text.replace(key, "[key]")
    return text
