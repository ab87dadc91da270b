"""One call to a Pipecat pipeline, through a transport of mmtau's."""

# Pipecat leaves many parameters without types.
# pyright: reportUnknownMemberType=false

import asyncio
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast

from loguru import logger
from pipecat.adapters.llm.schemas.function_schema import FunctionSchema
from pipecat.adapters.llm.schemas.tools_schema import ToolsSchema
from pipecat.audio.dtmf.types import KeypadEntry
from pipecat.frames.frames import (
    AggregatedTextFrame,
    ErrorFrame,
    Frame,
    InputAudioRawFrame,
    InputDTMFFrame,
    InterruptionFrame,
    OutputAudioRawFrame,
    StartFrame,
    TranscriptionFrame,
    TTSTextFrame,
)
from pipecat.observers.base_observer import BaseObserver, FramePushed
from pipecat.pipeline.base_pipeline import BasePipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameDirection
from pipecat.services.llm_service import FunctionCallParams
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import BaseTransport, TransportParams
from pipecat.workers.runner import WorkerRunner

from ....models.plain_json import plain_json
from ...calls.endpoint import Receiver
from ...dialogue.seats import DialogueOver
from .framework import Bridge, current_bridge

_SECONDS_AHEAD = 0.1
"""Pipecat takes sound as played once it is written. With less than this queued, a late event loop would leave gaps."""
_CLIENT = "customer"


@dataclass(frozen=True)
class PipecatCall:
    """What a user's function is given. It returns a `Pipeline`, or a `PipelineWorker` that has not been run."""

    policy: str
    tools: ToolsSchema
    """For the `LLMContext`. Each has its handler, which acts on this dialogue's world."""
    params: dict[str, Any]
    transport: "CallTransport"


async def run_pipeline(bridge: Bridge) -> None:
    """Returns when the pipeline ends."""
    transport = CallTransport(bridge)
    tools = ToolsSchema([_tool(bridge, schema) for schema in bridge.schemas])
    worker = _as_worker(await bridge.build(PipecatCall(bridge.policy, tools, bridge.params, transport)))
    started = _listen(worker, bridge)
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    with _errors_noted(bridge):
        running = asyncio.create_task(runner.run())
        calling = asyncio.create_task(transport.carry_call(started))
        try:
            await asyncio.shield(running)
        finally:
            calling.cancel()
            await transport.hang_up()
            await runner.cancel()
            await running
            await transport.cleanup()


def _as_worker(built: object) -> PipelineWorker:
    if isinstance(built, PipelineWorker):
        return built
    if isinstance(built, BasePipeline):
        return PipelineWorker(built)
    raise DialogueOver("agent_unusable", f"returned {built!r:.80}, where a Pipeline or a PipelineWorker was due")


def _tool(bridge: Bridge, schema: dict[str, Any]) -> FunctionSchema:
    async def run(params: FunctionCallParams) -> None:
        result = await bridge.call_tool(schema["name"], dict(params.arguments))
        await params.result_callback(_as_result(result.content))

    parameters = schema["parameters"]
    properties = _inlined(parameters.get("properties", {}), parameters.get("$defs", {}))
    required = parameters.get("required", [])
    return FunctionSchema(schema["name"], schema["description"], properties, required, handler=run)


def _inlined(part: Any, definitions: dict[str, Any]) -> Any:
    """Pipecat's schema has no place for `$defs`. A definition that refers to itself is left open there."""
    if isinstance(part, list):
        return [_inlined(each, definitions) for each in cast(list[Any], part)]
    if not isinstance(part, dict):
        return part
    fields = dict(cast(dict[str, Any], part))
    name = str(fields.pop("$ref", "")).removeprefix("#/$defs/")
    others = {key: definition for key, definition in definitions.items() if key != name}
    referred = _inlined(definitions[name], others) if name in definitions else dict[str, Any]()
    return referred | {key: _inlined(value, definitions) for key, value in fields.items()}


def _as_result(content: str) -> Any:
    """Pipecat encodes a result as JSON, and does not run the model after an empty one."""
    if content.startswith(("{", "[")):
        return plain_json(content) or content
    return content or "Done."


def _listen(worker: PipelineWorker, bridge: Bridge) -> asyncio.Event:
    """Passes on the pipeline's events. The one returned is set when it has started."""
    started = asyncio.Event()

    def on_started(*_: object) -> None:
        started.set()

    def on_error(_: PipelineWorker, frame: ErrorFrame) -> None:
        bridge.note_error(frame.error, frame.exception)
        if frame.fatal:
            bridge.crash(frame.exception or RuntimeError(frame.error))

    worker.add_event_handler("on_pipeline_started", on_started)
    worker.add_event_handler("on_pipeline_error", on_error)
    worker.add_observer(_Transcripts(bridge.receiver))
    return started


