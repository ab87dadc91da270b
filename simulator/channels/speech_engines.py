"""Synthesis and recognition for many calls at once, off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

from ...inputs.crashes import describe_exception
from ...models.errors import ServerError, SpeechError
from ...models.machine import cores
from ...models.speech.audio import Audio
from ...models.speech.engines import load_asr, load_tts
from ...models.speech.memory import Trimmer
from .wire import WIDEBAND_RATE

T = TypeVar("T")
CALLS_AT_ONCE = 8
TRANSCRIPTS_REMEMBERED = 64
_PAUSE_FOR_NO_WORDS = 0.5


class SpeechEngines:
    """The speech engines of a run, and the threads that they work in."""

    def __init__(self, tts: str, asr: str) -> None:
        self._tts = load_tts(tts)
        self._asr = load_asr(asr)
        self._memory = Trimmer()
        self._local = ThreadPoolExecutor(cores(), "speech")
        # A server, or an engine that batches, does best when it is handed all the work at once.
        self._waiting = ThreadPoolExecutor(CALLS_AT_ONCE * cores(), "speech-call")
        # Agents and injections are compared on the same utterances, which need recognising only once.
        self._transcribe = lru_cache(TRANSCRIPTS_REMEMBERED)(self._recognise)

    async def speak(self, words: str, voice: int) -> Audio:
        if not words:
            return Audio.silence(_PAUSE_FOR_NO_WORDS, WIDEBAND_RATE)
        audio: Any = await self.work(self._tts.speak, words, voice, engine=self._tts)
        if not isinstance(audio, Audio):
            raise SpeechError(f"the TTS engine returned {type(audio).__name__}, not Audio")
        if not len(audio.samples):
            return await self.speak("", voice)
        return audio

    async def transcribe(self, clip: bytes) -> str:
        return await self.work(self._transcribe, clip, engine=self._asr)

    async def work(self, job: Callable[..., T], *arguments: Any, engine: object = None) -> T:
        """Run `job` off the event loop."""
        threads = self._waiting if getattr(engine, "has_own_queue", False) else self._local

        def do() -> T:
            self._memory.now_and_then()
            return job(*arguments)

        try:
            return await asyncio.get_running_loop().run_in_executor(threads, do)
        except Exception as error:
            if engine is None or isinstance(error, ServerError):
                raise
            raise SpeechError(describe_exception(error)) from error

    def close(self) -> None:
        for threads in (self._local, self._waiting):
            threads.shutdown(cancel_futures=True)

    def _recognise(self, clip: bytes) -> str:
        return self._asr.transcribe(Audio.decode(clip).at(WIDEBAND_RATE)).strip()
