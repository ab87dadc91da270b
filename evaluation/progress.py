"""What `evaluate` tells its `on_progress` callback. It is always called on the event loop."""

from collections.abc import Callable
from dataclasses import dataclass

from ..simulator.records.dialogue import Dialogue, Scenario
from ..simulator.records.events import Event
from ..simulator.records.folder import Run


@dataclass(frozen=True)
class Warned:
    """Something that the user should know before the run goes on, such as a model's last day."""

    text: str


@dataclass(frozen=True)
class Started:
    """Everything has been checked, and the first dialogue is about to be played."""

    run: Run
    reused: int
    expected_tokens: Callable[[], dict[str, int]]
    """A guess at what the new dialogues will send to each model."""


@dataclass(frozen=True)
class Happened:
    """A message or a tool call, in a dialogue that is being played."""

    scenario: Scenario
    event: Event


@dataclass(frozen=True)
class Crashed:
    """The first crash of its kind in a user's code."""

    dialogue_id: str
    who: str
    traceback: str


@dataclass(frozen=True)
class DialogueDone:
    """A dialogue is stored and judged."""

    dialogue: Dialogue
    is_reused: bool


@dataclass(frozen=True)
class Finished:
    """Nothing more will be played."""

    run: Run
    new: int
    reused: int
    stopped: str | None
    """Why the run ended before its plan did."""
    access_was_lost: bool
    """A model could no longer be used, for want of credit or a key."""

    @property
    def counts(self) -> dict[str, int]:
        return {"new": self.new, "reused": self.reused}


Progress = Warned | Started | Happened | Crashed | DialogueDone | Finished
OnProgress = Callable[[Progress], object]
