import numpy as np
import pytest
import soundfile

from mmtau.models.speech import Audio
from mmtau.simulator.channels.line import Line
from mmtau.simulator.channels.wire import Wire


def tone(hertz=1000, seconds=4):
    return Audio(0.3 * np.sin(2 * np.pi * hertz * np.arange(16_000 * seconds) / 16_000).astype(np.float32), 16_000)


def through(audio, utterance=0, **parts):
    return Audio.decode(Wire(Line.model_validate(parts)).carry(audio, "call", utterance))


def decibels(audio, hertz, over):
    """The power near one frequency, against the power near another or in all the rest."""
    power = np.abs(np.fft.rfft(audio.samples)) ** 2
    at = np.fft.rfftfreq(len(audio.samples), 1 / audio.rate)
    near = abs(at - hertz) < 3
    return 10 * np.log10(power[near].sum() / power[~near if over is None else abs(at - over) < 3].sum())


def test_a_telephone_passes_300_to_3400_hertz_at_8_kilohertz():
    chord = Audio(sum(tone(hertz).samples for hertz in (100, 1000, 3900)), 16_000)
    phone = through(chord, telephone=True)
    clean = through(chord, preset="clean")
    assert (phone.rate, clean.rate) == (8000, 16_000)
    assert max(decibels(phone, 100, 1000), decibels(phone, 3900, 1000)) < -40
    assert abs(decibels(clean, 100, 1000)) < 1


@pytest.mark.parametrize("noise", ["room", "street", "cafe", "white", "own.wav"])
@pytest.mark.parametrize("snr", [20, 0])
def test_noise_comes_at_the_snr_that_was_set(noise, snr):
    soundfile.write("own.wav", tone(700).samples, 16_000)
    assert decibels(through(tone(), snr=snr, noise=noise), 1000, None) == pytest.approx(snr, abs=0.7)


def test_packets_are_lost_at_the_set_rate_and_in_runs():
    lost = ~through(tone(seconds=200), packet_loss=0.1).samples.reshape(-1, 160).any(axis=1)
    assert lost.mean() == pytest.approx(0.1, abs=0.025)
    assert lost.sum() / np.count_nonzero(np.diff(lost.astype(int)) == 1) > 3


def test_bursts_and_muffling_are_heard():
    assert decibels(through(tone(), bursts_per_minute=120), 1000, None) < 20 < decibels(through(tone()), 1000, None)
    chord = Audio(tone(500).samples + tone(3000).samples, 16_000)
    assert decibels(through(chord, muffled=1), 3000, 500) < decibels(through(chord), 3000, 500) - 15


def test_speaking_faster_keeps_the_pitch():
    fast = through(tone(440), speaking_rate=1.25)
    assert fast.seconds == pytest.approx(4 / 1.25, abs=0.05)
    assert decibels(fast, 440, 550) > 20


def test_each_utterance_has_its_own_seeded_noise():
    first, again, second = (through(tone(), utterance, preset="awful").samples.tobytes() for utterance in (0, 0, 1))
    assert first == again != second
