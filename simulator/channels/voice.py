"""The voice channel: spoken form, synthesis, the line, recognition. The sound is kept in the run folder."""

import asyncio
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random

from ...domains.task import Side
from ...models.speech.audio import SUFFIXES, Audio, Encoding, read_audio
from ...personas.persona import Speech
from ...values.language import Language, english
from ..language.spoken_form import spoken_form
from ..records.folder import LATER, audio_reference, write_stored, write_whole
from ..records.later_audio import LaterClip
from .channel import Carried
from .settings import VoiceSettings
from .speech_engines import SpeechEngines, as_given_to
from .wire import WIDEBAND_RATE, Wire

AGENT_VOICE = 0
_UTTERANCES_A_DRAW = 1000
_LONG_NUMBER = re.compile(r"\d[\d-]{4,}")


@dataclass(frozen=True)
class Caller:
    """One seed fixes a customer's voice, hesitations and background for a whole call."""

    seed: str
    speech: Speech
    language: Language = field(default_factory=english)
    voice_name: str | None = None
    pronunciations: Mapping[str, str] = field(default_factory=dict[str, str])
    """The domain's, for this language."""

    @property
    def voice(self) -> int:
        return Random(f"voice/{self.seed}").randrange(1, 2**16)


class VoiceChannel:
    """Carries one call's messages as sound."""

    def __init__(
        self, engines: SpeechEngines, wire: Wire, caller: Caller, transcribed: Collection[Side], folder: Path
    ) -> None:
        """`transcribed` holds the sides whose speech goes through our recogniser."""
        self.engines = engines
        self._wire = wire
        self.caller = caller
        self._transcribed = transcribed
        self._folder = folder
        self._utterances = count()
        self._numbers_said: set[str] = set()
        self._recording: list[asyncio.Task[None]] = []
        self.recordings: list[tuple[str, Path]] = []
        """The customer's scripted turns that have a recording, in order, each with its words."""
        self.later_tts: str | None = None
        """The agent's engine, if speech that no player hears is left for later."""

    async def carry(self, side: Side, said: str) -> Carried:
        if side == "agent" and side not in self._transcribed:
            # Nobody transcribes it, so the dialogue need not wait for it.
            words = spoken_form(said)
            next(self._utterances)
            reference = audio_reference(self._content_of(words), ".opus")
            self._recording.append(asyncio.create_task(self._record_agent(words, self._folder / reference)))
            return {"said": said, "heard": said, "spoken": words, "audio": reference}
        carried, clip = await self._down_the_line(side, said)
        if side not in self._transcribed:
            return carried
        return {**carried, "heard": await self.engines.transcribe(clip, self.caller.language), "transcribed": True}

    def skip(self, side: Side, said: str) -> None:
        """Goes on as if this message had been carried."""
        next(self._utterances)
        if side == "customer":
            self._manner(said)
            self.take_recording(said)

    def redraw(self, draw: int) -> None:
        """From here on the same voice meets other noise, and hesitates elsewhere."""
        self._utterances = count(next(self._utterances) + draw * _UTTERANCES_A_DRAW)

    def customer_words(self, said: str) -> str:
        """As this caller would say it."""
        return self._customer_words(said, next(self._utterances))

    async def customer_speech(self, words: str) -> Audio:
        return await self._speak("customer", words)

    async def through_line(self, speech: Audio) -> tuple[str, Audio]:
        """The sound as it comes out of the line, and where it is kept."""
        clip = await self.engines.work(self._wire.carry, speech, self.caller.seed, next(self._utterances))
        return await self._keep(clip, self._wire.encoding), Audio.decode(clip)

    async def keep(self, sound: Audio) -> str:
        """Stores someone else's speech, and says where."""
        return await self._keep(_as_clip(sound), "ulaw")

    async def transcribe(self, sound: Audio) -> str:
        return await self.engines.transcribe(_as_clip(sound), self.caller.language)

    async def finish(self) -> None:
        """Wait until every clip is on disk."""
        for outcome in await asyncio.gather(*self._recording, return_exceptions=True):
            if outcome is not None:
                raise outcome

    def take_recording(self, said: str) -> Path | None:
        """The recording of the customer's next scripted turn, if these are its words."""
        return self.recordings.pop(0)[1] if self.recordings and self.recordings[0][0] == said else None

    async def _down_the_line(self, side: Side, said: str) -> tuple[Carried, bytes]:
        utterance = next(self._utterances)
        words = self._customer_words(said, utterance) if side == "customer" else spoken_form(said)
        if side == "customer" and (recording := self.take_recording(said)):
            words = said
            speech = await self.engines.work(read_audio, recording)
        else:
            speech = await self._speak(side, words)
        clip = await self.engines.work(self._wire.carry, speech, self.caller.seed, utterance)
        reference = await self._keep(clip, self._wire.encoding)
        return {"said": said, "heard": None, "spoken": words, "audio": reference}, clip

    async def _speak(self, side: Side, words: str) -> Audio:
        caller = self.caller
        tts = self.engines.synthesiser(caller.language, caller.voice_name if side == "customer" else None)
        number = caller.voice if side == "customer" else AGENT_VOICE
        return await self.engines.speak(tts, words, number, caller.pronunciations)

    def _customer_words(self, said: str, utterance: int) -> str:
        return spoken_form(said, self._manner(said), Random(f"words/{self.caller.seed}/{utterance}"))

    async def _keep(self, clip: bytes, encoding: Encoding) -> str:
        reference = audio_reference(clip, SUFFIXES[encoding])
        await self.engines.work(write_whole, self._folder / reference, clip)
        return reference

    def _manner(self, said: str) -> Speech:
        """Even someone who runs digits together slows down when they must say a number again."""
        numbers = set(_LONG_NUMBER.findall(said))
        again = numbers & self._numbers_said
        self._numbers_said = numbers | self._numbers_said
        return self.caller.speech.model_copy(update={"groups_digits": True}) if again else self.caller.speech

    def _content_of(self, words: str) -> bytes:
        """The same words sound otherwise in another language's voice."""
        language = self.caller.language
        return (words if language is english() else f"{language.code}: {words}").encode()

    async def _record_agent(self, words: str, path: Path) -> None:
        note = path.with_name(path.name + LATER)
        if self.later_tts and words:
            tts = self.engines.synthesiser(self.caller.language)
            later = LaterClip(
                tts=self.later_tts, text=as_given_to(tts, words, self.caller.pronunciations), voice=AGENT_VOICE
            )
            await asyncio.to_thread(lambda: note.exists() or write_stored(note, later))
        elif not await asyncio.to_thread(path.exists):
            speech = await self._speak("agent", words)
            await self.engines.work(lambda: write_whole(path, speech.at(WIDEBAND_RATE).encode("opus")))


def _as_clip(sound: Audio) -> bytes:
    return sound.at(min(sound.rate, WIDEBAND_RATE)).encode("ulaw")


class Telephony:
    """Places a run's calls."""

    def __init__(self, settings: VoiceSettings) -> None:
        self._wires = {line.name: Wire(line) for line in settings.lines}
        self._settings = settings
        self.engines = SpeechEngines(settings)

    def call(self, line: str, caller: Caller, folder: Path, sends_audio: bool = False) -> VoiceChannel:
        """The channel of one dialogue. With `sends_audio`, the agent does its own recognition."""
        transcribed: list[Side] = []
        if not sends_audio:
            transcribed.append("customer")
        if self._settings.hear == "both":
            transcribed.append("agent")
        channel = VoiceChannel(self.engines, self._wires[line], caller, transcribed, folder)
        channel.later_tts = self._settings.later_tts(caller.language)
        return channel
