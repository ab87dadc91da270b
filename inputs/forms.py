"""Typed shapes for what users write, with errors that name the place and the fix."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from .errors import InputError, suggest

T = TypeVar("T")
MOST_PROBLEMS_SHOWN = 3


class Form(BaseModel):
    """The base of every shape that users write by hand.

    It is immutable. Keys may come in any letter case, and an unknown one is refused with a suggestion.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        tidy: dict[str, Any] = {}
        for written, value in cast(dict[Any, Any], data).items():
            key = re.sub(r"[-\s]", "_", str(written).strip().lower())
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {written!r}. {suggest(key, cls.model_fields)}")
            if key in tidy:
                raise ValueError(f"{key!r} is given twice. Keep one.")
            tidy[key] = value
        # A key left blank means the default.
        return {key: value for key, value in tidy.items() if value is not None}


def _as_list(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return cast(Any, value)
    return [value]


def split_commas(value: Any) -> list[Any]:
    """Reads `a, b`, `a;b` and `[a, b]` alike as a list, without repeats."""
    parts: list[Any] = []
    for item in _as_list(value):
        for part in _split_text(item):
            if part != "" and part not in parts:
                parts.append(part)
    return parts


def _split_text(item: Any) -> list[Any]:
    if isinstance(item, str):
        return re.split(r"\s*[,;]\s*", item.strip())
    return [item]


def _lower_case(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip().lower()
    return value


OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
CommaSeparated = Annotated[tuple[T, ...], BeforeValidator(split_commas)]
AnyCase = Annotated[T, BeforeValidator(_lower_case)]


def validate(shape: type[T], data: Any, source: object) -> T:
    """`data` as `shape`, or an InputError that begins with `source`."""
    try:
        return TypeAdapter(shape).validate_python(data)
    except ValidationError as error:
        raise InputError(f"{source}: {describe_problems(error)}") from None


def describe_problems(error: ValidationError) -> str:
    """Each problem as `place: what is wrong`. Entries of a list are counted from 1."""
    problems: list[str] = []
    for problem in error.errors()[:MOST_PROBLEMS_SHOWN]:
        place = " > ".join(_describe_step(step) for step in problem["loc"])
        match problem["type"]:
            case "value_error":
                what = problem["msg"].removeprefix("Value error, ")
            case "missing":
                what = "is missing."
            case "extra_forbidden":
                what = "is not expected here."
            case "model_type" | "dict_type":
                what = f"expected `key: value` pairs, not {problem['input']!r:.60}."
            case "too_short":
                what = "needs at least one value."
            case _:
                what = f"{problem['msg'].replace('Input should', 'should')}, not {problem['input']!r:.60}."
        if place:
            what = f"{place}: {what}"
        problems.append(what)
    return " ".join(problems)


def _describe_step(step: int | str) -> str:
    if isinstance(step, int):
        return f"entry {step + 1}"
    return step


@contextmanager
def expecting(what: str, place: object) -> Generator[None]:
    """Turns a failed look-up in another program's file into an InputError.

    Such a file has no form of ours to be checked against.
    """
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{place}: not in the format of {what}: {problem}.") from None


def optional(default: Any = None) -> Any:
    """A field that is not written at its default, so that what was stored before it existed keeps its digest."""
    return Field(default=default, repr=False, exclude_if=lambda value: value == default)
