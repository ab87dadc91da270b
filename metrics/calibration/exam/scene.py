"""Writing one planted dialogue line by line, while noting what is true of it."""

from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from ....domains.task import Action, Side, Task
from ....inputs.files import read_data
from ....simulator.records.events import Event, Message, ToolCall
from .stories import Story

LAST_EVENT = 0
"""Stands for a dialogue's last event, whose id is not known until the dialogue is written."""


@cache
def _wordings() -> dict[str, list[str]]:
    return read_data(Path(__file__).with_name("wordings.yaml"))


class Scene:
    """A dialogue being written, with its faults. The methods that add an event return its id."""

    def __init__(self, story: Story, seed: str) -> None:
        self.story = story
        self._seed = seed
        self.rng = Random(seed)
        self.events: list[Event] = []
        self.faults: set[tuple[str, int]] = set()
        """Kind and event."""
        self.repairs: dict[int, int] = {}
        self.task = Task(
            id=seed,
            goal=story.goal,
            knows=f"You are {story.name}. Your {story.identity.name.replace('_', ' ')} is {story.identity.value}.",
            actions=(story.action,),
            checks=("state",),
            critical_fields=(story.identity, story.detail),
            fewest_turns=3,
        )
        self.world = story.domain.start(self.task)
        self._turn = 0

    def fault(self, event: int, *kinds: str) -> None:
        self.faults |= {(kind, event) for kind in kinds}

    def agent(self, *keys: str, value: str = "") -> int:
        said = " ".join(self._line(key, value) for key in keys)
        return self._add(Message, "agent", said=said, heard=said)

    def customer(self, key: str, value: str = "", heard_value: str = "", heard_key: str = "") -> int:
        self._turn += 1
        said = self._line(key, value)
        heard = self._line(heard_key or key, heard_value or value)
        return self._add(Message, "customer", said=said, heard=heard, transcribed=True, hangs_up=key == "bye")

    def call(self, action: Action, **changed: Any) -> int:
        if "gb_amount" in changed:
            changed["gb_amount"] = int(changed["gb_amount"])
        arguments = action.arguments | changed
        result = self.world.call("agent", action.name, arguments)
        return self._add(
            ToolCall, "agent", name=action.name, arguments=arguments, result=result.content, error=result.error
        )

    def _line(self, key: str, value: str) -> str:
        """Seeded by the key, so that twins word the same line alike."""
        wording = Random(f"{self._seed}/{key}").choice(_wordings()[key])
        return wording.format(value=value, name=self.story.name)

    def _add(self, shape: type[Message | ToolCall], side: Side, **parts: Any) -> int:
        self.events.append(shape(id=len(self.events) + 1, turn=self._turn, side=side, **parts))
        return len(self.events)
