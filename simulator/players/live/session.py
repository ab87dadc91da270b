"""One connection to a speech-to-speech model, whatever its protocol."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, cast

from websockets.exceptions import ConnectionClosed

from ....domains.world import ToolResult
from ....models.endpoints import Endpoint as Server
from ....models.errors import ServerError
from ....models.refusals import Refusal
from ....models.usage import CallOutcome, Tokens
from ...calls.endpoint import Receiver
from .connection import MALFORMED

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Instructions:
    """What a session is opened with."""

    prompt: str
    tools: list[dict[str, Any]]
    """Each with `name`, `description` and `parameters`."""
    params: dict[str, Any]
    """The user's, laid over our own settings."""
    is_typed: bool


@dataclass(frozen=True)
class ToolRequest:
    """A tool call that the model has asked for."""

    id: str
    name: str
    arguments: Any


@dataclass(frozen=True)
class Host:
    """What a session can ask of mmtau, from any thread."""

    server: Server
    receiver: Receiver
    run_tools: Callable[[Sequence[ToolRequest]], None]
    charge: Callable[[Tokens, CallOutcome], None]


class Session(ABC):
    """One connection to the model. A subclass speaks one service's protocol."""

    rate: int
    tool_delay: ClassVar[float] = 0
    """Seconds in which a cancellation may still overtake a tool call."""

    def __init__(self, send: Callable[[dict[str, Any]], None], host: Host, instructions: Instructions) -> None:
        self.send = send
        self.host = host
        self.instructions = instructions
        self.is_ready = False
        self.has_ended_turn = False
        """It has answered all that it was sent, as far as it has said."""
        self.has_spoken_since_results = False
        self.cancelled: set[str] = set()

    @classmethod
    @abstractmethod
    def address(cls, server: Server) -> tuple[str, dict[str, str]]:
        """The URL, and the headers that carry the key."""

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def take(self, message: dict[str, Any]) -> None: ...

    @abstractmethod
    def send_frame(self, pcm: bytes) -> None: ...

    @abstractmethod
    def send_text(self, text: str) -> None: ...

    @abstractmethod
    def send_results(self, results: Sequence[tuple[ToolRequest, ToolResult]]) -> None: ...

    def press_key(self, key: str) -> bool:
        return False

    def note_said(self, piece: str) -> None:
        self.host.receiver.said.add_piece(piece)
        if piece.strip():
            self.has_spoken_since_results = True

    async def wait_until(self, holds: Callable[[], bool], seconds: float | None, deed: str) -> None:
        """Raises whatever ends the session meanwhile."""
        receiver = self.host.receiver
        began = receiver.now
        while not receiver.failure and not holds():
            if seconds and receiver.now - began > seconds:
                raise ServerError("server_timeout", f"{self.host.server.url} did not {deed} within {seconds:g} s")
            await asyncio.sleep(_POLL_SECONDS)
        if receiver.failure:
            raise receiver.failure

    def refuse(self, status: int, body: Any) -> None:
        """Ends the dialogue as the server's fault, in its own words."""
        self.host.receiver.fail(Refusal.read(status, body, {}).explain(self.host.server))

    def end(self, error: Exception) -> None:
        url = self.host.server.url
        if isinstance(error, ConnectionClosed) and error.rcvd and error.rcvd.reason:
            self.refuse(_status_of_close(error.rcvd.code, error.rcvd.reason), error.rcvd.reason)
        elif isinstance(error, ConnectionClosed):
            self.host.receiver.fail(ServerError("server_unreachable", f"{url} dropped the session"))
        elif isinstance(error, MALFORMED):
            self.host.receiver.fail(ServerError("server_rejected", f"{url} sent a malformed message: {error!r:.100}"))
        else:
            self.host.receiver.fail(error)


def _status_of_close(code: int, reason: str) -> int:
    """The HTTP status that a close frame stands for."""
    words = reason.lower()
    if "quota" in words or "exhausted" in words or "rate limit" in words:
        return 429
    if "not found" in words and "model" in words:
        return 404
    return 400 if code in (1007, 1008) else 503


def laid_over(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """Our settings with the user's in place, at any depth."""
    merged = dict(ours)
    for key, value in theirs.items():
        if isinstance(value, dict) and isinstance(ours.get(key), dict):
            merged[key] = laid_over(ours[key], cast(dict[str, Any], value))
        else:
            merged[key] = value
    return merged
