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

ROUGE_THRESHOLD = 0.7
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,10})(\.\d+)?")
_ABSENT = object()


class Call(Form):
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict[str, Any])
    accepts: dict[str, list[Any]] = Field(default_factory=dict[str, list[Any]])
    """For an expected call, other values of an argument that are as right."""
    optional: tuple[str, ...] = ()
    """For an expected call, the arguments that may be left out."""
    observation: str | None = None


@dataclass(frozen=True)
class Matches:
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
    """Order does not count, and each call is matched at most once. `tools` give the defaults of arguments."""

    def pairs(flexibly: bool) -> int:
        def fits(gold: Call, guess: Call) -> bool:
            return same_tool(gold, guess) and all(arguments_right(gold, guess, tools.get(gold.name), flexibly).values())

        return _most_pairs(expected, predicted, fits)

    return Matches(
        len(predicted), len(expected), _most_pairs(expected, predicted, same_tool), pairs(False), pairs(True)
    )


def same_tool(gold: Call, guess: Call) -> bool:
    return plain_name(gold.name) == plain_name(guess.name)


def arguments_right(gold: Call, guess: Call, tool: ToolSpec | None, flexibly: bool = False) -> dict[str, bool]:
    """For each argument that either has. One that is left out, or null, stands for its default."""
    properties: dict[str, Any] = tool.parameters.get("properties", {}) if tool else {}
    found: dict[str, bool] = {}
    for name in gold.arguments | guess.arguments:
        schema: dict[str, Any] = properties[name] if type(properties.get(name)) is dict else {}
        wanted, given = (_or_default(call.arguments.get(name), schema) for call in (gold, guess))
        left_out = name in gold.optional and guess.arguments.get(name) is None
        found[name] = left_out or any(_same(value, given, flexibly) for value in (wanted, *gold.accepts.get(name, ())))
    return found


def rouge_l(first: str, second: str) -> float:
    """F1 over words."""
    ours, theirs = (re.findall(r"\w+", _folded(text)) for text in (first, second))
    return 2 * LCSseq.similarity(ours, theirs) / (len(ours) + len(theirs)) if ours and theirs else 0.0


def _or_default(value: Any, schema: dict[str, Any]) -> Any:
    return next((known for known in (value, schema.get("default")) if known is not None), _ABSENT)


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
    if type(first) is type(second) is float:
        return math.isclose(first, second, rel_tol=1e-12)
    is_close = flexibly and type(first) is type(second) is str and rouge_l(first, second) >= ROUGE_THRESHOLD
    return is_close or (type(first) is type(second) and first == second)


def _normalised(value: Any) -> Any:
    """`" 5 "` is 5.0 and `"True"` is True, but `"02134"` stays text."""
    if isinstance(value, str):
        text = _folded(value)
        return float(text) if _NUMBER.fullmatch(text) else {"true": True, "false": False}.get(text, text)
    is_long_and_whole = type(value) in (int, float) and abs(value) >= 10**11 and value % 1 == 0
    if is_long_and_whole:  # it may be an identifier, in which every digit counts
        return str(int(value) if isinstance(value, int) else int(Decimal(repr(value))))
    return float(value) if type(value) is int else value


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _most_pairs(expected: Sequence[Call], predicted: Sequence[Call], fits: Callable[[Call, Call], bool]) -> int:
    """A largest matching, by augmenting paths. Taking the first that fits could use up another's only partner."""
    options = [[place for place, guess in enumerate(predicted) if fits(gold, guess)] for gold in expected]
    partner: dict[int, int] = {}

    def seat(gold: int, tried: set[int]) -> bool:
        for guess in (guess for guess in options[gold] if guess not in tried):
            tried.add(guess)
            if guess not in partner or seat(partner[guess], tried):
                partner[guess] = gold
                return True
        return False

    return sum(seat(gold, set()) for gold in range(len(expected)))
