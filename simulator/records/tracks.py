"""When each side of a call made a sound. Times are in seconds from its start."""

from typing import Literal

from ...inputs.forms import optional
from .events import Stored

LATE_SECONDS = 0.06
"""A frame that leaves later than this spoils the times around it."""
SoundKind = Literal["speech", "backchannel", "vocal_tic", "non_directed"]
"""A vocal tic is a cough or the like, and non-directed speech is meant for someone else."""


class Sound(Stored):
    """One unbroken stretch."""

    start: float
    end: float
    kind: SoundKind = "speech"
    is_turn: bool = True
    """Whether it is the customer's turn to speak, so that an answer is due. A turn may hold a cough."""
    is_holding: bool = False
    """The agent only asks the customer to wait."""
    answer_start: float | None = optional()
    """Where the agent's real answer starts, if this opens with a holding phrase."""
    is_whole: bool = optional(False)
    """The agent is known to have said all that it meant to, so its end is no yield."""

    def covers(self, moment: float) -> bool:
        return self.start <= moment < self.end


class Tracks(Stored):
    """Both sides of a call, each in order."""

    customer: tuple[Sound, ...]
    agent: tuple[Sound, ...]
    late: tuple[tuple[float, float], ...] = optional(())
    """When mmtau was behind in sending its audio."""
    is_from_tau2: bool = optional(False)
    """tau2-bench does not count a sound out of turn that the agent talks through."""
