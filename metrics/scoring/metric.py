"""What a metric is. Each is defined once, in `definitions/`, by a function under one of these decorators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, Unpack

from .count import Count
from .played import Played
from .pool import Estimate, Pool
from .tally import Tally

Section = Literal["headline", "twelve", "live", "side"]
Good = Literal["high", "low"] | None
Estimator = Callable[[Pool], Estimate | None]
NO_TWINS = "needs the same scenarios in text and in voice"


@dataclass(frozen=True, kw_only=True)
class Metric:
    """Its words, its direction, what it needs, what it counts, and how its counts become a figure."""

    key: str
    name: str
    meaning: str
    undefined: str
    """Why its denominator may be 0."""
    section: Section = "side"
    """Where a report shows it."""

    good: Good = "high"
    is_share: bool = True
    """Whether it lies between 0 and 1."""
    least: float = 0.0
    is_pass_rate: bool = False
    """Every dialogue counts once, so one with no count is a pass or a failure that is not known."""

    module: str | None = None
    """The judge module that feeds it. None when code alone does."""
    needs_transcript: bool = False
    needs_pass: bool = False
    """It counts passes as the scoring decides them."""
    terms: tuple[str, ...] = ()
    """The metrics that it is made of."""
    is_compared: bool = False
    """`mmtau compare` gives its difference, task by task."""
    is_correctable: bool = False
    """Code lists all its points, so reference labels on a sample can correct it."""
    is_safety: bool = False
    """It is 1 unless something harmful happened, so a dialogue in which nothing could have counts as 1 in a pair."""

    count: Callable[[Played], Count | None] | None = None
    count_open: Callable[[Played], int] | None = None
    """How many of a dialogue's points have no label, and so are in no count."""
    count_twins: Callable[[Tally, Tally], Count | None] | None = None
    count_trials: Callable[[Sequence[Tally]], Count | None] | None = None
    estimator: Estimator | None = None
    """By default its counts are pooled."""


class Details(TypedDict, total=False):
    """The fields of `Metric` that a definition may set."""

    section: Section
    good: Good
    is_share: bool
    least: float
    is_pass_rate: bool
    module: str
    needs_transcript: bool
    needs_pass: bool
    terms: tuple[str, ...]
    is_compared: bool
    is_correctable: bool
    is_safety: bool
    count_open: Callable[[Played], int]


def per_dialogue(
    name: str, meaning: str, *, undefined: str, estimator: Estimator | None = None, **details: Unpack[Details]
) -> Callable[[Callable[[Played], Count | None]], Metric]:
    """Defines a metric by what it counts in one dialogue. The function's name is its key."""
    return lambda count: Metric(
        key=count.__name__, name=name, meaning=meaning, undefined=undefined, count=count, estimator=estimator, **details
    )


def per_twins(
    name: str, meaning: str, *, estimator: Estimator | None = None, **details: Unpack[Details]
) -> Callable[[Callable[[Tally, Tally], Count | None]], Metric]:
    """Defines a metric by what it counts in a call and its text twin."""
    return lambda count: Metric(
        key=count.__name__,
        name=name,
        meaning=meaning,
        undefined=NO_TWINS,
        count_twins=count,
        estimator=estimator,
        **details,
    )


def from_pool(name: str, meaning: str, *, undefined: str, **details: Unpack[Details]) -> Callable[[Estimator], Metric]:
    """Defines a metric that is no ratio of counts, such as a quantile or a composite."""
    return lambda estimator: Metric(
        key=estimator.__name__, name=name, meaning=meaning, undefined=undefined, estimator=estimator, **details
    )
