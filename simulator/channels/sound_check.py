"""Sentences or a recording through a line, outside any dialogue."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ...inputs.errors import InputError
from ...models.errors import ServerError, SpeechError
from ...models.speech.audio import Audio, read_audio
from ...personas.persona import Speech
from ...values.language import Language, spoken_in
from ..language.spoken_form import spoken_form
from .line import Line
from .settings import VoiceSettings
from .speech_engines import SpeechEngines
from .voice import Caller
from .voices import DEFAULT_VOICE
from .wire import WIDEBAND_RATE, Wire

MAX_CHARACTERS = 20_000
_NAMES_AUDIO = re.compile(r"\.(wav|flac|mp3|ogg|opus|m4a|mp4|aac|aiff?|webm)$", re.IGNORECASE)
_CLEAN = "clean"


@dataclass(frozen=True)
class SoundCheck:
    """One sentence in one voice, as it came over one line."""

    said: str
    spoken: str | None
    heard: str
    voice: str
    line: str
    clip: bytes = field(repr=False)

    @property
    def audio(self) -> Audio:
        """As it left the line."""
        return Audio.decode(self.clip)


@dataclass(frozen=True)
class Manner:
    """How the sentences are said."""

    speech: Speech
    seed: int
    pronunciations: Mapping[str, str]


def names_audio(source: str) -> bool:
    """Whether it is the name of a recording, and no sentence."""
    return bool(_NAMES_AUDIO.search(source)) or (len(source) < 255 and Path(source).is_file())


async def sound_checks(sources: Sequence[str | Path], settings: VoiceSettings, manner: Manner) -> list[SoundCheck]:
    """Sends each sentence, in each voice, down each line. A recording is taken to say what is heard with no line."""
    (language,) = settings.languages
    wires = [Wire(line) for line in settings.lines]
    voices = [voice and voice.name for voice in settings.voices_for(language)]

    async def check(number: int, source: str | Path, voice: str | None) -> list[SoundCheck]:
        caller = Caller(f"{manner.seed}/{number}" if number else str(manner.seed), manner.speech)
        spoken = None
        if isinstance(source, Path):
            speech = read_audio(source)
            said = await engines.transcribe(speech.at(WIDEBAND_RATE).encode("wav"), language)
        else:
            said = source
            spoken = _words_of(source, caller)
            tts = engines.synthesiser(language, voice)
            speech = await engines.speak(tts, spoken, caller.voice, manner.pronunciations)
        checks: list[SoundCheck] = []
        for wire in wires:
            clip = await engines.work(wire.carry, speech, caller.seed, 0)
            heard = await engines.transcribe(clip, language)
            checks.append(SoundCheck(said, spoken, heard, voice or DEFAULT_VOICE, wire.line.name, clip))
        return checks

    with closing(SpeechEngines(settings)) as engines, spoken_in(language):
        try:
            jobs = [check(number, source, voice) for voice in voices for number, source in enumerate(sources)]
            return [each for checks in await asyncio.gather(*jobs) for each in checks]
        except (SpeechError, ServerError) as error:
            raise InputError(f"A speech engine failed: {error}") from error


async def heard_in_each_voice(
    sentence: str, engines: SpeechEngines, language: Language, pronunciations: Mapping[str, str]
) -> AsyncIterator[str]:
    """What is heard of it on a clean line, one voice at a time."""
    wire = Wire(Line.model_validate(_CLEAN))
    for tts, number in engines.voices(language):
        speech = await engines.speak(tts, spoken_form(sentence), number, pronunciations)
        yield await engines.transcribe(await engines.work(wire.carry, speech, _CLEAN, 0), language)


def _words_of(sentence: str, caller: Caller) -> str:
    if len(sentence) > MAX_CHARACTERS:
        raise InputError(f"Give at most {MAX_CHARACTERS:,} characters in one sentence.")
    spoken = spoken_form(sentence, caller.speech, Random(caller.seed))
    if not spoken:
        raise InputError(f"{sentence!r} holds no words to say. Give a sentence, or an audio file.")
    return spoken
