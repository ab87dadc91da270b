"""How a dialogue ended, and so whose fault that was."""

import time
from dataclasses import dataclass

from ...domains.checks import pair_up
from ...domains.task import Task
from ...domains.tools import BackendDown, DomainFailed
from ...domains.world import World
from ...inputs.crashes import describe_exception, traceback_of
from ...models.errors import ServerError, SpeechError
from ..dialogue.seats import DialogueOver
from ..records.dialogue import Ending


@dataclass(frozen=True)
class End:
    """How a dialogue ended."""

    ending: Ending
    detail: str = ""
    traceback: str | None = None

    @classmethod
    def by(cls, error: Exception) -> "End":
        """The ending that this error stands for, which says whose fault it was."""
        match error:
            case DialogueOver():
                return cls(error.ending, str(error), error.traceback)
            case ServerError():
                return cls(error.fault, str(error))
            case SpeechError() | DomainFailed():
                ending = "speech_failed" if isinstance(error, SpeechError) else "domain_failed"
                return cls(ending, str(error), traceback_of(error.__cause__) if error.__cause__ else None)
            case BackendDown():
                return cls("backend_down", str(error))
            case _:
                return cls("harness_failed", describe_exception(error), traceback_of(error))


def with_hung_tool_blamed(end: End, world: World) -> End:
    """A player's time runs out before that of the tool which it is waiting for."""
    if not world.running or not world.mechanics.seconds:
        return end
    tool, started = world.running
    waited = time.monotonic() - started
    if waited < world.mechanics.seconds / 2:
        return end
    return End("domain_failed", f"{tool} had not returned after {waited:.0f} s")


def with_customer_blamed(end: End, failure: str, task: Task, world: World) -> End:
    """A task left undone is not the agent's fault if the customer could not follow it. A crash or a wrong change is."""
    if end.ending not in ("customer_done", "handed_over", "turn_limit") or _made_wrong_change(task, world):
        return end
    return End("customer_unusable", failure)


def _made_wrong_change(task: Task, world: World) -> bool:
    tools = world.mechanics.specs
    made = [call for call, result in world.calls if not result.error]
    changes = [call for call in made if tools[call.name].side == "agent" and tools[call.name].writes]
    _, unexpected = pair_up(task.actions, changes, tools)
    return bool(unexpected)
