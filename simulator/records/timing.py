"""How an agent took turns in a live call. Times are in seconds."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from ...inputs.forms import optional
from .tracks import Tracks

_CROSSED = 0.5
"""Two people who start to speak this close together have not interrupted each other."""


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

    def add_turn(self, customer: tuple[float, float], agent: Sequence[tuple[float, float]], wants_answer: bool) -> None:
        """Record whether the agent talked over one message of the customer's, and how soon it answered.

        An agent that was talking when the customer finished, or had just done so, has no latency.
        """
        start, end = customer
        talked_over = any(began < end and ended > start + _CROSSED for began, ended in agent)
        self.talked_over.append(talked_over)
        answer_start = next((began for began, ended in agent if ended > end), None)
        stayed_silent = all(ended < end - _CROSSED for _, ended in agent)
        if answer_start is not None and answer_start >= end:
            self.latencies.append(round(answer_start - end, 3))
        elif wants_answer and stayed_silent:
            self.latencies.append(None)
