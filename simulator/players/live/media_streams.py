"""A bot that answers the phone, in the format of Twilio's Media Streams. mmtau plays the telephone company."""

import base64
import io
import json
import threading
import uuid
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

import numpy as np
import soundfile
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK, InvalidStatus
from websockets.frames import CloseCode

from ....inputs.crashes import describe_exception
from ....models.errors import ServerError
from ...calls.endpoint import Endpoint, Receiver
from ...dialogue.seats import AgentSeat, DialogueOver
from ..player import CallMaker
from ..remote.address import MAX_MESSAGE_BYTES
from ..remote.maker import RemoteMaker
from .connection import MALFORMED, Connection, connected

RATE = 8000
_FRAME_MILLISECONDS = 20
_soundfile: Any = soundfile  # it has no types
_RAW = {"format": "RAW", "subtype": "ULAW"}


class PhoneAgent(CallMaker, RemoteMaker):
    """Each dialogue is a call of its own, and the bot reaches its tools over MCP."""

    @asynccontextmanager
    async def dial(self, seat: AgentSeat, receiver: Receiver) -> AsyncGenerator[Endpoint]:
        address = self.address
        async with (
            self.setup.tool_server.session(seat) as tools,
            connected(address.url, address.headers, MAX_MESSAGE_BYTES, self._took_no_call) as connection,
        ):
            tools.on_ending = receiver.fail
            own = {key: _as_text(value) for key, value in self.player.role.params.items()}
            ours = {"mcp_url": tools.url, "mcp_token": tools.token, "domain": seat.domain, "policy": seat.policy}
            yield MediaStream(connection, receiver, own | ours)

    def _took_no_call(self, error: Exception) -> ServerError:
        fault = "server_rejected" if isinstance(error, InvalidStatus) else "server_unreachable"
        reason = self.address.without_key(describe_exception(error))
        return ServerError(fault, f"{self.address.url} took no call: {reason}")


class MediaStream:
    """The messages of one call."""

    rate = RATE

    def __init__(self, connection: Connection, receiver: Receiver, parameters: dict[str, str]) -> None:
        self._connection = connection
        self._receiver = receiver
        self._stream_id = f"MZ{uuid.uuid4().hex}"
        self._sequence = count(1)
        self._chunks = count(1)
        self._marks = deque[tuple[float, Any]]()
        self._marks_lock = threading.Lock()
        ids = {"accountSid": "AC" + "0" * 32, "callSid": f"CA{uuid.uuid4().hex}"}
        media = {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1}
        start = {"streamSid": self._stream_id, "tracks": ["inbound"], "mediaFormat": media}
        connection.send({"event": "connected", "protocol": "Call", "version": "1.0.0"})
        connection.send(self._message("start", start | ids | {"customParameters": parameters}))
        connection.last_message = lambda: self._message("stop", ids)
        connection.read(self._take, self._end)

    def send_frame(self, pcm: bytes) -> None:
        chunk = next(self._chunks)
        payload = base64.b64encode(_ULAW_OF[np.frombuffer(pcm, "<u2")].tobytes()).decode()
        timestamp = str((chunk - 1) * _FRAME_MILLISECONDS)
        media = {"track": "inbound", "chunk": str(chunk), "timestamp": timestamp, "payload": payload}
        self._connection.send(self._message("media", media))
        for name in self._marks_played():
            self._connection.send(self._message("mark", {"name": name}))

    def press_key(self, key: str) -> bool:
        self._connection.send(self._message("dtmf", {"track": "inbound_track", "digit": key}))
        return True

    def _message(self, event: str, content: dict[str, Any]) -> dict[str, Any]:
        number = str(next(self._sequence))
        return {"event": event, "sequenceNumber": number, "streamSid": self._stream_id, event: content}

    def _marks_played(self) -> list[Any]:
        with self._marks_lock:
            due = sum(at <= self._receiver.now for at, _ in self._marks)
            return [self._marks.popleft()[1] for _ in range(due)]

    def _take(self, message: dict[str, Any]) -> None:
        receiver = self._receiver
        match message["event"]:
            case "media":
                ulaw = base64.b64decode(message["media"]["payload"], validate=True)
                receiver.play(_PCM_OF[np.frombuffer(ulaw, np.uint8)].tobytes(), RATE)
            case "clear":
                now = receiver.drop_queued()
                with self._marks_lock:
                    self._marks = deque((now, name) for _, name in self._marks)
            case "mark":
                with self._marks_lock:
                    self._marks.append((receiver.plays_until, message["mark"]["name"]))
            case "transcript":
                if "heard" in message:
                    receiver.heard.add(message["heard"])
                if "said" in message:
                    receiver.said.add(message["said"])
            case _:
                pass

    def _end(self, error: Exception) -> None:
        if isinstance(error, ConnectionClosedOK):
            self._receiver.end_call()
        elif isinstance(error, ConnectionClosed):
            self._receiver.end_call(_why_closed(error))
        elif isinstance(error, MALFORMED):
            detail = f"it sent what is no Media Streams message: {error!r:.100}"
            self._receiver.end_call(DialogueOver("agent_unusable", detail))
        else:
            self._receiver.fail(error)


def _why_closed(closed: ConnectionClosed) -> DialogueOver:
    if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
        return DialogueOver("agent_unusable", f"it sent a message of over {MAX_MESSAGE_BYTES:,} bytes")
    return DialogueOver("agent_crashed", "it dropped the call")


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _ulaw_table() -> Any:
    file = io.BytesIO()
    _soundfile.write(file, np.arange(2**16, dtype=np.uint16).view(np.int16), RATE, **_RAW)
    return np.frombuffer(file.getvalue(), np.uint8)


_ULAW_OF = _ulaw_table()
_PCM_OF = _soundfile.read(io.BytesIO(bytes(range(256))), dtype="int16", samplerate=RATE, channels=1, **_RAW)[0]
