"""Speech and transcripts, kept across runs by their content."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache
import numpy as np

from ...inputs.errors import InputError
from ...inputs.files import MEGABYTE
from ...inputs.user_code import source_digest
from ..machine import cache_folder
from .audio import Audio
from .engines import ASR, TTS

SIZE_VARIABLE = "MMTAU_SPEECH_CACHE_MB"
DEFAULT_MEGABYTES = 4000
_RATE_BYTES = 4
_CHECKSUM_BYTES = 4
_library: Any = diskcache  # it has no types
_TROUBLES = (OSError, sqlite3.Error, _library.Timeout)
"""A cache that cannot be used costs only time."""


def identity_of(*parts: object, code: Sequence[object]) -> str:
    """Stands for all that shapes an engine's results: its files, versions and settings, and mmtau's code for it."""
    described = [
        (part.resolve(), part.stat().st_size, part.stat().st_mtime_ns) if isinstance(part, Path) else part
        for part in parts
    ]
    return _digest(described, source_digest(*code))


class SpeechCache:
    """It serves an engine that has an `identity`. When it is full, what was used longest ago goes."""

    def __init__(self) -> None:
        megabytes = os.environ.get(SIZE_VARIABLE, str(DEFAULT_MEGABYTES))
        if not megabytes.isdecimal():
            raise InputError(f"{SIZE_VARIABLE} should be a whole number of megabytes, not {megabytes!r}.")
        self._kept: Any = None
        if limit := int(megabytes) * MEGABYTE:
            with suppress(*_TROUBLES):
                folder = cache_folder() / "speech"
                self._kept = _library.Cache(folder, size_limit=limit, eviction_policy="least-recently-used")

    def speech(self, tts: TTS, text: str, voice: int) -> Any:
        """What `tts.speak` gives, bit for bit."""
        engine: Any = tts
        if not hasattr(tts, "identity"):
            return tts.speak(text, voice)

        def make() -> bytes:
            audio = tts.speak(text, voice)
            return audio.rate.to_bytes(_RATE_BYTES) + audio.samples.astype("<f4").tobytes()

        name = engine.voice_name(voice) if hasattr(tts, "voice_name") else voice
        stored = self._kept_or_made(_digest("speech", engine.identity, name, text), make)
        return Audio(np.frombuffer(stored, "<f4", offset=_RATE_BYTES), int.from_bytes(stored[:_RATE_BYTES]))

    def transcript(self, asr: ASR, clip: bytes, language: str, recognise: Callable[[], str]) -> str:
        """What `recognise` gives for this clip."""
        identity = getattr(asr, "identity", None)
        if identity is None:
            return recognise()
        key = _digest("transcript", identity, language, hashlib.sha256(clip).hexdigest())
        return self._kept_or_made(key, lambda: recognise().encode()).decode()

    def _kept_or_made(self, key: str, make: Callable[[], bytes]) -> bytes:
        if self._kept is None:
            return make()
        with suppress(*_TROUBLES):
            stored: bytes = self._kept.get(key, b"")
            content = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == _checksum(content):
                return content
        content = make()
        with suppress(*_TROUBLES):
            self._kept.set(key, _checksum(content) + content)
        return content


def _checksum(content: bytes) -> bytes:
    """A file that was cut short would otherwise be played as shorter speech."""
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
