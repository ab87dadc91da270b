"""The voice channel: spoken form, synthesis, the line, recognition. The sound is kept in the run folder."""

import asyncio
import hashlib
import re
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from ...domains.task import Side
from ...inputs.user_code import describe_exception
from ...models.errors import ServerError, SpeechError
from ...models.machine import cores
from ...models.speech.audio import SUFFIXES, Audio, Encoding
from ...models.speech.engines import load_asr, load_tts
from ...models.speech.memory import Trimmer
from ...personas.persona import Speech
from ..language.spoken_form import spoken_form
from ..records.folder import write_whole
from .channel import Carried
from .line import Line
from .wire import WIDEBAND_RATE, Wire

T = TypeVar("T")
AGENT_VOICE = 0
CALLS_AT_ONCE = 8
TRANSCRIPTS_REMEMBERED = 64
_PAUSE_FOR_NO_WORDS = 0.5
_LONG_NUMBER = re.compile(r"\d[\d-]{4,}")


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
        return audio if len(audio.samples) else await self.speak("", voice)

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


@dataclass(frozen=True)
class Caller:
    """One seed fixes a customer's voice, hesitations and background for a whole call."""

    seed: str
    speech: Speech

    @property
    def voice(self) -> int:
        return Random(f"voice/{self.seed}").randrange(1, 2**16)


class VoiceChannel:
    def __init__(
        self, engines: SpeechEngines, wire: Wire, caller: Caller, transcribed: Collection[Side], folder: Path
    ) -> None:
        """`transcribed` holds the sides whose speech goes through our recogniser."""
        self._engines = engines
        self._wire = wire
        self.caller = caller
        self._transcribed = transcribed
        self._folder = folder
        self._utterances = count()
        self._numbers_said: set[str] = set()
        self._recording: list[asyncio.Task[None]] = []

    async def carry(self, side: Side, said: str) -> Carried:
        if side == "agent" and side not in self._transcribed:
            # Nobody transcribes it, so the dialogue need not wait for it.
            words = spoken_form(said)
            _ = next(self._utterances)
            reference = _reference(words.encode(), ".opus")
            self._recording.append(asyncio.create_task(self._record_agent(words, self._folder / reference)))
            return {"said": said, "heard": said, "spoken": words, "audio": reference}
        carried, clip = await self._down_the_line(side, said)
        if side not in self._transcribed:
            return carried
        return {**carried, "heard": await self._engines.transcribe(clip), "transcribed": True}

    async def utter(self, side: Side, said: str, shape: Callable[[Audio], Audio]) -> tuple[Carried, Audio]:
        """A message as it comes out of the line, for someone else to hear."""
        carried, clip = await self._down_the_line(side, said, shape)
        return carried, Audio.decode(clip)

    async def overhear(self, sound: Audio) -> Carried:
        """Someone else's speech, of which our transcript is all that is known."""
        clip = sound.encode("ulaw")
        reference = await self._keep(clip, "ulaw")
        heard = await self._engines.transcribe(clip)
        return {"said": heard, "heard": heard, "audio": reference}

    async def finish(self) -> None:
        """Wait until every clip is on disk."""
        for outcome in await asyncio.gather(*self._recording, return_exceptions=True):
            if outcome is not None:
                raise outcome

    async def _down_the_line(
        self, side: Side, said: str, shape: Callable[[Audio], Audio] = lambda speech: speech
    ) -> tuple[Carried, bytes]:
        utterance = next(self._utterances)
        caller = self.caller
        if side == "customer":
            words = spoken_form(said, self._manner(said), Random(f"words/{caller.seed}/{utterance}"))
        else:
            words = spoken_form(said)
        speech = await self._engines.speak(words, caller.voice if side == "customer" else AGENT_VOICE)
        clip = await self._engines.work(self._wire.carry, shape(speech), caller.seed, utterance)
        return {
            "said": said,
            "heard": None,
            "spoken": words,
            "audio": await self._keep(clip, self._wire.encoding),
        }, clip

    async def _keep(self, clip: bytes, encoding: Encoding) -> str:
        reference = _reference(clip, SUFFIXES[encoding])
        await self._engines.work(write_whole, self._folder / reference, clip)
        return reference

    def _manner(self, said: str) -> Speech:
        """Even someone who runs digits together slows down when they must say a number again."""
        numbers = set(_LONG_NUMBER.findall(said))
        again = numbers & self._numbers_said
        self._numbers_said = numbers | self._numbers_said
        return self.caller.speech.model_copy(update={"groups_digits": True}) if again else self.caller.speech

    async def _record_agent(self, words: str, path: Path) -> None:
        if not await asyncio.to_thread(path.exists):
            speech = await self._engines.speak(words, AGENT_VOICE)
            await self._engines.work(lambda: write_whole(path, speech.at(WIDEBAND_RATE).encode("opus")))


class Telephony:
    """Places a run's calls."""

    def __init__(self, lines: list[Line], tts: str, asr: str, hear_both: bool) -> None:
        self._wires = {line.name: Wire(line) for line in lines}
        self._hear_both = hear_both
        self.engines = SpeechEngines(tts, asr)

    def call(self, line: str, seed: str, speech: Speech, folder: Path, sends_audio: bool = False) -> VoiceChannel:
        sides: dict[Side, bool] = {"customer": not sends_audio, "agent": self._hear_both}
        transcribed: list[Side] = [side for side in sides if sides[side]]
        return VoiceChannel(self.engines, self._wires[line], Caller(seed, speech), transcribed, folder)


def _reference(content: bytes, suffix: str) -> str:
    """Named by content, so that what is said twice is stored once."""
    name = hashlib.sha256(content).hexdigest()[:24]
    return f"audio/{name[:2]}/{name[2:]}{suffix}"
