"""One call to a LiveKit `AgentSession`. mmtau's audio input and output take the place of the room's."""

import asyncio
import logging
import time
from dataclasses import dataclass
from typing import Any, cast

from livekit import rtc
from livekit.agents import Agent, AgentSession, APIError, CloseEvent, ErrorEvent, UserInputTranscribedEvent, llm
from livekit.agents.utils import http_context
from livekit.agents.voice import SpeechHandle, TranscriptSynchronizer, io

from ....inputs.crashes import describe_exception
from ...calls.endpoint import Receiver
from ...dialogue.seats import DialogueOver
from .framework import Bridge, current_bridge

_OUTPUT_RATE = 24_000
"""As in a room."""
_SAMPLE_BYTES = 2


@dataclass(frozen=True)
class LiveKitCall:
    """What a user's function is given. It returns an `AgentSession` that has not started, and its `Agent`."""

    policy: str
    tools: list[llm.Tool | llm.Toolset]
    """They act on this dialogue's world."""
    params: dict[str, Any]


async def run_session(bridge: Bridge) -> None:
    """Returns when the agent closes its session."""
    async with http_context.open():  # plugins take their HTTP client from it
        call = LiveKitCall(bridge.policy, [_tool(bridge, schema) for schema in bridge.schemas], bridge.params)
        session, agent = _session_and_agent(await bridge.build(call))
        closed = _listen(session, bridge)
        synchronizer = _connect(session, bridge)
        try:
            await session.start(agent, record=False)  # pyright: ignore[reportUnknownMemberType]
            bridge.answer()
            await closed.wait()
        finally:
            await session.aclose()
            await synchronizer.aclose()


def _session_and_agent(built: Any) -> tuple[AgentSession[Any], Agent]:
    match built:
        case (AgentSession(), Agent()):
            return cast(tuple[AgentSession[Any], Agent], built)
        case _:
            raise DialogueOver("agent_unusable", f"returned {built!r:.80}, where `session, agent` was due")


def _tool(bridge: Bridge, schema: dict[str, Any]) -> llm.Tool:
    async def run(raw_arguments: dict[str, object]) -> str:
        result = await bridge.call_tool(schema["name"], raw_arguments)
        if result.error:
            raise llm.ToolError(result.content)
        return result.content

    return llm.function_tool(run, raw_schema=schema)


def _listen(session: Any, bridge: Bridge) -> asyncio.Event:
    """Passes on the session's events. The one returned is set when it has closed."""
    closed = asyncio.Event()

    def on_transcript(event: UserInputTranscribedEvent) -> None:
        if event.is_final:
            bridge.receiver.heard.add(event.transcript)

    def on_error(event: ErrorEvent) -> None:
        _note_error(bridge, _exception_of(event.error))

    def on_close(event: CloseEvent) -> None:
        if event.error:
            bridge.crash(_exception_of(event.error))
        closed.set()

    session.on("user_input_transcribed", on_transcript)
    session.on("error", on_error)
    session.on("close", on_close)
    return closed


def _connect(session: AgentSession[Any], bridge: Bridge) -> TranscriptSynchronizer:
    """As in a room, the synchronizer cuts an interrupted message in the agent's history to what was played."""
    speaker = _Speaker(bridge.receiver)
    synchronizer = TranscriptSynchronizer(next_in_chain_audio=speaker, next_in_chain_text=None)
    session.input.audio = _Microphone(bridge)
    session.output.audio = synchronizer.audio_output
    session.output.transcription = _Words(session, speaker, bridge.receiver, synchronizer.text_output)
    return synchronizer


