"""A Pipecat bot that takes mmtau's calls. It needs no key: where yours has STT, an LLM and TTS, it has one line to say.

pip install 'pipecat-ai[mcp,websocket]'
python examples/agents/pipecat_bot.py 8765 [--delay 0.8] [--never-yield]
mmtau run --domain retail --limit 1 --max-turns 2 --channel voice --persona hard --agent ws://127.0.0.1:8765
"""

import argparse
import asyncio
import time

import httpx2
import numpy as np
import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from pipecat.frames.frames import InputAudioRawFrame, TTSAudioRawFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

from mmtau.models.speech.engines import load_tts

RATE = 8000
LOUD = 60
LINE = "I have looked through all that we sell and I can see a great many products here"
LINE += " so please tell me which of them you are calling about today"


class Clerk(FrameProcessor):
    """Looks something up, and speaks once the caller has been silent for `delay` seconds."""

    def __init__(self, tools, speech, options):
        super().__init__()
        self.tools = tools
        self.speech = speech
        self.options = options
        self.last_sound = 0
        self.answering = None
        self.talks_until = 0

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, InputAudioRawFrame):
            return await self.push_frame(frame, direction)
        if np.abs(np.frombuffer(frame.audio, np.int16).astype(int)).mean() > LOUD:
            await self.hear_sound()
        return None

    async def hear_sound(self):
        self.last_sound = time.monotonic()
        if self.last_sound < self.talks_until:
            if self.options.never_yield:
                return
            self.talks_until = 0
            await self.broadcast_interruption()
        if not self.answering or self.answering.done():
            self.answering = asyncio.create_task(self.answer())

    async def answer(self):
        await self.tools.call_tool("list_all_product_types", {})
        while (left := self.last_sound + self.options.delay - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(left)
        self.talks_until = time.monotonic() + len(self.speech) / 2 / RATE
        await self.push_frame(TTSAudioRawFrame(self.speech, RATE, 1))


def make_app(options):
    app = FastAPI()
    samples = load_tts("piper").speak(LINE, 0).at(RATE).samples
    speech = (samples[np.argmax(np.abs(samples) > 0.05) :] * 30_000).astype(np.int16).tobytes()

    @app.websocket("/")
    async def take_call(websocket: WebSocket):
        await websocket.accept()
        _, call = await parse_telephony_websocket(websocket)
        # The first edit for mmtau: there is no Twilio to ask to hang up.
        serializer = TwilioFrameSerializer(
            call["stream_id"], params=TwilioFrameSerializer.InputParams(auto_hang_up=False)
        )
        params = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
        transport = FastAPIWebsocketTransport(websocket, params)
        # The second: the tools are those of this call's world.
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {call['body']['mcp_token']}"})
        async with http, Client(streamable_http_client(call["body"]["mcp_url"], http_client=http)) as tools:
            pipeline = Pipeline([transport.input(), Clerk(tools, speech, options), transport.output()])
            rates = PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE)
            worker = PipelineWorker(pipeline, params=rates)
            runner = WorkerRunner(handle_sigint=False)
            transport.add_event_handler("on_client_disconnected", lambda *_: asyncio.create_task(worker.cancel()))
            await runner.add_workers(worker)
            await runner.run()

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("port", type=int)
    parser.add_argument("--delay", type=float, default=0.8)
    parser.add_argument("--never-yield", action="store_true")
    logger.remove()
    options = parser.parse_args()
    uvicorn.run(make_app(options), host="127.0.0.1", port=options.port, log_level="warning")
