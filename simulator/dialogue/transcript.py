"""What has happened so far in a dialogue that is being played."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...domains.task import Side
from ..records.dialogue import SentPrompt, messages
from ..records.events import Event
from ..records.timing import Timing


@dataclass
class Transcript:
    """It holds both sides, so players see it only through their seats."""

    folder: Path = Path()
    """Where the audio is."""
    on_event: Callable[[Event], None] | None = None
    events: list[Event] = field(default_factory=list[Event])
    prompts: list[SentPrompt] = field(default_factory=list[SentPrompt])
    not_understood: list[int] = field(default_factory=list[int])
    customer_failure: str | None = None
    """Set while the scripted customer cannot follow the agent: what to report if the dialogue ends so."""
    timing: Timing = field(default_factory=Timing)
    turn: int = 0
    handed_over: bool = False
    closed: bool = False

    def add(self, kind: type[Event], side: Side, **fields: Any) -> None:
        event = kind(id=len(self.events) + 1, turn=self.turn, side=side, **fields)
        self.events.append(event)
        if self.on_event:
            self.on_event(event)

    def amend(self, event: int, **fields: Any) -> None:
        self.events[event - 1] = self.events[event - 1].model_copy(update=fields)

    def as_known_to(self, side: Side) -> list[tuple[str, str]]:
        """Each message's speaker and words: one's own as said, the other's as heard."""
        known: list[tuple[str, str]] = []
        for message in messages(self.events):
            words = message.said if message.side == side else message.heard
            known.append((message.side, words or ""))
        return known