class _Microphone(io.AudioInput):
    """The customer's sound. While the agent has its input turned off, that is lost."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__(label="mmtau")
        self._bridge = bridge
        self._is_attached = True

    async def __anext__(self) -> rtc.AudioFrame:
        while True:
            pcm = await self._bridge.frames.get()
            if self._is_attached:
                return rtc.AudioFrame(pcm, self._bridge.rate, 1, len(pcm) // _SAMPLE_BYTES)

    def on_attached(self) -> None:
        self._is_attached = True

    def on_detached(self) -> None:
        self._is_attached = False


class _Speaker(io.AudioOutput):
    """Plays one segment at a time: the frames up to a `flush`.

    It can pause, as a room can. LiveKit pauses when the customer makes a sound, and resumes if no words follow.
    """

    def __init__(self, receiver: Receiver) -> None:
        super().__init__(label="mmtau", capabilities=io.AudioOutputCapabilities(pause=True), sample_rate=_OUTPUT_RATE)
        self._receiver = receiver
        self._is_paused = False
        self._finishing: asyncio.TimerHandle | None = None
        self._begin_segment()

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        if self._is_flushed:
            await self.wait_for_playout()
        await super().capture_frame(frame)
        self._is_open = True
        first_channel = frame.data[:: frame.num_channels]
        self._sound += first_channel.tobytes()
        self._go_on()

    def flush(self) -> None:
        super().flush()
        self._is_flushed = self._is_open
        self._go_on()

    def clear_buffer(self) -> None:
        if self._is_open:
            self._stop()
            self._is_cleared = True
            self._go_on()

    def pause(self) -> None:
        self._is_paused = True
        if self._is_open and not self._is_cleared:
            self._stop()

    def resume(self) -> None:
        self._is_paused = False
        self._go_on()

    def _begin_segment(self) -> None:
        self._sound = bytearray()
        self._sent = 0
        """Bytes that the receiver has played or queued."""
        self._is_open = False
        self._is_flushed = False
        self._is_cleared = False
        self.has_started = False

    def _go_on(self) -> None:
        if self._is_paused and not self._is_cleared:
            return
        if self._sent < len(self._sound) and not self._is_cleared:
            self._play_rest()
        if self._is_flushed and not self._finishing:
            seconds_left = self._receiver.plays_until - self._receiver.now
            self._finishing = asyncio.get_running_loop().call_later(seconds_left, self._finish)

    def _play_rest(self) -> None:
        self._receiver.play(bytes(self._sound[self._sent :]), _OUTPUT_RATE)
        self._sent = len(self._sound)
        if not self.has_started:
            self.has_started = True
            started_at = time.time()
            # The outputs before this one count the segment only once `capture_frame` has returned.
            asyncio.get_running_loop().call_soon(lambda: self.on_playback_started(created_at=started_at))

    def _stop(self) -> None:
        if self._finishing:
            self._finishing.cancel()
            self._finishing = None
        queued_until = self._receiver.plays_until
        unplayed = max(0, queued_until - self._receiver.drop_queued())
        self._sent = max(0, self._sent - round(unplayed * _OUTPUT_RATE) * _SAMPLE_BYTES)

    def _finish(self) -> None:
        played = self._sent / _SAMPLE_BYTES / _OUTPUT_RATE
        was_interrupted = self._is_cleared
        self._finishing = None
        self._begin_segment()
        self.on_playback_finished(playback_position=played, interrupted=was_interrupted)


class _Words(io.TextOutput):
    """Reports the agent's words once their sound starts, since a reply may be dropped before it does."""

    def __init__(
        self, session: AgentSession[Any], speaker: _Speaker, receiver: Receiver, following: io.TextOutput
    ) -> None:
        super().__init__(label="mmtau", next_in_chain=following)
        self._session = session
        self._speaker = speaker
        self._receiver = receiver
        self._following = following
        self._waiting: list[tuple[SpeechHandle | None, str]] = []
        speaker.on("playback_started", self._report)  # pyright: ignore[reportUnknownMemberType]

    async def capture_text(self, text: str) -> None:
        self._add(text)
        await self._following.capture_text(text)

    def flush(self) -> None:
        self._add(" ")
        self._following.flush()

    def _add(self, text: str) -> None:
        self._waiting.append((self._session.current_speech, text))
        if self._speaker.has_started:
            self._report()

    def _report(self) -> None:
        for speech, text in self._waiting:
            if speech is self._session.current_speech:
                self._receiver.said.add_piece(text)
        self._waiting = []


def _exception_of(error: Any) -> BaseException:
    """LiveKit wraps a model's exception in a record."""
    return error if isinstance(error, BaseException) else error.error


def _note_error(bridge: Bridge, error: BaseException) -> None:
    """An `APIError` is a provider's. LiveKit tries again, and closes the session if that does not help."""
    bridge.note_error(describe_exception(error), None if isinstance(error, APIError) else error)


class _ErrorLog(logging.Handler):
    """The log is the only place where LiveKit tells of an exception in a hook or a tool."""

    def emit(self, record: logging.LogRecord) -> None:
        bridge = current_bridge.get()
        if not bridge:
            return
        if record.exc_info and record.exc_info[1]:
            _note_error(bridge, record.exc_info[1])
        else:
            bridge.note_error(record.getMessage(), None)


# Once it has a handler, Python prints none of this log unless the user has set up logging.
logging.getLogger("livekit").addHandler(_ErrorLog(logging.ERROR))
