"""Synthesis and recognition for many calls at once, off the event loop."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any, TypeVar

from ...inputs.crashes import describe_exception
from ...inputs.errors import InputError
from ...models.errors import ServerError, SpeechError
from ...models.machine import cores
from ...models.speech.audio import Audio
from ...models.speech.cache import SpeechCache
from ...models.speech.engines import TTS, in_language, load_asr, load_tts
from ...models.speech.memory import Trimmer
from ...values.language import Language
from ..language.spoken_form import respelled
from .recorded_voice import RecordedVoice, recordings_in
from .settings import VoiceSettings
from .voices import Voice
from .wire import WIDEBAND_RATE

T = TypeVar("T")
CALLS_AT_ONCE = 8
TRANSCRIPTS_REMEMBERED = 64
_PAUSE_FOR_NO_WORDS = 0.5
_CUSTOMERS = (1, 2, 3)
"""As many as Piper has by default."""


class SpeechEngines:
    """The speech engines of a run, and the threads that they work in."""

    def __init__(self, settings: VoiceSettings) -> None:
        self._asr = load_asr(settings.asr)
        self._recognisers = {language.code: in_language(self._asr, language.code) for language in settings.languages}
        self._synthesisers = _synthesisers(settings)
        self._cache = SpeechCache()
        self._memory = Trimmer()
        self._local = ThreadPoolExecutor(cores(), "speech")
        # A server, or an engine that batches, does best when it is handed all the work at once.
        self._waiting = ThreadPoolExecutor(CALLS_AT_ONCE * cores(), "speech-call")
        # Agents and injections are compared on the same utterances, which need recognising only once.
        self._transcribe = lru_cache(TRANSCRIPTS_REMEMBERED)(self._recognise)

    def synthesiser(self, language: Language, voice: str | None = None) -> TTS:
        """That of a named voice, or else the language's default."""
        return self._synthesisers[language.code, voice]

    def voices(self, language: Language) -> list[tuple[TTS, int]]:
        """Every voice that a customer may have, as a synthesiser and a number."""
        found = [tts for (code, name), tts in self._synthesisers.items() if code == language.code and name]
        return [*((self.synthesiser(language), number) for number in _CUSTOMERS), *((tts, 1) for tts in found)]

    async def speak(self, tts: TTS, words: str, voice: int, pronunciations: Mapping[str, str] | None = None) -> Audio:
        words = as_given_to(tts, words, pronunciations)
        if not words:
            return Audio.silence(_PAUSE_FOR_NO_WORDS, WIDEBAND_RATE)
        audio: Any = await self.work(self._cache.speech, tts, words, voice, engine=tts)
        if not isinstance(audio, Audio):
            raise SpeechError(f"the TTS engine returned {type(audio).__name__}, not Audio")
        if not len(audio.samples):
            return await self.speak(tts, "", voice)
        return audio

    async def transcribe(self, clip: bytes, language: Language) -> str:
        return await self.work(self._transcribe, clip, language.code, engine=self._asr)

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

    def _recognise(self, clip: bytes, language: str) -> str:
        def recognise() -> str:
            return self._recognisers[language](Audio.decode(clip).at(WIDEBAND_RATE)).strip()

        return self._cache.transcript(self._asr, clip, language, recognise)


def as_given_to(tts: TTS, words: str, pronunciations: Mapping[str, str] | None) -> str:
    """An endpoint's voice says names rightly by itself, and would stumble over a respelling."""
    if pronunciations and getattr(tts, "needs_pronunciations", False):
        return respelled(words, pronunciations, getattr(tts, "takes_phonemes", False))
    return words


def _synthesisers(settings: VoiceSettings) -> dict[tuple[str, str | None], TTS]:
    """By language and voice. All are loaded now, so that a wrong name stops a run before it starts."""
    shared = cache(load_tts)

    def of_voice(voice: Voice, language: Language) -> TTS:
        name = voice.engine(settings.tts_for(language))
        tts: Any = load_tts(name) if voice.instructions else shared(name)
        if voice.instructions:
            if not hasattr(tts, "instructions"):
                raise InputError(f"The voice {voice.name} cannot follow instructions. Only an endpoint's can.")
            tts.instructions = voice.instructions
        if voice.recordings:
            return RecordedVoice(recordings_in(voice.recordings, voice.speaker), language.saying.digits, tts)
        return tts

    found: dict[tuple[str, str | None], TTS] = {}
    for language in settings.languages:
        found[language.code, None] = shared(settings.tts_for(language))
        for voice in filter(None, settings.voices_for(language)):
            found[language.code, voice.name] = of_voice(voice, language)
    return found
