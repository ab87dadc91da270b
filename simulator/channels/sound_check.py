"""One sentence or recording through one line, outside any dialogue."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ...inputs.crashes import describe_exception
from ...inputs.errors import InputError
from ...models.speech.audio import Audio, read_audio
from ...models.speech.engines import load_asr, load_tts
from ...personas.persona import load_persona
from ..language.spoken_form import spoken_form
from .settings import VoiceSettings
from .voice import Caller
from .wire import WIDEBAND_RATE, Wire

MAX_CHARACTERS = 20_000
_NAMES_AUDIO = re.compile(r"\.(wav|flac|mp3|ogg|opus|m4a|mp4|aac|aiff?|webm)$", re.IGNORECASE)


@dataclass(frozen=True)
class SoundCheck:
    """One sentence, as it came over one line."""

    said: str
    spoken: str | None
    heard: str
    audio: Audio
    """As it left the line."""


def sound_check(source: str, said: str | None, settings: VoiceSettings, persona: str, seed: int) -> SoundCheck:
    """Sends a sentence or an audio file down a line, and transcribes it.

    Unless `said` is given, a file is taken to say what is heard with no line.
    """
    if len(settings.lines) != 1 or len(source) > MAX_CHARACTERS:
        raise InputError(f"Give one line, and at most {MAX_CHARACTERS:,} characters.")
    wire = Wire(settings.lines[0])
    caller = Caller(str(seed), load_persona(persona).speech)
    speech = None
    spoken = None
    if _is_file(source):
        speech = read_audio(Path(source))
    else:
        said = source
        spoken = spoken_form(source, caller.speech, Random(caller.seed))
    if spoken == "":
        raise InputError(f"{source!r} holds no words to say. Give a sentence, or an audio file.")
    try:
        speech = speech or load_tts(settings.tts).speak(spoken or "", caller.voice)
        asr = load_asr(settings.asr)
        audio = Audio.decode(wire.carry(speech, caller.seed, 0))
        said = said or asr.transcribe(speech.at(WIDEBAND_RATE)).strip()
        return SoundCheck(said, spoken, asr.transcribe(audio.at(WIDEBAND_RATE)).strip(), audio)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"A speech engine failed: {describe_exception(error)}") from error


def _is_file(source: str) -> bool:
    return bool(_NAMES_AUDIO.search(source)) or (len(source) < 255 and Path(source).is_file())
