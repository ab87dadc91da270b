"""Sound in memory and in files."""

import io
import shutil
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from ...inputs.errors import InputError

Samples = NDArray[np.float32]
Encoding = Literal["ulaw", "wav", "flac", "opus"]
MAX_SECONDS = 30 * 60
SUFFIXES: dict[Encoding, str] = {"ulaw": ".wav", "wav": ".wav", "flac": ".flac", "opus": ".opus"}
_FORMATS: dict[Encoding, tuple[str, str]] = {
    "ulaw": ("WAV", "ULAW"),
    "wav": ("WAV", "PCM_16"),
    "flac": ("FLAC", "PCM_16"),
    "opus": ("OGG", "OPUS"),
}
_soundfile: Any = soundfile  # neither library has types
_soxr: Any = soxr


@dataclass(frozen=True, eq=False)
class Audio:
    """Mono samples between -1 and 1."""

    samples: Samples
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at(self, rate: int) -> "Audio":
        """The same sound at another sample rate."""
        if rate == self.rate:
            return self
        return Audio(_soxr.resample(self.samples, self.rate, rate), rate)

    def encode(self, encoding: Encoding) -> bytes:
        container, subtype = _FORMATS[encoding]
        file = io.BytesIO()
        _soundfile.write(file, np.clip(self.samples, -1, 1), self.rate, subtype, format=container)
        return file.getvalue()

    @classmethod
    def decode(cls, source: bytes | Path) -> "Audio":
        channels, rate = _decode(source)
        return cls(channels.mean(axis=1), rate)

    def through_codec(self, codec: Literal["gsm", "opus"]) -> "Audio":
        """As it sounds after a mobile network has compressed it. Opus runs at its lowest bit rate."""
        file = io.BytesIO()
        samples = np.clip(self.samples, -1, 1)
        if codec == "gsm":
            _soundfile.write(file, samples, self.rate, "GSM610", format="WAV")
        else:
            _soundfile.write(file, samples, self.rate, "OPUS", format="OGG", compression_level=1.0)
        return Audio(Audio.decode(file.getvalue()).samples[: len(samples)], self.rate)

    def pcm(self) -> bytes:
        """As 16-bit samples, with the low byte first."""
        return np.clip(np.round(self.samples * 32768), -32768, 32767).astype("<i2").tobytes()

    @classmethod
    def from_pcm(cls, pcm: bytes, rate: int) -> "Audio":
        return cls(np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768), rate)

    def padded(self, seconds: float) -> "Audio":
        """With silence before and after."""
        return Audio(np.pad(self.samples, round(seconds * self.rate)), self.rate)

    def between(self, start: float, end: float) -> "Audio":
        return Audio(self.samples[max(0, round(start * self.rate)) : round(end * self.rate)], self.rate)

    @classmethod
    def silence(cls, seconds: float, rate: int) -> "Audio":
        return cls(np.zeros(round(seconds * rate), np.float32), rate)


def read_audio(path: Path) -> Audio:
    """A user's recording: WAV, FLAC, MP3, OGG or M4A, at any rate, mono or stereo."""
    channels = read_channels(path)
    return Audio(np.mean([channel.samples for channel in channels], axis=0), channels[0].rate)


def read_channels(path: Path) -> list[Audio]:
    """Each channel of a user's recording, the left one first."""
    if not path.is_file():
        raise InputError(f"{path}: no such audio file. Check the path.")
    try:
        samples, rate = _decode(path)
    except soundfile.SoundFileError:
        samples, rate = _read_with_ffmpeg(path)
    if len(samples) / rate > MAX_SECONDS:
        raise InputError(f"{path}: longer than the limit of {MAX_SECONDS // 60} minutes. Cut it.")
    if not len(samples) or not np.isfinite(samples).all():
        raise InputError(f"{path}: holds no sound that can be read. Export it again.")
    return [Audio(np.ascontiguousarray(channel), rate) for channel in samples.T]


def write_audio(path: Path | io.BytesIO, channels: Samples, rate: int, suffix: str = "") -> None:
    """Writes one or more channels of sound, in the format that the name's ending asks for."""
    if isinstance(path, Path):
        suffix = path.suffix.lower()
    if suffix not in (".wav", ".flac", ".mp3", ".ogg", ".opus"):
        raise InputError(f"{path}: end the name in .wav, .flac, .mp3, .ogg or .opus.")
    if suffix == ".opus":
        container, subtype = _FORMATS["opus"]
    else:
        container = suffix.removeprefix(".")
        subtype = None
    try:
        with _soundfile.SoundFile(path, "w", rate, channels[:1].size, subtype, format=container) as file:
            for start in range(0, len(channels), rate):  # the Vorbis encoder crashes on a long block
                file.write(channels[start : start + rate])
    except soundfile.SoundFileError:
        raise InputError(f"{path}: cannot be written. Check that its folder exists.") from None


def _decode(source: bytes | Path) -> tuple[Samples, int]:
    readable = io.BytesIO(source) if isinstance(source, bytes) else source
    with _soundfile.SoundFile(readable) as file:
        frames = min(file.frames, (MAX_SECONDS + 1) * file.samplerate)
        return file.read(frames, "float32", always_2d=True), file.samplerate


def _read_with_ffmpeg(path: Path) -> tuple[Samples, int]:
    unreadable = InputError(f"{path}: not audio that can be read. Give a WAV, FLAC, MP3, OGG or M4A file.")
    with path.open("rb") as file:
        if file.read(8)[4:] != b"ftyp":  # ffmpeg would also follow playlists to other files and hosts
            raise unreadable
    if not shutil.which("ffmpeg"):
        raise InputError(f"{path}: reading M4A needs the ffmpeg program. Install it, or convert the file to WAV.")
    with warnings.catch_warnings(action="ignore"):
        import pydub
    segments: Any = pydub.AudioSegment
    try:
        sound = segments.from_file(path.resolve(), "mp4", duration=MAX_SECONDS + 1)
    except Exception:
        raise unreadable from None
    samples = np.array(sound.get_array_of_samples(), np.float32) / sound.max_possible_amplitude
    return samples.reshape(-1, sound.channels), sound.frame_rate
