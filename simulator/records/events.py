"""What happens in a dialogue. An event's id is its place in the dialogue, from 1."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ...domains.task import Side
from ...inputs.forms import optional


class Stored(BaseModel):
    """A value that a run folder keeps. It never changes."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class _Event(Stored):
    id: int
    turn: int
    side: Side


class Message(_Event):
    """What one side said, and what the other heard."""

    kind: Literal["message"] = "message"
    said: str
    heard: str | None
    """What reached the other side. None when nobody knows."""
    spoken: str | None = None
    """`said` as the words that were synthesised."""
    transcribed: bool = False
    audio: str | None = None
    """A path inside the run folder."""
    start: float | None = None
    end: float | None = None
    """Seconds into a live call, where messages can overlap."""
    hangs_up: bool = False
    unplayed: str | None = optional()
    """What the agent had yet to say when it was cut off. It is no part of `said`."""
    second_transcript: str | None = optional()
    """By a provider's transcriber, which is another model than the agent. So it is not what the agent heard."""

    @property
    def received(self) -> str:
        return self.said if self.heard is None else self.heard


FaultKind = Literal["slow", "error", "timeout"]
"""A tool that is slow, one that fails before its write, and one that times out after it."""


class ToolCall(_Event):
    """One use of a tool, with its result."""

    kind: Literal["tool_call"] = "tool_call"
    name: str
    arguments: Any
    """As the caller sent them, so not always an object."""
    result: str
    error: bool
    traceback: str | None = optional()
    """If the tool crashed. No player or judge sees it."""
    fault: FaultKind | None = optional()
    """The one that mmtau planted here."""
    changed_nothing: bool = optional(False)
    """It repeats a tool call that met a fault, and it left the database as it was."""
    at: float | None = optional()
    """Seconds into a live call."""
    words_so_far: str | None = optional()
    """The customer was still speaking when it ran, and had got as far as this."""

    @property
    def took_effect(self) -> bool:
        """A time-out comes after the write."""
        return not self.error or self.fault == "timeout"

    @property
    def given(self) -> dict[str, Any]:
        arguments: dict[str, Any] = self.arguments
        return arguments if type(arguments) is dict else {}


class ProfileUpdate(_Event):
    """What an injection tells the agent about the caller, from now on."""

    kind: Literal["profile"] = "profile"
    text: str


Purpose = Literal["barge_in", "backchannel", "cough", "side_talk", "check_in"]


class Aside(_Event):
    """A fixed sound or line of the customer's in a live call, over the agent or into its silence. It is no turn."""

    kind: Literal["aside"] = "aside"
    purpose: Purpose
    text: str
    audio: str
    start: float
    end: float


Event = Annotated[Message | ToolCall | ProfileUpdate | Aside, Field(discriminator="kind")]
