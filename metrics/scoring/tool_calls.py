"""Predicted tool calls against expected ones, as UniToolCall scores them."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, cast

from pydantic import Field
from rapidfuzz.distance import LCSseq

from ...domains.schemas import plain_name
from ...domains.tools import ToolSpec
from ...inputs.forms import Form
from .count import Count

ROUGE_THRESHOLD = 0.7
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,10})(\.\d+)?")
_ABSENT = object()


class Call(Form):
    """A tool call that is expected, or that a model has predicted."""

    name: str
    arguments: dict[str, Any] = Field(default_factory=dict[str, Any])
    accepts: dict[str, list[Any]] = Field(default_factory=dict[str, list[Any]])
    """For an expected call, other values of an argument that are as right."""
    optional: tuple[str, ...] = ()
    """For an expected call, the arguments that may be left out."""
    observation: str | None = None


@dataclass(frozen=True)
class Matches:
    """How many tool calls each side has, and how many pair up: by name, strictly, and flexibly."""

    predicted: int
    expected: int
    names: int
    strict: int
    flexible: int

    @property
    def same_tools(self) -> bool:
        return self.names == self.predicted == self.expected

    @property
    def exact(self) -> bool:
        return self.strict == self.predicted == self.expected


def match(expected: Sequence[Call], predicted: Sequence[Call], tools: Mapping[str, ToolSpec]) -> Matches:
    """Counts the predicted tool calls that pair up with expected ones.

    Order does not count, and each tool call is matched at most once. `tools` give the defaults of arguments.
    """

    def pairs(flexibly: bool) -> int:
        def fits(gold: Call, guess: Call) -> bool:
            return same_tool(gold, guess) and all(arguments_right(gold, guess, tools.get(gold.name), flexibly).values())

        return _most_pairs(expected, predicted, fits)

    return Matches(
        predicted=len(predicted),
        expected=len(expected),
        names=_most_pairs(expected, predicted, same_tool),
        strict=pairs(flexibly=False),
        flexible=pairs(flexibly=True),
    )


def call_counts(found: Matches) -> dict[str, Count]:
    """UniToolCall's four scores and recall, by tool call. One has Strict Precision only if its whole turn has."""
    return {
        "sp": Count(found.names if found.same_tools else 0, found.predicted),
        "fp": Count(found.names, found.predicted),
        "spa": Count(found.strict, found.predicted),
        "fpa": Count(found.flexible, found.predicted),
        "recall": Count(found.names, found.expected),
    }


def same_tool(gold: Call, guess: Call) -> bool:
    """Whether two tool calls name one tool, however the name is punctuated."""
    return plain_name(gold.name) == plain_name(guess.name)


def arguments_right(gold: Call, guess: Call, tool: ToolSpec | None, flexibly: bool = False) -> dict[str, bool]:
    """Whether the guess is right, for each argument that either tool call has.

    One that is left out, or null, stands for its default.
    """
    properties: dict[str, Any] = tool.parameters.get("properties", {}) if tool else {}
    found: dict[str, bool] = {}
    for name in gold.arguments | guess.arguments:
        schema: dict[str, Any] = {}
        if type(properties.get(name)) is dict:
            schema = properties[name]
        wanted = _or_default(gold.arguments.get(name), schema)
        given = _or_default(guess.arguments.get(name), schema)
        accepted = (wanted, *gold.accepts.get(name, ()))
        rightly_left_out = name in gold.optional and guess.arguments.get(name) is None
        found[name] = rightly_left_out or any(_same(value, given, flexibly) for value in accepted)
    return found


def rouge_l(first: str, second: str) -> float:
    """How alike two texts are, from 0 to 1: the F1 of their longest common subsequence of words."""
    ours = re.findall(r"\w+", _folded(first))
    theirs = re.findall(r"\w+", _folded(second))
    if not ours or not theirs:
        return 0.0
    return 2 * LCSseq.similarity(ours, theirs) / (len(ours) + len(theirs))


def _or_default(value: Any, schema: dict[str, Any]) -> Any:
    if value is not None:
        return value
    default = schema.get("default")
    return _ABSENT if default is None else default


def _same(wanted: Any, given: Any, flexibly: bool) -> bool:
    if isinstance(wanted, list | tuple) and isinstance(given, list | tuple):
        ours = cast(Sequence[Any], wanted)
        theirs = cast(Sequence[Any], given)
        return len(ours) == len(theirs) and all(_same(*pair, flexibly) for pair in zip(ours, theirs, strict=True))
    if isinstance(wanted, dict) and isinstance(given, dict):
        left = cast(dict[str, Any], wanted)
        right = cast(dict[str, Any], given)
        return left.keys() == right.keys() and all(_same(left[key], right[key], flexibly) for key in left)
    first = _normalised(wanted)
    second = _normalised(given)
    if type(first) is not type(second):
        return False
    if type(first) is float:
        return math.isclose(first, second, rel_tol=1e-12)
    if flexibly and type(first) is str and rouge_l(first, second) >= ROUGE_THRESHOLD:
        return True
    return first == second


def _normalised(value: Any) -> Any:
    """`" 5 "` is 5.0 and `"True"` is True, but `"02134"` stays text."""
    if isinstance(value, str):
        text = _folded(value)
        if _NUMBER.fullmatch(text):
            return float(text)
        return {"true": True, "false": False}.get(text, text)
    is_long_and_whole = type(value) in (int, float) and abs(value) >= 10**11 and value % 1 == 0
    if is_long_and_whole:  # it may be an identifier, in which every digit counts
        if isinstance(value, int):
            return str(value)
        return str(int(Decimal(repr(value))))
    return float(value) if type(value) is int else value


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _most_pairs(expected: Sequence[Call], predicted: Sequence[Call], fits: Callable[[Call, Call], bool]) -> int:
    """A largest matching, by augmenting paths. Taking the first that fits could use up another's only partner."""
    options = [[place for place, guess in enumerate(predicted) if fits(gold, guess)] for gold in expected]
    partner: dict[int, int] = {}

    def find_partner(gold: int, tried: set[int]) -> bool:
        for guess in options[gold]:
            if guess in tried:
                continue
            tried.add(guess)
            if guess not in partner or find_partner(partner[guess], tried):
                partner[guess] = gold
                return True
        return False

    for gold in range(len(expected)):
        find_partner(gold, set())
    return len(partner)
