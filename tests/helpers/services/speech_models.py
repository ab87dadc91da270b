"""Stand-ins for OpenAI Realtime and Gemini Live. The official SDKs' types check every message, both ways."""

import base64
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count

from google.genai import types as gemini
from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import BaseModel, TypeAdapter
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from .. import tones
from ..planted_bots import is_loud

_SILENT_FRAMES = 25
_CLIENT_EVENT = TypeAdapter(RealtimeClientEvent)
_SERVER_EVENT = TypeAdapter(RealtimeServerEvent)


@dataclass
class Tool:
    name: str
    arguments: dict
    is_cancelled: bool = False


@dataclass
class Script:
    """Each reply is words, a Tool, or a function of the session. Every session plays them from the start."""

    replies: list
    received: list = field(default_factory=list)
    """All but the audio."""
    headers: list = field(default_factory=list)
    paths: list = field(default_factory=list)
    faults: list = field(default_factory=list)


class _Session:
    def __init__(self, socket, script):
        self.socket = socket
        self.script = script
        self.replies = iter(script.replies)
        self.ids = count(1)
        self.open_calls = set()
        self.is_set_up = False
        self._is_speaking = False
        self._quiet = 0

    def hear(self, pcm):
        self._quiet = 0 if is_loud(pcm) else self._quiet + 1
        if not self._quiet and not self._is_speaking:
            self._is_speaking = True
            self.speech_started()
        elif self._is_speaking and self._quiet == _SILENT_FRAMES:
            self._is_speaking = False
            self.speech_stopped()
            self.respond()

    def respond(self):
        reply = next(self.replies, "Anything else?")
        if callable(reply):
            reply(self)
        elif isinstance(reply, Tool):
            self.call(reply)
        else:
            self.speak(reply)


class Realtime(_Session):
    def start(self):
        self.seconds = {}
        self.send("session.created", session={"type": "realtime"})

    def send(self, kind, **fields):
        event = {"type": kind, "event_id": f"event_{next(self.ids)}", **fields}
        _SERVER_EVENT.validate_python(event)
        self.socket.send(json.dumps(event))

    def take(self, message):
        _check_no_extras(_CLIENT_EVENT.validate_python(message))
        kind = message["type"]
        assert self.is_set_up or kind == "session.update"
        if kind == "input_audio_buffer.append":
            assert self.session["audio"]["input"]["format"] == {"type": "audio/pcm", "rate": 24000}
            pcm = base64.b64decode(message["audio"], validate=True)
            assert len(pcm) == 960
            self.hear(pcm)
            return
        self.script.received.append(message)
        if kind == "session.update":
            self.session, self.is_set_up = message["session"], True
            assert self.session["output_modalities"] in (["audio"], ["text"])
            self.send("session.updated", session=self.session)
        elif kind == "conversation.item.truncate":
            assert message["audio_end_ms"] <= 1000 * self.seconds[message["item_id"]], "truncated past the end"
        elif kind == "response.create":
            assert not self.open_calls
            self.respond()
        elif message["item"]["type"] == "function_call_output":
            self.open_calls.remove(message["item"]["call_id"])

    def speech_started(self):
        self.send("input_audio_buffer.speech_started", audio_start_ms=0, item_id="caller")

    def speech_stopped(self):
        self.send("input_audio_buffer.speech_stopped", audio_end_ms=0, item_id="caller")
        about = {"item_id": "caller", "content_index": 0, "usage": {"type": "duration", "seconds": 1}}
        self.send("conversation.item.input_audio_transcription.completed", transcript="another model's words", **about)

    def speak(self, text):
        place = {"response_id": "r", "item_id": f"item_{next(self.ids)}", "output_index": 0, "content_index": 0}
        self.send("response.created", response={"status": "in_progress"})
        if self.session["output_modalities"] == ["text"]:
            self.send("response.output_text.delta", delta=text, **place)
            return self.done("completed")
        sound = tones.speak(text).at(24_000)
        self.seconds[place["item_id"]] = sound.seconds
        self.send("response.output_audio_transcript.delta", delta=text, **place)
        self.send("response.output_audio.delta", delta=base64.b64encode(sound.pcm()).decode(), **place)
        self.send("response.output_audio_transcript.done", transcript=text, **place)
        return self.done("completed")

    def call(self, tool):
        call = {"call_id": f"call_{next(self.ids)}", "name": tool.name, "arguments": json.dumps(tool.arguments)}
        self.send("response.created", response={"status": "in_progress"})
        self.send("response.function_call_arguments.done", response_id="r", item_id="i", output_index=0, **call)
        if not tool.is_cancelled:
            self.open_calls.add(call["call_id"])
        self.done("cancelled" if tool.is_cancelled else "completed", output=[{"type": "function_call", **call}])
        if tool.is_cancelled:
            self.respond()

    def done(self, status, **more):
        audio = 0 if self.session["output_modalities"] == ["text"] else 100
        usage = {
            "input_tokens": 1000 + audio,
            "output_tokens": 10 + audio,
            "input_token_details": {"text_tokens": 1000, "audio_tokens": audio},
            "output_token_details": {"text_tokens": 10, "audio_tokens": audio},
        }
        self.send("response.done", response={"status": status, "usage": usage, **more})


