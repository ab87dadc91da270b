"""OpenAI's Realtime protocol, which Azure, xAI and some open servers speak too."""

import base64
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....domains.world import ToolResult
from ....models.endpoints import Endpoint as Server
from ....models.plain_json import object_at
from ....models.providers import is_azure
from ....models.speech_models import with_model
from ....models.usage import Tokens
from ...channels.voice_activity import Span
from .session import Host, Instructions, Session, ToolRequest, laid_over
from .speech_model import SpeechModelMaker

RATE = 24_000
TRANSCRIBER = "gpt-realtime-whisper"
_BETA_NAMES = {
    "response.audio.delta": "response.output_audio.delta",
    "response.audio_transcript.delta": "response.output_audio_transcript.delta",
    "response.audio_transcript.done": "response.output_audio_transcript.done",
    "response.text.delta": "response.output_text.delta",
    "response.text.done": "response.output_text.done",
}


@dataclass
class _Item:
    """One spoken or written message of the model's."""

    spans: list[Span] = field(default_factory=list[Span])
    """When its sound is played."""
    held: str = ""
    """Words whose sound has not begun. It may never."""
    has_words: bool = False
    is_complete: bool = False
    is_cut: bool = False


class RealtimeSession(Session):
    """The server decides when the customer has finished, and we tell it how much of its answer was played."""

    rate = RATE

    def __init__(self, send: Callable[[dict[str, Any]], None], host: Host, instructions: Instructions) -> None:
        super().__init__(send, host, instructions)
        self._items = defaultdict[str, _Item](_Item)
        self._requests: dict[str, ToolRequest] = {}
        self._settings = laid_over(self._own_settings(), instructions.params)
        self._state = threading.RLock()
        self._is_responding = False
        self._customer_is_speaking = False
        self._has_unanswered_results = False

    @classmethod
    def address(cls, server: Server) -> tuple[str, dict[str, str]]:
        if not server.key:
            return with_model(server), {}
        if is_azure(server.url):
            return with_model(server), {"api-key": server.key}
        return with_model(server), {"Authorization": f"Bearer {server.key}"}

    def open(self) -> None:
        self.send({"type": "session.update", "session": self._settings})

    def send_frame(self, pcm: bytes) -> None:
        self.send({"type": "input_audio_buffer.append", "audio": base64.b64encode(pcm).decode()})

    def send_text(self, text: str) -> None:
        item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
        self.send({"type": "conversation.item.create", "item": item})
        self.send({"type": "response.create"})

    def send_results(self, results: Sequence[tuple[ToolRequest, ToolResult]]) -> None:
        with self._state:
            for request, result in results:
                item = {"type": "function_call_output", "call_id": request.id, "output": result.content}
                self.send({"type": "conversation.item.create", "item": item})
            self._has_unanswered_results = True
            self._ask_for_answer()

    def take(self, message: dict[str, Any]) -> None:
        kind: str = message["type"]
        with self._state:
            self._take(_BETA_NAMES.get(kind, kind), message)

    def _take(self, kind: str, message: dict[str, Any]) -> None:
        match kind:
            case "session.updated":
                self.is_ready = True
            case "input_audio_buffer.speech_started":
                self._customer_is_speaking = True
                self._interrupt()
            case "input_audio_buffer.speech_stopped":
                self._customer_is_speaking = False
            case "conversation.item.input_audio_transcription.completed":
                # xAI sends it again as it grows.
                self.host.receiver.second_transcript.add(message["transcript"], message.get("item_id"))
            case "response.created":
                self._is_responding = True
                self._has_unanswered_results = False
            case "response.output_audio.delta":
                self._play(self._items[message["item_id"]], base64.b64decode(message["delta"]))
            case "response.output_audio_transcript.delta" | "response.output_text.delta":
                self._add_words(self._items[message["item_id"]], message["delta"])
            case "response.output_audio_transcript.done" | "response.output_text.done":
                item = self._items[message["item_id"]]
                whole = "" if item.has_words else message.get("transcript") or message.get("text") or ""
                self._add_words(item, f"{whole} ")
            case "response.function_call_arguments.done":
                self._note_request(message)
            case "response.done":
                self._end_response(message)
            case "error":
                self._take_error(object_at(message, "error"))
            case _:
                pass

    def _own_settings(self) -> dict[str, Any]:
        told = self.instructions
        tools = [{"type": "function", **tool} for tool in told.tools]
        settings = {"type": "realtime", "instructions": told.prompt, "tools": tools}
        if told.is_typed:
            return settings | {"output_modalities": ["text"]}
        pcm = {"type": "audio/pcm", "rate": RATE}
        hearing = {"format": pcm, "turn_detection": {"type": "server_vad"}, "transcription": {"model": TRANSCRIBER}}
        return settings | {"output_modalities": ["audio"], "audio": {"input": hearing, "output": {"format": pcm}}}

    def _play(self, item: _Item, pcm: bytes) -> None:
        if not item.is_cut:
            item.spans.append(self.host.receiver.play(pcm, RATE))
            self._add_words(item, "")

    def _add_words(self, item: _Item, piece: str) -> None:
        item.held += piece
        item.has_words = item.has_words or bool(piece)
        if item.held and not item.is_cut and (item.spans or self.instructions.is_typed):
            self.note_said(item.held)
            item.held = ""

    def _interrupt(self) -> None:
        if object_at(self._settings, "audio", "input", "turn_detection").get("interrupt_response") is False:
            return
        now = self.host.receiver.drop_queued()
        for item_id, item in self._items.items():
            if item.is_cut or not item.spans or (item.is_complete and item.spans[-1][1] <= now):
                continue
            item.is_cut = True
            played = sum(max(0, min(end, now) - start) for start, end in item.spans)
            cut = {"item_id": item_id, "content_index": 0, "audio_end_ms": int(played * 1000)}
            self.send({"type": "conversation.item.truncate", **cut})

    def _note_request(self, call: dict[str, Any]) -> None:
        if call.get("name"):
            self._requests[call["call_id"]] = ToolRequest(call["call_id"], call["name"], call.get("arguments"))

    def _end_response(self, message: dict[str, Any]) -> None:
        """Tool calls wait for this, as a cancelled response has sent its arguments too, perhaps only half of them."""
        response = message["response"]
        status = response["status"]
        for output in response.get("output") or ():
            if output.get("type") == "function_call":
                self._note_request(output)
        requests = list(self._requests.values()) if status == "completed" else []
        self._requests = {}
        self._is_responding = False
        for item in self._items.values():
            item.is_complete = True
        usage = object_at(response, "usage") or object_at(message, "usage")
        if usage or status == "completed":
            self.host.charge(_tokens(usage), "native_call" if requests else "reply")
        details = object_at(response, "status_details")
        if status == "failed":
            self._take_error(object_at(details, "error") or {"type": "server_error", "message": "The response failed."})
        elif details.get("reason") == "content_filter":
            self.refuse(400, {"code": "content_filter", "message": "Its filter stopped the reply."})
        elif requests:
            self.host.run_tools(requests)
        else:
            self._ask_for_answer()
            self.has_ended_turn = True

    def _ask_for_answer(self) -> None:
        """The server refuses a second response, and starts one itself when the customer has finished."""
        if self._has_unanswered_results and not self._is_responding and not self._customer_is_speaking:
            self._has_unanswered_results = False
            self.send({"type": "response.create"})

    def _take_error(self, error: dict[str, Any]) -> None:
        codes = f"{error.get('code')} {error.get('type')}"
        if "active_response" in codes:  # our request crossed with the server's own start
            self._has_unanswered_results = True
        elif "limit" in codes:
            self.refuse(429, error)
        else:
            self.refuse(500 if "server_error" in codes or "failed" in codes else 400, error)


class RealtimeAgent(SpeechModelMaker):
    """`realtime/MODEL`, or `realtime:MODEL@URL`."""

    session = RealtimeSession


def _tokens(usage: dict[str, Any]) -> Tokens:
    sent = object_at(usage, "input_token_details")
    made = object_at(usage, "output_token_details")
    return Tokens(
        input=usage.get("input_tokens") or 0,
        output=usage.get("output_tokens") or 0,
        cache_read=sent.get("cached_tokens") or 0,
        reasoning=made.get("reasoning_tokens") or 0,
        audio_input=sent.get("audio_tokens") or 0,
        audio_output=made.get("audio_tokens") or 0,
        audio_cache_read=object_at(sent, "cached_tokens_details").get("audio_tokens") or 0,
    )
