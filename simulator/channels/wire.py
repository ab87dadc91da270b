"""What a line does to sound."""

from functools import cache
from importlib import resources
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy import signal

from ...inputs.errors import InputError, suggest
from ...models.speech.audio import Audio, Encoding, Samples, read_audio
from .line import Line

TELEPHONE_RATE = 8_000
WIDEBAND_RATE = 16_000
TELEPHONE_BAND = (300, 3_400)
BEDS = ("room", "street", "cafe", "white")
PACKET_SECONDS = 0.02
PACKETS_LOST_IN_A_ROW = 4
_MUFFLED_ABOVE = 900
_SPEECH_LEVEL = 0.08
_FIRST_REFLECTION = 0.005
_signal: Any = signal  # it has no types


class Wire:
    """Makes speech sound as it would over a line: filtered, with noise, and with packets lost."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.rate = TELEPHONE_RATE if line.telephone else WIDEBAND_RATE
        self.encoding: Encoding = "ulaw" if line.telephone else "flac"
        self._beds: list[Samples] = []
        if line.snr is not None:
            self._beds = [self._in_band(_bed(name, self.rate)) for name in line.noise]
        self._talker = None if line.talker is None else self._in_band(_built_in("talker", self.rate))

    def carry(self, speech: Audio, call: str, utterance: int) -> bytes:
        """The far end's audio, as a lossless file. `call` and `utterance` seed all that is random."""
        line = self.line
        of_call = Random(f"line/{call}")
        rng = np.random.default_rng([of_call.getrandbits(64), utterance])
        samples = at_speaking_rate(speech.at(self.rate), line.speaking_rate)
        if rng.random() < line.muffled:
            samples = _filtered(samples, 2, _MUFFLED_ABOVE, "lowpass", self.rate)
        if line.echo:
            samples = _in_a_room(samples, line.echo, self.rate, Random(f"room/{call}").getrandbits(64))
        samples = self._in_band(samples)
        level = max(active_level(samples, self.rate), 1e-3)
        samples = samples * np.float32(_SPEECH_LEVEL / level)
        if line.snr is not None:
            snr = line.snr + of_call.uniform(-line.snr_spread, line.snr_spread)
            noise = _stretch_of(of_call.choice(self._beds), len(samples), rng)
            samples = samples + noise * _below_speech(snr)
        if self._talker is not None and line.talker is not None:
            samples = samples + _stretch_of(self._talker, len(samples), rng) * _below_speech(line.talker)
        expected_bursts = line.bursts_per_minute * len(samples) / self.rate / 60
        for _ in range(rng.poisson(expected_bursts)):
            self._add_burst(samples, rng)
        if line.codec:
            samples = Audio(samples, self.rate).through_codec(line.codec).samples
        if line.packet_loss:
            packet_size = round(PACKET_SECONDS * self.rate)
            samples = samples * _arrived(len(samples), packet_size, line.packet_loss, rng)
        return Audio(samples, self.rate).encode(self.encoding)

    def _in_band(self, samples: Samples) -> Samples:
        if not self.line.telephone:
            return samples
        return _filtered(samples, 6, TELEPHONE_BAND, "bandpass", self.rate)

    def _add_burst(self, samples: Samples, rng: np.random.Generator) -> None:
        """A bang that dies away, about as loud as the speech."""
        start = int(rng.integers(len(samples)))
        length = min(round(rng.uniform(0.2, 0.7) * self.rate), len(samples) - start)
        decay = np.exp(np.linspace(0, -3, length))
        bang = (rng.standard_normal(length) * decay).astype(np.float32)
        samples[start : start + length] += self._in_band(bang) * 2 * _below_speech(rng.uniform(-5, 5))


def active_level(samples: Samples, rate: int) -> float:
    """The RMS level while someone speaks. Pauses would make the SNR depend on how often they do."""
    size = round(PACKET_SECONDS * rate)
    packets = np.pad(samples, (0, -len(samples) % size)).reshape(-1, size)
    power = np.mean(packets**2, axis=1)
    is_speech = power >= power.max() / 1000
    return float(np.sqrt(power[is_speech].mean()))


