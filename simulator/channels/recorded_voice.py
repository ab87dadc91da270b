"""A voice that reads out identifiers from a person's own recordings, and synthesises the rest."""

import re
import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...inputs.errors import InputError, choose
from ...models.speech.audio import Audio, Samples, read_audio
from ...models.speech.engines import TTS
from .voice_activity import without_silence
from .wire import WIDEBAND_RATE, active_level

_FILE_NAME = re.compile(r"([a-z0-9])(?:[_-](.+?))?(?:_\d+)?\.(?:wav|flac|mp3|ogg|opus|m4a)", re.IGNORECASE)
_FEWEST_IN_A_ROW = 3
_BETWEEN_CHARACTERS = 0.08
_AT_A_COMMA = 0.25
_LEVEL = 0.1


def recordings_in(folder: Path, speaker: str | None) -> dict[str, Path]:
    """One person's files, by character. They are named `7.wav`, or `7_SPEAKER.wav` among other people's."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of recordings. Check the path.")
    people: dict[str, dict[str, Path]] = {}
    for file in sorted(folder.iterdir()):
        if name := _FILE_NAME.fullmatch(file.name):
            people.setdefault((name[2] or "").lower(), {}).setdefault(name[1].upper(), file)
    if speaker:
        files = people[choose(speaker, people, f"speaker in {folder}:")]
    elif len(people) > 1:
        raise InputError(f"{folder}: has several people ({', '.join(people)}). Name one, as in {folder}#{max(people)}.")
    else:
        files = next(iter(people.values()), dict[str, Path]())
    if missing := [digit for digit in string.digits if digit not in files]:
        raise InputError(f"{folder}: has no recording of {', '.join(missing)}. Name each like {missing[0]}.wav.")
    return files


class RecordedVoice:
    """Three or more digits or letters in a row are taken for an identifier."""

    def __init__(self, files: dict[str, Path], digit_words: Sequence[str], rest: TTS) -> None:
        self._rest = rest
        self.needs_pronunciations = getattr(rest, "needs_pronunciations", False)
        words = dict(zip(string.digits, digit_words, strict=True)) | {"Z": "zee"}
        self._clips = {words.get(character, character): _even(read_audio(file)) for character, file in files.items()}
        character = rf"(?<![\w'-])(?:{'|'.join(map(re.escape, words.values()))}|[A-Z])(?![\w'-])"
        self._identifier = re.compile(rf"({character}(?:,? {character}){{{_FEWEST_IN_A_ROW - 1},}})")

    def speak(self, text: str, voice: int) -> Audio:
        parts: list[Samples] = []
        for place, piece in enumerate(self._identifier.split(text)):
            if place % 2 and any(word in self._clips for word in re.findall(r"\w+", piece)):
                parts += self._read_out(piece, voice)
            elif any(map(str.isalpha, piece)):
                parts += [self._synthesised(piece.lstrip(",.?! "), voice), _pause(_AT_A_COMMA)]
        return Audio(np.concatenate([_pause(_AT_A_COMMA), *parts]), WIDEBAND_RATE)

    def _read_out(self, identifier: str, voice: int) -> list[Samples]:
        parts: list[Samples] = []
        for word, comma in re.findall(r"(\w+)(,?)", f"{identifier},"):
            clip = self._clips[word] if word in self._clips else self._synthesised(f"{word}.", voice)
            parts += [clip, _pause(_AT_A_COMMA if comma else _BETWEEN_CHARACTERS)]
        return parts

    def _synthesised(self, words: str, voice: int) -> Samples:
        return _even(without_silence(self._rest.speak(words, voice)))


def _even(sound: Audio) -> Samples:
    """At one rate and one loudness."""
    samples = sound.at(WIDEBAND_RATE).samples
    return samples * np.float32(_LEVEL / max(active_level(samples, WIDEBAND_RATE), 1e-4))


def _pause(seconds: float) -> Samples:
    return Audio.silence(seconds, WIDEBAND_RATE).samples