@contextmanager
def _errors_noted(bridge: Bridge) -> Generator[None]:
    """Pipecat only logs an exception in a task or an event handler. It does so while it handles that exception."""

    def note(message: Any) -> None:
        if current_bridge.get() is bridge:
            bridge.note_error(message.record["message"], sys.exception())

    handler = logger.add(note, level="ERROR")
    try:
        yield
    finally:
        with suppress(ValueError):  # the user has removed it
            logger.remove(handler)


class CallTransport(BaseTransport):
    """Has the events `on_client_connected` and `on_client_disconnected`, as Pipecat's own transports do."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.params = TransportParams(audio_in_enabled=True, audio_out_enabled=True, audio_out_end_silence_secs=0)
        """A user may set a filter or a mixer here."""
        self._bridge = bridge
        self._input = _Input(self.params)
        self._output = _Output(self.params, bridge.receiver)
        self._is_connected = False
        self._register_event_handler("on_client_connected")
        self._register_event_handler("on_client_disconnected")

    def input(self) -> BaseInputTransport:
        return self._input

    def output(self) -> BaseOutputTransport:
        return self._output

    def get_client_id(self, client: Any) -> str:
        return _CLIENT

    async def carry_call(self, started: asyncio.Event) -> None:
        """For mmtau: once the pipeline has started, sends it the customer's sound and keys."""
        await started.wait()
        if not (self._input.sample_rate and self._output.sample_rate):
            detail = "its pipeline needs both `call.transport.input()` and `call.transport.output()`"
            self._bridge.fail(DialogueOver("agent_unusable", detail))
            return
        await self._input.is_ready.wait()
        await self._output.is_ready.wait()
        self._bridge.rate = self._input.sample_rate
        self._bridge.answer()
        self._is_connected = True
        await self._call_event_handler("on_client_connected", _CLIENT)
        await asyncio.gather(self._send_frames(), self._send_keys())

    async def hang_up(self) -> None:
        """For mmtau."""
        if self._is_connected:
            await self._call_event_handler("on_client_disconnected", _CLIENT)

    async def _send_frames(self) -> None:
        while True:
            pcm = await self._bridge.frames.get()
            await self._input.push_audio_frame(InputAudioRawFrame(pcm, self._bridge.rate, 1))

    async def _send_keys(self) -> None:
        while True:
            key = await self._bridge.keys.get()
            await self._input.push_frame(InputDTMFFrame(KeypadEntry(key)))


class _Input(BaseInputTransport):
    def __init__(self, params: TransportParams) -> None:
        super().__init__(params)
        self.is_ready = asyncio.Event()

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)
        self.is_ready.set()


class _Output(BaseOutputTransport):
    """Writes at the pace of playing. Pipecat passes text on in step with that, so its context has what was played."""

    def __init__(self, params: TransportParams, receiver: Receiver) -> None:
        super().__init__(params)
        self._receiver = receiver
        self._announced: list[str] = []
        """Sentences whose sound has not begun."""
        self._has_announcements = False
        self.is_ready = asyncio.Event()

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)
        self.is_ready.set()

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, InterruptionFrame):
            self._announced = []
            self._receiver.drop_queued()

    async def push_frame(self, frame: Frame, direction: FrameDirection = FrameDirection.DOWNSTREAM) -> None:
        if isinstance(frame, AggregatedTextFrame) and direction == FrameDirection.DOWNSTREAM:
            self._note_words(frame)
        await super().push_frame(frame, direction)

    async def write_audio_frame(self, frame: OutputAudioRawFrame) -> bool:
        for sentence in self._announced:
            self._receiver.said.add(sentence)
        self._announced = []
        _, end = self._receiver.play(frame.audio, self.sample_rate)
        await asyncio.sleep(end - self._receiver.now - _SECONDS_AHEAD)
        return True

    def _note_words(self, frame: AggregatedTextFrame) -> None:
        """A TTS service announces each sentence, and repeats it once spoken. A speech model only does the second."""
        if not isinstance(frame, TTSTextFrame):
            if frame.will_be_spoken:
                self._has_announcements = True
                self._announced.append(frame.text)
        elif self._has_announcements:
            return
        elif frame.includes_inter_frame_spaces:
            self._receiver.said.add_piece(frame.text)
        else:
            self._receiver.said.add(frame.text)


class _Transcripts(BaseObserver):
    """Reports what the pipeline made of the customer's speech."""

    def __init__(self, receiver: Receiver) -> None:
        super().__init__(observe_every_push=False)
        self._receiver = receiver

    async def on_push_frame(self, data: FramePushed) -> None:
        frame = data.frame
        is_copy = frame.broadcast_sibling_id is not None and data.direction == FrameDirection.UPSTREAM
        if isinstance(frame, TranscriptionFrame) and not is_copy:
            self._receiver.heard.add(frame.text)
