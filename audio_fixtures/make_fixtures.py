"""Make the files in this folder again: python -m mmtau.audio_fixtures.make_fixtures"""

import json
from pathlib import Path

import numpy as np

from ..models.speech.audio import Audio, Samples, write_audio
from ..models.speech.engines import TTS, load_tts
from ..simulator.language.spoken_form import spoken_form

HERE = Path(__file__).parent
RATE = 16_000
BED_SECONDS = 12
CLIPS = {
    "order-number.wav": "I would like to cancel order #W4821936, please.",
    "phone-number.flac": "My phone number is 415-555-0163.",
    "amount.mp3": "I was charged $54.10 last month.",
    "address.ogg": "Please send it to 72 Garden Street in Boston.",
    "no.flac": "No.",
}
_SMALL_TALK = (
    "We walked along the river until it got dark, and then we could not find the car anywhere.",
    "She says the new place has a much better view, but the kitchen is smaller than she hoped.",
    "If it keeps raining like this they will have to move the whole party into the hall.",
    "I never really liked that film, although everybody else at work keeps talking about it.",
    "He has been learning to bake bread, and the last loaf was very nearly good enough to eat.",
    "The train was late again this morning, so I finally finished reading that long book.",
)


def coloured_noise(slope: float, rng: np.random.Generator) -> Samples:
    """Noise whose power falls as frequency to the power of `slope`.

    It is made in one transform, so it loops without a click.
    """
    spectrum = np.fft.rfft(rng.standard_normal(BED_SECONDS * RATE))
    hertz = np.maximum(np.fft.rfftfreq(BED_SECONDS * RATE, 1 / RATE), 100)
    noise = np.fft.irfft(spectrum / hertz ** (slope / 2))
    return (noise / noise.std()).astype(np.float32)


def room(rng: np.random.Generator) -> Samples:
    """Ventilation, and the hum of the mains."""
    time = np.arange(BED_SECONDS * RATE) / RATE
    overtones = [np.sin(2 * np.pi * 120 * overtone * time) / overtone for overtone in range(1, 6)]
    hum = np.sum(overtones, axis=0)
    return coloured_noise(1, rng) + 0.2 * hum


def street(rng: np.random.Generator) -> Samples:
    """A rumble, and cars that swell and fade."""
    time = np.arange(BED_SECONDS * RATE) / RATE
    cars = [np.exp(-(((time - loudest_at) / 0.9) ** 2)) for loudest_at in (2.0, 5.5, 9.5)]
    passing = np.sum(cars, axis=0)
    return coloured_noise(2, rng) + passing * coloured_noise(0.8, rng)


def cafe(tts: TTS, rng: np.random.Generator) -> Samples:
    """So many people talking that no word stands out."""
    looped: list[Samples] = []
    for line in _SMALL_TALK:
        for voice in (1, 2):
            talk = tts.speak(line, voice).at(RATE).samples
            start = rng.integers(len(talk))
            looped.append(talk.take(np.arange(BED_SECONDS * RATE) + start, mode="wrap"))
    return np.sum(looped, axis=0)


def talker(tts: TTS) -> Samples:
    """One person, whose words can be made out."""
    return tts.speak(" ".join(_SMALL_TALK[:4]), 0).at(RATE).samples


def main() -> None:
    """Writes the noise beds, the clips and their transcripts."""
    tts = load_tts("piper")
    rng = np.random.default_rng(0)
    beds = {"room": room(rng), "street": street(rng), "cafe": cafe(tts, rng), "talker": talker(tts)}
    for name, bed in beds.items():
        quiet = Audio((bed * 0.02 / bed.std()).astype(np.float32), RATE)
        (HERE / "noise" / f"{name}.flac").write_bytes(quiet.encode("flac"))
    for voice, (name, text) in enumerate(CLIPS.items(), 1):
        clip = tts.speak(spoken_form(text), voice).at(RATE)
        write_audio(HERE / "clips" / name, clip.samples, RATE)
    (HERE / "clips" / "transcripts.json").write_text(json.dumps(CLIPS, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
