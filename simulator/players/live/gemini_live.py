"""Gemini's Live protocol. A message has no type: its keys say what it is."""

import base64
import re
from collections.abc import Callable, Sequence
from typing import Any

from ....domains.world import ToolResult
from ....models.endpoints import Endpoint as Server
from ....models.plain_json import object_at
from ....models.usage import Tokens
from .session import Host, Instructions, Session, ToolRequest, laid_over
from .speech_model import SpeechModelMaker

RATE = 16_000
_USUAL_OUTPUT_RATE = 24_000


class GeminiSession(Session):
    """These models answer only in sound, so a typed turn's reply is their transcript of it."""

    rate = RATE
    tool_delay = 0.04

    def __init__(self, send: Callable[[dict[str, Any]], None], host: Host, instructions: Instructions) -> None:
        super().__init__(send, host, instructions)
        self._held = ""
        """Words whose sound has not begun. It may never."""
        self._is_audible = False
        self._has_called = False

    @classmethod
    def address(cls, server: Server) -> tuple[str, dict[str, str]]:
        return server.url, {"x-goog-api-key": server.key} if server.key else {}

    def open(self) -> None:
        told = self.instructions
        setup: dict[str, Any] = {
            "model": f"models/{self.host.server.model.removeprefix('models/')}",
            "generationConfig": {"responseModalities": ["AUDIO"]},
            "systemInstruction": {"parts": [{"text": told.prompt}]},
            "inputAudioTranscription": {},
            "outputAudioTranscription": {},
        }
        if told.tools:
            setup["tools"] = [{"functionDeclarations": [_declaration(tool) for tool in told.tools]}]
        self.send({"setup": laid_over(setup, told.params)})

    def send_frame(self, pcm: bytes) -> None:
        audio = {"data": base64.b64encode(pcm).decode(), "mimeType": f"audio/pcm;rate={RATE}"}
        self.send({"realtimeInput": {"audio": audio}})

    def send_text(self, text: str) -> None:
        self.send({"clientContent": {"turns": [{"role": "user", "parts": [{"text": text}]}], "turnComplete": True}})

    def send_results(self, results: Sequence[tuple[ToolRequest, ToolResult]]) -> None:
        responses = [
            {
                "id": request.id,
                "name": request.name,
                "response": {"error" if result.error else "output": result.content},
            }
            for request, result in results
        ]
        self.send({"toolResponse": {"functionResponses": responses}})

    def take(self, message: dict[str, Any]) -> None:
        if "setupComplete" in message:
            self.is_ready = True
        if usage := object_at(message, "usageMetadata"):
            self.host.charge(_tokens(usage), "native_call" if self._has_called else "reply")
            self._has_called = False
        self.cancelled.update(object_at(message, "toolCallCancellation").get("ids") or ())
        if calls := object_at(message, "toolCall").get("functionCalls"):
            self._has_called = True
            self.host.run_tools([ToolRequest(call["id"], call["name"], call.get("args")) for call in calls])
        self._take_content(object_at(message, "serverContent"))

    def _take_content(self, content: dict[str, Any]) -> None:
        receiver = self.host.receiver
        if heard := object_at(content, "inputTranscription").get("text"):
            receiver.second_transcript.add_piece(heard)
        self._held += object_at(content, "outputTranscription").get("text") or ""
        for part in object_at(content, "modelTurn").get("parts") or ():
            if sound := object_at(part, "inlineData"):
                rate = re.search(r"rate=(\d+)", sound.get("mimeType") or "")
                receiver.play(base64.urlsafe_b64decode(sound["data"]), int(rate[1]) if rate else _USUAL_OUTPUT_RATE)
                self._is_audible = True
        if self._held and (self._is_audible or self.instructions.is_typed):
            self.note_said(self._held)
            self._held = ""
        if content.get("interrupted"):
            receiver.drop_queued()
        if content.get("interrupted") or content.get("turnComplete"):
            self._end_turn(is_complete=bool(content.get("turnComplete")))

    def _end_turn(self, is_complete: bool) -> None:
        self.note_said(" ")
        self._held = ""
        self._is_audible = False
        self.has_ended_turn = is_complete


class GeminiLiveAgent(SpeechModelMaker):
    """`gemini-live/MODEL`, or `gemini-live:MODEL@URL`."""

    session = GeminiSession


def _declaration(tool: dict[str, Any]) -> dict[str, Any]:
    return {"name": tool["name"], "description": tool["description"], "parametersJsonSchema": tool["parameters"]}


def _tokens(usage: dict[str, Any]) -> Tokens:
    """Thoughts are counted beside the response, and billed as output."""
    thoughts = usage.get("thoughtsTokenCount") or 0
    return Tokens(
        input=(usage.get("promptTokenCount") or 0) + (usage.get("toolUsePromptTokenCount") or 0),
        output=(usage.get("responseTokenCount") or 0) + thoughts,
        cache_read=usage.get("cachedContentTokenCount") or 0,
        reasoning=thoughts,
        audio_input=_audio(usage.get("promptTokensDetails")),
        audio_output=_audio(usage.get("responseTokensDetails")),
        audio_cache_read=_audio(usage.get("cacheTokensDetails")),
    )


def _audio(details: list[dict[str, Any]] | None) -> int:
    return sum(each.get("tokenCount") or 0 for each in details or () if each.get("modality") == "AUDIO")
