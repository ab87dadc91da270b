"""What a role's model calls took, and how each one ended."""

from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from pydantic import BaseModel, Field

from ..inputs.forms import optional

Usable = Literal["native_call", "text_call", "reply"]
ModelFailure = Literal["unparsable_call", "malformed_call", "empty", "cut_off", "too_long"]
ServerFailure = Literal["never_finished", "context_overflow", "rejected", "filtered", "rate_limited", "retries_used_up"]
CallOutcome = Usable | ModelFailure | ServerFailure


@dataclass(frozen=True, slots=True)
class Tokens:
    """Of one request. `input` includes those read from and written to the cache, and `output` the reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0
    audio_input: int = 0
    audio_output: int = 0
    audio_cache_read: int = 0
    """These three are parts of `input`, `output` and `cache_read`."""


class Usage(BaseModel, frozen=True, defer_build=True):
    """The totals over some requests: their number, tokens, time, cost and outcomes."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    """These two are part of the input: what the provider's prompt cache held, and what was added to it."""
    reasoning_tokens: int = 0
    """Part of the output."""
    audio_input_tokens: int = optional(0)
    audio_output_tokens: int = optional(0)
    """Parts of the input and the output."""
    seconds: float = 0.0
    """Spent on the attempts that were answered. Waiting for a turn and backing off are left out."""
    cost: float | None = 0.0
    """None when it is unknown, which is not the same as free."""
    outcomes: dict[CallOutcome, int] = Field(default_factory=dict[CallOutcome, int])
    retries: int = 0
    cached: int = 0
    """Replies that came from `--cache`, and not from the model."""
    reasoning_resets: int = 0
    """How often the model lost its earlier reasoning, because the service refused it."""
    models: tuple[str, ...] = ()
    """As the server named them."""

    @property
    def cost_in_words(self) -> str:
        return "unknown" if self.cost is None else f"${self.cost:.4f}"

    @property
    def input_in_words(self) -> str:
        return _with_parts(self.input_tokens, cached=self.cache_read_tokens, audio=self.audio_input_tokens)

    @property
    def output_in_words(self) -> str:
        return _with_parts(self.output_tokens, reasoning=self.reasoning_tokens, audio=self.audio_output_tokens)

    @property
    def latency(self) -> float | None:
        """The mean over the calls that a server answered, where they were timed."""
        answered = self.calls - self.cached - self.ended_as(*get_args(ServerFailure))
        return self.seconds / answered if answered and self.seconds else None

    @property
    def latency_in_words(self) -> str:
        return "" if self.latency is None else f"{self.latency:.2f} s"

    def ended_as(self, *outcomes: CallOutcome) -> int:
        return sum(self.outcomes.get(outcome, 0) for outcome in outcomes)

    def __add__(self, other: "Usage") -> "Usage":
        outcomes = self.outcomes | other.outcomes
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            reasoning_tokens=self.reasoning_tokens + other.reasoning_tokens,
            audio_input_tokens=self.audio_input_tokens + other.audio_input_tokens,
            audio_output_tokens=self.audio_output_tokens + other.audio_output_tokens,
            seconds=round(self.seconds + other.seconds, 4),
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
            outcomes={key: self.outcomes.get(key, 0) + other.outcomes.get(key, 0) for key in outcomes},
            retries=self.retries + other.retries,
            cached=self.cached + other.cached,
            reasoning_resets=self.reasoning_resets + other.reasoning_resets,
            models=tuple(dict.fromkeys(self.models + other.models)),
        )


def _with_parts(total: int, **parts: int) -> str:
    named = ", ".join(f"{count:,} {name}" for name, count in parts.items() if count)
    return f"{total:,} ({named})" if named else f"{total:,}"


class Meter(Protocol):
    """Whatever a call is charged to."""

    usage: Usage


class OwnMeter:
    """A meter that stands alone, for requests that belong to no player."""

    def __init__(self) -> None:
        self.usage = Usage()