class GeminiLive(_Session):
    def start(self):
        self.has_spoken = False

    def send(self, **message):
        text = json.dumps(message)
        gemini.LiveServerMessage.model_validate_json(text)
        self.socket.send(text.encode())

    def take(self, message):
        read = gemini.LiveClientMessage.model_validate_json(json.dumps(message))
        assert len(message) == 1
        assert self.is_set_up != bool(read.setup)
        if read.realtime_input:
            assert read.realtime_input.audio.mime_type == "audio/pcm;rate=16000"
            assert len(read.realtime_input.audio.data) == 640
            return self.hear(read.realtime_input.audio.data)
        self.script.received.append(message)
        if read.setup:
            assert read.setup.model.startswith("models/")
            assert read.setup.generation_config.response_modalities == ["AUDIO"]
            self.is_set_up = True
            return self.send(setupComplete={})
        for response in read.tool_response.function_responses if read.tool_response else ():
            self.open_calls.remove(response.id)
        return self.respond()

    def speech_started(self):
        if self.has_spoken:
            self.send(serverContent={"interrupted": True})

    def speech_stopped(self):
        self.send(serverContent={"inputTranscription": {"text": "another model's words"}})

    def speak(self, text):
        self.has_spoken = True
        data = base64.b64encode(tones.speak(text).at(24_000).pcm()).decode()
        self.send(serverContent={"outputTranscription": {"text": text}})
        self.send(
            serverContent={"modelTurn": {"parts": [{"inlineData": {"mimeType": "audio/pcm;rate=24000", "data": data}}]}}
        )
        usage = {
            "promptTokenCount": 1100,
            "responseTokenCount": 110,
            "promptTokensDetails": [{"modality": "TEXT", "tokenCount": 1000}, {"modality": "AUDIO", "tokenCount": 100}],
            "responseTokensDetails": [{"modality": "AUDIO", "tokenCount": 100}],
        }
        self.send(serverContent={"turnComplete": True}, usageMetadata=usage)

    def call(self, tool):
        call_id = f"call_{next(self.ids)}"
        self.send(toolCall={"functionCalls": [{"id": call_id, "name": tool.name, "args": tool.arguments}]})
        if tool.is_cancelled:
            self.send(toolCallCancellation={"ids": [call_id]})
            self.respond()
        else:
            self.open_calls.add(call_id)


def _check_no_extras(value):
    """OpenAI's types keep a key that they do not know, where the service refuses it."""
    if isinstance(value, BaseModel):
        assert not value.model_extra, f"unknown keys: {value.model_extra}"
        _check_no_extras(list(vars(value).values()))
    elif isinstance(value, list):
        for part in value:
            _check_no_extras(part)


@contextmanager
def serving(kind, script, refuse=None):
    """Yields its HOST:PORT. `refuse` is a status and a body for the handshake."""

    def handle(socket):
        script.headers.append(socket.request.headers)
        script.paths.append(socket.request.path)
        session = kind(socket, script)
        try:
            with suppress(ConnectionClosed):
                session.start()
                for raw in socket:
                    session.take(json.loads(raw))
        except Exception as fault:
            script.faults.append(fault)

    tones.forget()
    options = {"process_request": lambda socket, _: refuse and socket.respond(*refuse), "max_size": None}
    with serve(handle, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.socket.getsockname()[1]}"
    assert script.faults == []
