"""When each side of a call made a sound. Times are in seconds from its start."""

from typing import Literal

from .events import Stored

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

    def covers(self, moment: float) -> bool:
        return self.start <= moment < self.end


class Tracks(Stored):
    """Both sides of a call, each in order."""

    customer: tuple[Sound, ...]
    agent: tuple[Sound, ...]
