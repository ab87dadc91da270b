"""The channel protocol, and the channel that changes nothing."""

from typing import NotRequired, Protocol, TypedDict

from ...domains.task import Side


class Carried(TypedDict):
    """The part of a message's record that the channel knows."""

    said: str
    heard: str | None
    spoken: NotRequired[str]
    transcribed: NotRequired[bool]
    audio: NotRequired[str]
    start: NotRequired[float]
    end: NotRequired[float]


class Channel(Protocol):
    """What lies between the speaker and the listener."""

    async def carry(self, side: Side, said: str) -> Carried: ...


class TextChannel:
    """A chat, in which every message arrives as it was written."""

    async def carry(self, side: Side, said: str) -> Carried:
        return {"said": said, "heard": said}
