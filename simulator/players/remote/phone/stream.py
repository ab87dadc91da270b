"""The two directions of a call, on one clock. They run in threads, so that a busy event loop never shifts a time."""

import base64
import io
import json
import threading
import time
import uuid
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from socket import SHUT_RDWR
from typing import Any

import numpy as np
import soundfile
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection

from .....models.plain_json import storable
from .....models.speech.audio import Audio
from ....dialogue.seats import MAX_REPLY_CHARACTERS, DialogueOver
from ..address import MAX_MESSAGE_BYTES

RATE = 8000
FRAME_BYTES = 160
FRAME_SECONDS = 0.02
MAX_QUEUED_SECONDS = 600
_SECONDS_TO_HANG_UP = 2
_SILENCE = b"\xff"

_soundfile: Any = soundfile
_RAW = {"format": "RAW", "subtype": "ULAW"}
_LINEAR = _soundfile.read(io.BytesIO(bytes(range(256))), dtype="float32", samplerate=RATE, channels=1, **_RAW)[0]


@dataclass
class Utterance:
    """A piece of the customer's speech that is queued for the line. Its times are known once it has been sent."""

    frames: deque[bytes]
    start: float | None = None
    end: float | None = None


@dataclass
class Reported:
    """What the agent says that it heard and said, if it tells."""

    heard: list[str] = field(default_factory=list[str])
    said: list[str] = field(default_factory=list[str])


class Stream:
    """One call's connection: it sends the customer's audio in real time, and keeps the agent's as it is played."""

    def __init__(self, socket: ClientConnection, parameters: dict[str, str]) -> None:
        self._socket = socket
        self._began = time.perf_counter()
        self._ids = {
            "streamSid": f"MZ{uuid.uuid4().hex}",
            "callSid": f"CA{uuid.uuid4().hex}",
            "accountSid": "AC" + "0" * 32,
        }
        self._sequence = count(1)
        self._lock = threading.Lock()
        self._outgoing = deque[Utterance]()
        self._marks = deque[tuple[float, Any]]()
        self._played = bytearray()
        """The agent's audio as the caller hears it: what has been played, and after that what is queued."""
        self.clears: list[float] = []
        self.last_arrival = 0.0
        self.worst_lateness = 0.0
        self.reported = Reported()
        self.ended: DialogueOver | None = None
        """Why the dialogue cannot go on, if the agent is wanted again."""
        self._open(parameters)
        for work in (self._send_frames, self._receive):
            threading.Thread(target=work, daemon=True).start()

    @property
    def now(self) -> float:
        """Seconds since the call began."""
        return time.perf_counter() - self._began

    def say(self, audio: Audio) -> Utterance:
        """Queue the customer's audio for sending, and return at once."""
        file = io.BytesIO()
        _soundfile.write(file, np.clip(audio.at(RATE).samples, -1, 1), RATE, **_RAW)
        sound = file.getvalue()
        frames = deque[bytes]()
        for start in range(0, len(sound), FRAME_BYTES):
            frames.append(sound[start : start + FRAME_BYTES].ljust(FRAME_BYTES, _SILENCE))
        utterance = Utterance(frames)
        self._outgoing.append(utterance)
        return utterance

    def agent_audio(self, start: float, end: float) -> Audio:
        """What the caller hears of the agent between two times, in seconds."""
        first = round(start * RATE)
        last = round(end * RATE)
        with self._lock:
            sound = bytes(self._played[first:last]).ljust(last - first, _SILENCE)
        return Audio(_LINEAR[np.frombuffer(sound, np.uint8)], RATE)

    def hang_up(self) -> None:
        """End the call.

        A send blocks for ever if the agent has stopped reading, so after a while the line is cut under it.
        """
        cutting = threading.Timer(_SECONDS_TO_HANG_UP, self._cut)
        cutting.start()
        self._send("stop", stop={key: self._ids[key] for key in ("accountSid", "callSid")})
        self._socket.close()
        cutting.cancel()

    def _cut(self) -> None:
        with suppress(OSError):
            self._socket.socket.shutdown(SHUT_RDWR)

    def _open(self, parameters: dict[str, str]) -> None:
        with suppress(ConnectionClosed):
            self._socket.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
        media = {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1}
        start = self._ids | {"tracks": ["inbound"], "mediaFormat": media, "customParameters": parameters}
        self._send("start", start=start)

    def _send(self, event: str, **content: Any) -> None:
        message = {"event": event, "sequenceNumber": str(next(self._sequence)), "streamSid": self._ids["streamSid"]}
        with suppress(ConnectionClosed):
            self._socket.send(json.dumps(message | content))

    def _send_frames(self) -> None:
        """As on a real line, a frame leaves when its last sample has been spoken, and silence is sent too."""
        for chunk in count(1):
            time.sleep(max(0, chunk * FRAME_SECONDS - self.now))
            if self.ended:
                return
            utterance = self._outgoing[0] if self._outgoing else None
            frame = utterance.frames.popleft() if utterance else _SILENCE * FRAME_BYTES
            payload = base64.b64encode(frame).decode()
            timestamp = str(round((chunk - 1) * FRAME_SECONDS * 1000))
            media = {"track": "inbound", "chunk": str(chunk), "timestamp": timestamp, "payload": payload}
            sent = self.now
            self._send("media", media=media)
            self.worst_lateness = max(self.worst_lateness, sent - chunk * FRAME_SECONDS)
            if utterance:
                if utterance.start is None:
                    utterance.start = sent - FRAME_SECONDS
                if not utterance.frames:
                    utterance.end = sent
                    self._outgoing.popleft()
            for name in self._marks_played():
                self._send("mark", mark={"name": name})

    def _marks_played(self) -> list[Any]:
        with self._lock:
            due = sum(at <= self.now for at, _ in self._marks)
            return [self._marks.popleft()[1] for _ in range(due)]

    def _receive(self) -> None:
        try:
            while True:
                self._take(json.loads(self._socket.recv()))
        except ConnectionClosedOK:
            self.ended = DialogueOver("agent_unusable", "it hung up on the customer")
        except ConnectionClosed as closed:
            self.ended = DialogueOver("agent_crashed", "it dropped the call")
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                self.ended = DialogueOver("agent_unusable", f"it sent a message of over {MAX_MESSAGE_BYTES:,} bytes")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            self.ended = DialogueOver("agent_unusable", f"it sent what is no Media Streams message: {error!r:.100}")

    def _take(self, message: dict[str, Any]) -> None:
        now = self.now
        with self._lock:
            match message["event"]:
                case "media":
                    gap = round(now * RATE) - len(self._played)
                    self._played += _SILENCE * gap
                    self._played += base64.b64decode(message["media"]["payload"], validate=True)
                    self.last_arrival = now
                    if len(self._played) / RATE - now > MAX_QUEUED_SECONDS:
                        raise ValueError(f"over {MAX_QUEUED_SECONDS} s of audio at once")
                case "clear":
                    del self._played[round(now * RATE) :]
                    self.clears.append(now)
                    self._marks = deque((now, name) for _, name in self._marks)
                case "mark":
                    self._marks.append((len(self._played) / RATE, message["mark"]["name"]))
                case "transcript":
                    if "heard" in message:
                        self.reported.heard.append(storable(message["heard"][:MAX_REPLY_CHARACTERS]))
                    if "said" in message:
                        self.reported.said.append(storable(message["said"][:MAX_REPLY_CHARACTERS]))
                case _:
                    pass
