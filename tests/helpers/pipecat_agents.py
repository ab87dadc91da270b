"""Pipecat pipelines with planted behaviour."""

from pipecat.frames.frames import EndWorkerFrame, InputAudioRawFrame, InputDTMFFrame, TTSAudioRawFrame, TTSTextFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.aggregators.llm_response_universal import LLMAssistantAggregator
from pipecat.processors.frame_processor import FrameProcessor

from mmtau.inputs.user_code import load_object

from . import tones
from .framework_calls import example_of

seen = {}


def watched_example(call):
    worker = load_object(example_of("pipecat"))(call)
    assistant = call.transport.output().next
    assert isinstance(assistant, LLMAssistantAggregator)
    seen["context"] = assistant.context
    return worker


def fails_to_build(call):
    raise ValueError("planted")


def returns_nothing(call):
    pass


def has_no_output(call):
    return Pipeline([call.transport.input()])


def fails_in_a_processor(call):
    return Pipeline([call.transport.input(), _Failing(), call.transport.output()])


def fails_in_a_handler(call):
    @call.transport.event_handler("on_client_connected")
    async def greet(transport, client):
        raise ValueError("planted")

    return Pipeline([call.transport.input(), call.transport.output()])


async def reads_keys_and_hangs_up(call):
    return Pipeline([call.transport.input(), _Keypad(call.params["says"]), call.transport.output()])


def notes_tools(call):
    seen["tools"] = call.tools.standard_tools


class _Failing(FrameProcessor):
    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, InputAudioRawFrame):
            raise ValueError("planted")
        await self.push_frame(frame, direction)


class _Keypad(FrameProcessor):
    """Its words come with no announcement, as a speech model's do."""

    def __init__(self, words):
        super().__init__()
        self._words = words
        self._keys = ""

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if not isinstance(frame, InputDTMFFrame):
            return
        self._keys += frame.button.value
        if self._keys.endswith("#"):
            text = f"{self._words} {self._keys}"
            await self.push_frame(TTSTextFrame(text, text_type="sentence"))
            await self.push_frame(TTSAudioRawFrame(tones.speak(text).pcm(), tones.RATE, 1))
            await self.push_frame(EndWorkerFrame())
