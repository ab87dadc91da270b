"""The agent's end of a call. Frames and keys go to an `Endpoint`, which gives all that comes back to a `Receiver`."""

import threading
from dataclasses import dataclass
from typing import Protocol

from ...models.plain_json import storable
from ...models.speech.audio import Audio
from ..channels.voice_activity import Span
from ..dialogue.seats import MAX_REPLY_CHARACTERS, DialogueOver
from .clock import Clock

MAX_QUEUED_SECONDS = 600
_SAMPLE_BYTES = 2


class Endpoint(Protocol):
    """One protocol's connection to the agent. Its methods are called from the clock's thread."""

    rate: int
    """Of the frames that it is sent."""

    def send_frame(self, pcm: bytes) -> None:
        """20 ms of the customer's side, silence included, as 16-bit samples."""
        ...

    def press_key(self, key: str) -> bool:
        """False if the protocol has no message for a key, so that its tone must be played."""
        ...


@dataclass(frozen=True)
class Report:
    """Some text from the agent's end, and when it arrived."""

    at: float
    text: str
    key: str | None


class Reports:
    """Texts that wait until the call loop knows which message they belong to."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waiting: list[Report] = []
        self._lock = threading.Lock()
        self.latest = 0.0

    def add(self, text: str, key: str | None = None) -> None:
        """A whole text, set off from the one before. It replaces any that waits with the same key."""
        self.add_piece(f" {text.strip()} ", key)

    def add_piece(self, text: str, key: str | None = None) -> None:
        """A piece of a stream, which may end within a word."""
        with self._lock:
            now = self._clock.now
            if key:
                self._waiting = [report for report in self._waiting if report.key != key]
            self._waiting.append(Report(now, text[:MAX_REPLY_CHARACTERS], key))
            if text.strip():
                self.latest = now

    def take(self, before: float = float("inf")) -> str:
        with self._lock:
            taken = [report.text for report in self._waiting if report.at < before]
            del self._waiting[: len(taken)]
        return storable(" ".join("".join(taken).split())[:MAX_REPLY_CHARACTERS])


class Receiver:
    """Plays the agent's sound in real time, as a telephone would, and keeps the rest. Any thread may use it."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._track = bytearray()
        """What has been played, and after that what is queued."""
        self._rate = 0
        self.drops: list[float] = []
        """When queued sound was dropped."""
        self.said = Reports(clock)
        self.heard = Reports(clock)
        self.second_transcript = Reports(clock)
        """Of the customer, by another model than the agent."""
        self.hang_up: DialogueOver | None = None
        """How the dialogue ends if the customer is not done."""
        self.hung_up_at = 0.0
        self.failure: Exception | None = None
        """What ends the dialogue at once."""

    @property
    def now(self) -> float:
        return self._clock.now

    @property
    def plays_until(self) -> float:
        """When all that is queued will have been played."""
        return len(self._track) / _SAMPLE_BYTES / self._rate if self._rate else 0.0

    def play(self, pcm: bytes, rate: int) -> Span:
        """Queues 16-bit samples, and says when they will be played."""
        with self._lock:
            self._rate = self._rate or rate
            if rate != self._rate:
                pcm = Audio.from_pcm(pcm, rate).at(self._rate).pcm()
            gap = self._offset(self.now) - len(self._track)
            self._track += bytes(max(0, gap))
            start = self.plays_until
            self._track += pcm
            end = self.plays_until
        if end - self.now > MAX_QUEUED_SECONDS:
            self.fail(DialogueOver("agent_unusable", f"it sent over {MAX_QUEUED_SECONDS} s of audio at once"))
        return start, end

    def drop_queued(self) -> float:
        """Stops the sound, and returns the time at which it did."""
        with self._lock:
            now = self.now
            if self.plays_until > now:
                del self._track[self._offset(now) :]
                self.drops.append(now)
        return now

    def sound(self, start: float, end: float) -> Audio:
        """What the customer hears between two times."""
        with self._lock:
            if not self._rate:
                return Audio.silence(end - start, 8000)
            first = self._offset(start)
            last = self._offset(end)
            pcm = bytes(self._track[first:last]).ljust(last - first, b"\0")
        return Audio.from_pcm(pcm, self._rate)

    def end_call(self, why: DialogueOver | None = None) -> None:
        """The agent has gone. What it had queued is still played."""
        if not self.hang_up:
            self.hung_up_at = self.now
            self.hang_up = why or DialogueOver("agent_unusable", "it hung up on the customer")

    def fail(self, error: Exception) -> None:
        self.failure = self.failure or error

    def _offset(self, seconds: float) -> int:
        return round(seconds * self._rate) * _SAMPLE_BYTES
