"""What has happened so far in a dialogue that is being played."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...domains.task import Side
from ...domains.world import ToolResult, World
from ...models.plain_json import storable
from ..records.dialogue import SentPrompt, messages
from ..records.events import Event, ToolCall
from ..records.timing import Timing
from .tool_faults import ToolFault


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
    fault: ToolFault | None = None
    now: Callable[[], float] | None = None
    """The clock of a live call."""
    just_heard: str | None = None
    """In a live call, all that the customer has heard since they last spoke. It may be several messages, or half."""
    _adding: threading.Lock = field(default_factory=threading.Lock)
    """In a live call, a tool's thread and the call loop both add events."""

    def add(self, kind: type[Event], side: Side, **fields: Any) -> Event:
        with self._adding:
            event = kind(id=len(self.events) + 1, turn=self.turn, side=side, **fields)
            self.events.append(event)
        if self.on_event:
            self.on_event(event)
        return event

    def call_tool(self, world: World, side: Side, name: str, arguments: Any) -> ToolResult:
        """Runs a tool, and records the tool call."""
        noted: dict[str, Any] = {}
        if self.fault:
            result, noted = self.fault.call(world, side, name, arguments)
        else:
            result = world.call(side, name, arguments)
        if not self.closed:  # the dialogue may have ended while it ran
            self.add_call(world, side, name, arguments, result, **noted)
        return result

    def add_call(self, world: World, side: Side, name: str, arguments: Any, result: ToolResult, **noted: Any) -> None:
        outcome = {"result": storable(result.content), "error": result.error, "traceback": result.traceback}
        if self.now:
            noted["at"] = round(self.now(), 3)
        self.add(ToolCall, side, name=name, arguments=arguments, **outcome, **noted)
        if not result.error and world.mechanics.specs[name].effect == "hand_over":
            self.handed_over = True

    def amend(self, event: int, **fields: Any) -> Event:
        self.events[event - 1] = self.events[event - 1].model_copy(update=fields)
        return self.events[event - 1]

    def as_known_to(self, side: Side) -> list[tuple[str, str]]:
        """Each message's speaker and words: one's own as said, the other's as heard."""
        known: list[tuple[str, str]] = []
        for message in messages(self.events):
            words = message.said if message.side == side else message.heard
            known.append((message.side, words or ""))
        return known
