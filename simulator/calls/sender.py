"""The customer's direction of a call: one frame every 20 ms, whether or not they speak."""

from collections import deque
from dataclasses import dataclass, field

from ..channels.voice_activity import FRAME_SECONDS, Span
from ..records.tracks import LATE_SECONDS
from .clock import Clock
from .endpoint import Endpoint, Receiver
from .utterances import Utterance


@dataclass
class Sending:
    """An utterance on its way. Its times are known once its first and last frames have left."""

    utterance: Utterance
    frames: deque[bytes]
    keys: dict[int, str] = field(default_factory=dict[int, str])
    """By frame."""
    sent: int = 0
    start: float | None = None
    end: float | None = None


class Sender:
    """As on a real line, a frame leaves when its last sample has been spoken."""

    def __init__(self, clock: Clock, endpoint: Endpoint, receiver: Receiver) -> None:
        self._clock = clock
        self._endpoint = endpoint
        self._receiver = receiver
        self._silence = bytes(2 * round(endpoint.rate * FRAME_SECONDS))
        self._queue = deque[Sending]()
        self._muted_frames = 0
        self.worst_lateness = 0.0
        self.late: list[Span] = []
        """When this machine was too far behind for a time to be trusted."""

    def say(self, utterance: Utterance) -> Sending:
        """Queues it, and returns at once."""
        pcm = utterance.sound.at(self._endpoint.rate).pcm()
        size = len(self._silence)
        frames = deque(pcm[start : start + size].ljust(size, b"\0") for start in range(0, len(pcm), size))
        keys = {round(part.start / FRAME_SECONDS): part.words for part in utterance.parts if part.is_key}
        sending = Sending(utterance, frames or deque([self._silence]), keys)
        self._queue.append(sending)
        return sending

    def send_frame(self, due: float) -> None:
        if self._receiver.hang_up or self._receiver.failure:
            return
        now = self._clock.now
        self._note_lateness(due, now)
        sending = self._queue[0] if self._queue else None
        try:
            self._endpoint.send_frame(self._next_frame(sending) if sending else self._silence)
        except Exception as error:  # in this thread, nobody would see it
            self._receiver.fail(error)
        if not sending:
            return
        if sending.start is None:
            sending.start = round(now - FRAME_SECONDS, 3)
        if not sending.frames:
            sending.end = round(now, 3)
            self._queue.popleft()

    def _next_frame(self, sending: Sending) -> bytes:
        key = sending.keys.get(sending.sent)
        if key and self._endpoint.press_key(key):
            self._muted_frames = Utterance.FRAMES_OF_A_KEY
        frame = sending.frames.popleft()
        sending.sent += 1
        if self._muted_frames:
            self._muted_frames -= 1
            return self._silence
        return frame

    def _note_lateness(self, due: float, now: float) -> None:
        self.worst_lateness = max(self.worst_lateness, now - due)
        if now - due <= LATE_SECONDS:
            return
        start = round(due, 3)
        if self.late and self.late[-1][1] >= start:
            start, _ = self.late.pop()
        self.late.append((start, round(now, 3)))