def at_speaking_rate(speech: Audio, speaking_rate: float) -> Samples:
    """Faster or slower at the same pitch, by overlapping pieces where their waveforms agree (WSOLA)."""
    if speaking_rate == 1:
        return speech.samples
    hop = round(0.015 * speech.rate)
    slack = round(0.007 * speech.rate)
    source = np.pad(speech.samples, (slack, 5 * hop + slack))
    fade = np.hanning(2 * hop + 1)[:-1]
    pieces = max(1, int(len(speech.samples) / speaking_rate / hop))
    stretched = np.zeros((pieces + 1) * hop, np.float32)
    taken = slack - hop
    for piece in range(pieces):
        earliest = round(piece * hop * speaking_rate)
        continuation = source[taken + hop : taken + 3 * hop]
        candidates = source[earliest : earliest + 2 * (hop + slack)]
        best_offset = int(np.argmax(np.correlate(candidates, continuation)))
        taken = earliest + best_offset
        start = piece * hop
        stretched[start : start + 2 * hop] += source[taken : taken + 2 * hop] * fade
    return stretched


def _bed(name: str, rate: int) -> Samples:
    if name.lower() == "white":
        return np.random.default_rng(0).standard_normal(20 * rate, np.float32)
    if name.lower() in BEDS:
        return _built_in(name.lower(), rate)
    if not Path(name).is_file():
        raise InputError(f"Unknown noise {name!r}: it is neither a file nor a built-in bed. {suggest(name, BEDS)}")
    samples = read_audio(Path(name)).at(rate).samples
    if not samples.any():
        raise InputError(f"{name}: is silent, so it cannot be a line's noise. Choose another file.")
    return samples


def _built_in(name: str, rate: int) -> Samples:
    file = resources.files("mmtau.audio_fixtures") / "noise" / f"{name}.flac"
    return Audio.decode(file.read_bytes()).at(rate).samples


def _in_a_room(samples: Samples, seconds: float, rate: int, seed: int) -> Samples:
    """The direct sound, and a fading echo of the same energy, as about a metre from the phone."""
    times = np.arange(max(1, round(seconds * rate))) / rate
    echo = np.random.default_rng(seed).standard_normal(len(times)) * 10 ** (-3 * times / seconds)
    response = np.concatenate([[1], np.zeros(round(_FIRST_REFLECTION * rate)), echo / np.linalg.norm(echo)])
    return _signal.fftconvolve(samples, response)[: len(samples)].astype(np.float32)


def _stretch_of(bed: Samples, length: int, rng: np.random.Generator) -> Samples:
    """At an RMS level of 1."""
    stretch = bed.take(np.arange(length) + rng.integers(len(bed)), mode="wrap")
    level = float(np.sqrt(np.mean(stretch**2)))
    return stretch / np.float32(max(level, 1e-6))


def _below_speech(decibels: float) -> np.float32:
    return np.float32(_SPEECH_LEVEL / 10 ** (decibels / 20))


def _arrived(length: int, packet: int, loss: float, rng: np.random.Generator) -> Samples:
    """1 where a packet arrived, 0 where not. Losses come in runs, as in Gilbert's two-state model."""
    recovers = 1 / PACKETS_LOST_IN_A_ROW
    fails = recovers * loss / (1 - loss)
    lost = [rng.random() < loss]
    for draw in rng.random(length // packet):
        if lost[-1]:
            lost.append(draw >= recovers)
        else:
            lost.append(draw < fails)
    return np.repeat(1 - np.array(lost, np.float32), packet)[:length]


def _filtered(samples: Samples, order: int, hertz: Any, kind: str, rate: int) -> Samples:
    return _signal.sosfilt(_butterworth(order, hertz, kind, rate), samples).astype(np.float32)


@cache
def _butterworth(order: int, hertz: Any, kind: str, rate: int) -> Any:
    return _signal.butter(order, hertz, kind, fs=rate, output="sos")
