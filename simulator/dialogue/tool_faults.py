"""Making one of the agent's writes go wrong, as a real backend's now and then does."""

from dataclasses import dataclass
from random import Random
from typing import Any

from ...domains.task import Action, Side, Task
from ...domains.world import ToolResult, World
from ...models.plain_json import object_at
from ..records.events import FaultKind

SLOW_SECONDS = 5.0
UNAVAILABLE = "Error: the service is unavailable (503). The request was not carried out."
TIMED_OUT = "Error: the request timed out before the service answered."


@dataclass
class ToolFault:
    """It strikes once in a dialogue."""

    kind: FaultKind
    tool: str | None
    """None for whichever write comes."""
    to_let_pass: int
    """How many tool calls of that kind work first."""
    struck: str | None = None
    """The tool that it struck."""

    @classmethod
    def drawn(cls, kind: FaultKind, task: Task, world: World, seed: str) -> "ToolFault":
        """At one of the writes that the task expects, or at the first if it expects none."""
        tools = world.mechanics.specs
        writes = [action.name for action in task.actions if action.side == "agent" and tools[action.name].writes]
        if not writes:
            return cls(kind, None, 0)
        place = Random(f"fault/{seed}").randrange(len(writes))
        return cls(kind, writes[place], writes[:place].count(writes[place]))

    def is_due(self, world: World, side: Side, name: str) -> bool:
        spec = world.mechanics.specs.get(name)
        is_target = bool(spec and spec.writes and side == spec.side == "agent" and self.tool in (None, name))
        worked = sum(call.name == name and not result.error for call, result in world.calls)
        return is_target and not self.struck and worked >= self.to_let_pass

    def call(self, world: World, side: Side, name: str, arguments: Any) -> tuple[ToolResult, dict[str, Any]]:
        """What the caller is given, and what the record says besides."""
        if self.struck == name and world.mechanics.keeps_state(name):
            before = world.changes()
            result = world.call(side, name, arguments)
            is_canned = world.canned_for(name, object_at(arguments))
            return result, {"changed_nothing": not result.error and not is_canned and world.changes() == before}
        if not self.is_due(world, side, name):
            return world.call(side, name, arguments), {}
        if self.kind == "error":
            result = ToolResult(UNAVAILABLE, error=True)
            world.note_failure(Action(name=name, arguments=object_at(arguments), side=side), result)
        else:
            result = world.call(side, name, arguments)
            if result.error:  # the tool refused it, so there was no write to go wrong
                return result, {}
        self.struck = name
        return ToolResult(TIMED_OUT, error=True) if self.kind == "timeout" else result, {"fault": self.kind}
