"""What the customer sends down the line in one go: words, pauses within them, keys, or a cough."""

import re
from dataclasses import dataclass
from random import Random
from typing import ClassVar

import numpy as np

from ...models.speech.audio import Audio, read_audio
from ...values.language import Language
from ..channels.voice import VoiceChannel
from ..channels.voice_activity import FRAME_SECONDS, without_silence
from ..channels.wire import WIDEBAND_RATE

PAUSE_SECONDS = 0.8
"""Longer than the half second after which many agents answer."""
_KEYS = re.compile(r"\[(?:keys?|press):? *([0-9*#][0-9*# ,-]*)\]", re.IGNORECASE)
_PAUSE = re.compile(r"(?<=\w)[,.!?]?\s*(?:\.{3}|…)\s+(?=\w)")
_KEYPAD = "123456789*0#"
_ROW_HERTZ = (697, 770, 852, 941)
_COLUMN_HERTZ = (1209, 1336, 1477)
_BETWEEN_KEYS = 0.1


@dataclass(frozen=True)
class Part:
    """Some words, or one key. Its times are from the start of the utterance."""

    words: str
    start: float
    end: float
    is_key: bool = False


@dataclass(frozen=True)
class Utterance:
    """It has been through the line, and its clip is in the run folder."""

    FRAMES_OF_A_KEY: ClassVar[int] = 6

    said: str
    parts: tuple[Part, ...]
    sound: Audio
    reference: str

    @property
    def spoken(self) -> str:
        return " ".join(part.words for part in self.parts if not part.is_key)

    def words_until(self, seconds: float) -> str:
        """Within a part, words are taken to be equally long."""
        words: list[str] = []
        for part in self.parts:
            share = min(1, max(0, (seconds - part.start) / (part.end - part.start)))
            own = part.words.split()
            words += own[: int(share * len(own))]
        return " ".join(words)


async def utterance_of(said: str, voice: VoiceChannel, pauses_in_number: bool = False) -> Utterance:
    """`...` between words is a pause, and `[keys: 12#]` presses keys."""
    draft = _Draft(voice)
    if recording := voice.take_recording(said):
        draft.add(said, without_silence(await voice.engines.work(read_audio, recording)))
        return await draft.sent(said)
    for place, piece in enumerate(_KEYS.split(said)):
        if place % 2:
            draft.add_keys(piece)
            continue
        for phrase in _PAUSE.split(piece):
            words = voice.customer_words(phrase)
            if pauses_in_number and (middle := _within_a_number(words, voice.caller.language)):
                await draft.add_words(words[: middle.end()].rstrip(" ,") + ",")
                words = words[middle.end() :]
                pauses_in_number = False
            await draft.add_words(words)
    return await draft.sent(said)


def _within_a_number(words: str, language: Language) -> re.Match[str] | None:
    digit = rf"\b(?:{'|'.join(map(re.escape, language.saying.digits))})\b"
    return re.search(rf"(?:{digit},? ){{3}}(?={digit},? {digit})", words)


async def cough(voice: VoiceChannel, rng: Random) -> Utterance:
    """Two bursts of noise, each with a sharp start. It is no recording of a person."""
    noise = np.random.default_rng(rng.getrandbits(64))
    bursts = [noise.standard_normal(round(seconds * WIDEBAND_RATE)) for seconds in (0.22, 0.3)]
    dull = [np.convolve(burst, np.ones(6) / 6, "same") * np.exp(np.linspace(0, -3, len(burst))) for burst in bursts]
    draft = _Draft(voice)
    draft.add("", Audio((np.concatenate(dull) / 2).astype(np.float32), WIDEBAND_RATE))
    return await draft.sent("(coughs)")


class _Draft:
    def __init__(self, voice: VoiceChannel) -> None:
        self._voice = voice
        self._samples = np.zeros(0, np.float32)
        self._parts: list[Part] = []

    async def add_words(self, words: str) -> None:
        if any(map(str.isalnum, words)):
            self.add(words, without_silence(await self._voice.customer_speech(words)))

    def add_keys(self, keys: str) -> None:
        for key in filter(_KEYPAD.__contains__, keys):
            self.add(key, _tone(key), is_key=True)

    def add(self, words: str, sound: Audio, is_key: bool = False) -> None:
        if self._parts:
            is_next_to_key = is_key or self._parts[-1].is_key
            self._append(Audio.silence(_BETWEEN_KEYS if is_next_to_key else PAUSE_SECONDS, WIDEBAND_RATE))
        start = self._seconds
        self._append(sound)
        self._parts.append(Part(words, start, self._seconds, is_key))

    async def sent(self, said: str) -> Utterance:
        if not self._parts:
            self.add("", Audio.silence(FRAME_SECONDS, WIDEBAND_RATE))
        reference, sound = await self._voice.through_line(Audio(self._samples, WIDEBAND_RATE))
        stretch = sound.seconds / self._seconds  # a line may speed speech up
        parts = tuple(Part(part.words, part.start * stretch, part.end * stretch, part.is_key) for part in self._parts)
        return Utterance(said, parts, sound, reference)

    @property
    def _seconds(self) -> float:
        return len(self._samples) / WIDEBAND_RATE

    def _append(self, sound: Audio) -> None:
        self._samples = np.concatenate([self._samples, sound.at(WIDEBAND_RATE).samples])


def _tone(key: str) -> Audio:
    row, column = divmod(_KEYPAD.index(key), len(_COLUMN_HERTZ))
    times = np.arange(round(Utterance.FRAMES_OF_A_KEY * FRAME_SECONDS * WIDEBAND_RATE)) / WIDEBAND_RATE
    waves = np.sin(2 * np.pi * _ROW_HERTZ[row] * times) + np.sin(2 * np.pi * _COLUMN_HERTZ[column] * times)
    return Audio((waves / 10).astype(np.float32), WIDEBAND_RATE)
