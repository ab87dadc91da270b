"""How an agent took turns in a live call. Times are in seconds."""

from pydantic import BaseModel, Field

from ...inputs.forms import optional
from .tracks import Tracks


class Timing(BaseModel, defer_build=True):
    """How the two sides took turns in a live call."""

    latencies: list[float | None] = Field(default_factory=list[float | None])
    """From the customer's last sound to the agent's first. None where it never answered."""
    talked_over: list[bool] = Field(default_factory=list[bool])
    """For each of the customer's messages."""
    barge_ins: list[float | None] = Field(default_factory=list[float | None])
    backchannels: list[float | None] = Field(default_factory=list[float | None])
    """From the start of each to the agent's silence. None where it talked on."""
    lateness: float = 0.0
    """How far mmtau ever fell behind in sending its audio."""
    answer_waits: list[float] | None = optional()
    """From the customer's last sound to the real answer, past any holding phrase."""
    agent_interruptions: int | None = optional()
    """How often the agent began to speak while the customer did."""
    vocal_tics: list[bool] | None = optional()
    non_directed: list[bool] | None = optional()
    """Whether the agent ignored each."""
    tracks: Tracks | None = optional()
    """What all the rest follows from. The first release did not keep them."""
