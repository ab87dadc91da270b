"""Tools: typed Python functions that a player can call by name."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Annotated, Any, Literal, Protocol, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from ..inputs.forms import describe_problems, optional
from .task import Side

Effect = Literal["read", "write", "needs_confirmation", "irreversible", "hand_over"]
"""What a call does. An irreversible one needs confirmation too."""

FreeText = Annotated[str, "free text"]
"""An argument whose wording is the caller's own: never compared, and never a critical field."""


BAD_ARGUMENTS = "Bad arguments."


class ToolError(Exception):
    """Raise it in a tool to refuse the call. The caller reads the message, and the world stays as it was."""


class BackendDown(Exception):
    """What stands behind a tool cannot answer. That is not the agent's failure, so it is no tool error."""


class DomainFailed(Exception):
    """A domain's own code hung, or crashed outside a tool. That is not the agent's failure either."""


class ToolSpec(BaseModel, frozen=True, defer_build=True):
    """All that can be known of a tool without running it."""

    name: str
    description: str
    parameters: dict[str, Any]
    side: Side = "agent"
    effect: Effect = "read"
    free_text: tuple[str, ...] = ()
    is_distractor: bool = False
    ordered: tuple[str, ...] = optional(())
    """The arguments that are lists whose order counts."""

    @property
    def needs_confirmation(self) -> bool:
        return self.effect in ("needs_confirmation", "irreversible")

    @property
    def writes(self) -> bool:
        return self.effect not in ("read", "hand_over")

    @property
    def callable_name(self) -> str:
        """Servers refuse names with dots or spaces."""
        return re.sub(r"[^\w-]", "_", self.name)

    def openai_schema(self) -> dict[str, Any]:
        function = {"name": self.callable_name} | self.model_dump(include={"description", "parameters"})
        return {"type": "function", "function": function}


class Tool(Protocol):
    """Anything that a player can call: a function, or a schema with canned results."""

    @property
    def spec(self) -> ToolSpec: ...

    def run(self, db: Any, arguments: dict[str, Any]) -> Any:
        """Check the arguments, then act."""
        ...


@dataclass(frozen=True)
class FunctionTool:
    """What `@tool` makes of a function. Its schema comes from the type annotations."""

    function: Callable[..., Any]
    side: Side
    effect: Effect

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @property
    def spec(self) -> ToolSpec:
        return self._spec

    @cached_property
    def _spec(self) -> ToolSpec:
        hints = get_type_hints(self.function, include_extras=True)
        return ToolSpec(
            name=self.function.__name__,
            description=" ".join((inspect.getdoc(self.function) or "").split()),
            parameters=_without_titles(self._arguments.model_json_schema()),
            side=self.side,
            effect=self.effect,
            free_text=tuple(name for name, hint in hints.items() if FreeText in (hint, *get_args(hint))),
        )

    def run(self, db: Any, arguments: dict[str, Any]) -> Any:
        try:
            checked = self._arguments.model_validate_json(json.dumps(arguments))
        except ValidationError:
            checked = self._with_whole_numbers(arguments)
        return self.function(db, **dict(checked))

    def _with_whole_numbers(self, arguments: dict[str, Any]) -> BaseModel:
        """To JSON Schema, and so to a model, 1.0 is an integer."""
        whole = json.loads(json.dumps(arguments), parse_float=_int_if_whole)
        try:
            return self._arguments.model_validate_json(json.dumps(whole))
        except ValidationError as error:
            raise ToolError(f"{BAD_ARGUMENTS} {describe_problems(error)}") from None

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        _database, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (hints.get(p.name, Any), ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, protected_namespaces=())
        return create_model(self.function.__name__, __config__=config, **fields)


def tool(effect: Effect = "read", *, side: Side = "agent") -> Callable[[Callable[..., Any]], FunctionTool]:
    """Make a function a tool. Its first parameter is the database; its docstring is its description."""
    return lambda function: FunctionTool(function, side, effect)


def tools_in(*modules: ModuleType) -> dict[str, Tool]:
    """The tools that these modules define, by name."""
    found = (value for module in modules for value in vars(module).values())
    return {value.function.__name__: value for value in found if isinstance(value, FunctionTool)}


def public_functions(module: ModuleType) -> dict[str, Callable[..., Any]]:
    """The plain functions that a module defines: a domain's set-up steps and assertions."""
    functions = inspect.getmembers(module, inspect.isfunction)
    return {name: f for name, f in functions if f.__module__ == module.__name__ and not name.startswith("_")}


def _int_if_whole(written: str) -> float:
    number = float(written)
    return int(number) if number.is_integer() else number


def _without_titles(schema: dict[str, Any]) -> dict[str, Any]:
    """Titles only repeat the names, and every request would pay for them."""
    schema = {key: value for key, value in schema.items() if key != "title"}
    for group in ("properties", "$defs"):
        if group in schema:
            schema[group] = {name: _without_titles(part) for name, part in schema[group].items()}
    return schema
