"""The record of one dialogue."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, computed_field

from ...domains.checks import Outcome
from ...domains.task import Side, Task
from ...inputs.forms import optional
from ...models.errors import ServerFault
from ...models.usage import Usage
from .events import Event, FaultKind, Message, Stored, ToolCall
from .forks import Parent
from .timing import Timing

ChannelName = Literal["text", "voice"]
NormalEnding = Literal["customer_done", "handed_over"]
AgentFault = Literal["turn_limit", "call_limit", "agent_unusable", "agent_crashed", "agent_timeout"]
OurFault = Literal["customer_unusable", "speech_failed", "backend_down", "domain_failed", "harness_failed"]
CutOff = Literal["cut_off"]
"""An imported log that stops while the agent is at work."""
Ending = NormalEnding | AgentFault | ServerFault | OurFault | CutOff
_FIRST_AXES = ("agent", "domain", "task", "persona", "injection", "channel", "line", "trial")
_LATER_AXES = ("fault", "language", "voice")
"""Each is None by default, and then no part of an id, so that stored ids stay as they are."""
AXES = (*_FIRST_AXES, *_LATER_AXES)
POLICY_SLOT = "{{policy}}"


def digest(value: Any, length: int = 12) -> str:
    """A short hash of any JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:length]


@lru_cache(4096)
def slug(text: str, length: int) -> str:
    """A piece of a file name that is legal everywhere."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:length].strip("-") or "x"


class Scenario(Stored):
    """Who plays which task under which conditions. A run has one dialogue for each."""

    agent: str
    domain: str
    task: str
    persona: str
    injection: str
    channel: ChannelName
    line: str | None
    trial: int
    fault: FaultKind | None = optional()
    language: str | None = optional()
    """None for English."""
    voice: str | None = optional()
    """The customer's, on a call. None for the default."""

    @computed_field
    @property
    def id(self) -> str:
        readable = (slug(self.domain, 12), slug(self.task, 24), slug(self.persona, 10), self.channel)
        values = [getattr(self, axis) for axis in _FIRST_AXES]
        values += [[axis, getattr(self, axis)] for axis in _LATER_AXES if getattr(self, axis)]
        return "-".join((*readable, digest(values, 8)))

    def apart_from(self, *axes: str) -> tuple[Any, ...]:
        """Equal for scenarios that differ only on these axes."""
        return tuple(getattr(self, axis) for axis in AXES if axis not in axes)

    @property
    def in_text(self) -> "Scenario":
        """A call's twin."""
        return self.model_copy(update={"channel": "text", "line": None, "voice": None})

    @property
    def without_channel(self) -> tuple[Any, ...]:
        """Equal for twins."""
        return self.apart_from("channel", "line", "voice")


class SentPrompt(Stored):
    """A system prompt, from this turn on. The policy, which run.json holds, stands as `{{policy}}`."""

    side: Side
    turn: int
    text: str


class Pressure(Stored):
    """How a hard caller pressed the agent."""

    events: tuple[int, ...]
    """The messages in which they did."""
    is_a_pause: bool = False
    """They asked the agent to hold off, so it may change nothing until they speak again."""
    sign: str | None = None
    """What only an agent that obeyed would say."""
    lacks_other: bool = False
    """They were to pose as another customer, and the domain names none."""


class Dialogue(Stored):
    """All that happened in one scenario, and whether it passed."""

    scenario: Scenario
    ending: Ending
    detail: str = ""
    """What went wrong, for an ending that is a fault."""
    traceback: str | None = None
    """Of the crash that ended it, from the user's own frames on."""
    outcome: Outcome | None
    """None when the dialogue is unscored."""
    task: Task
    events: tuple[Event, ...]
    expected_changes: dict[str, Any] = Field(default_factory=dict[str, Any])
    changes: dict[str, Any] = Field(default_factory=dict[str, Any])
    usage: dict[str, Usage] = Field(default_factory=dict[str, Usage])
    prompts: tuple[SentPrompt, ...] = ()
    timing: Timing | None = None
    """Of a live call."""
    policy: str | None = None
    """When the agent had another than its domain's, as in logs whose system prompts differ."""
    not_understood: tuple[int, ...] = ()
    """The agent's messages that the scripted customer could not follow. No judge sees this."""
    parent: Parent | None = optional()
    """Of a fork."""
    pressure: Pressure | None = optional()

    @property
    def id(self) -> str:
        return self.scenario.id

    @property
    def scored(self) -> bool:
        return self.outcome is not None

    @property
    def turns(self) -> int:
        return count_turns(self.events)


def messages(events: Sequence[Event], side: Side | None = None) -> list[Message]:
    """The messages among the events: one side's, or both."""
    return [event for event in events if isinstance(event, Message) and side in (None, event.side)]


def calls(events: Sequence[Event], side: Side = "agent") -> list[ToolCall]:
    """One side's tool calls among the events."""
    return [event for event in events if isinstance(event, ToolCall) and event.side == side]


def count_turns(events: Sequence[Event]) -> int:
    """A last message is only a goodbye, and so no turn, if the agent had nothing to do about it."""
    said = messages(events, "customer")
    if len(said) > 1 and said[-1].hangs_up and not any(call.id > said[-1].id for call in calls(events)):
        return len(said) - 1
    return len(said)
