"""Speech in which each word is one tone, so that its times are exact and nothing is misheard."""

import numpy as np

from mmtau.models.speech.audio import Audio

WORD_SECONDS = 0.3
RATE = 16_000
ENGINES = {"tts": "python:helpers.tones:speak", "asr": "python:helpers.tones:transcribe"}
_LOWEST, _STEP, _HIGHEST = 400, 10, 3300
_WINDOW = 0.1
_words = []


def speak(text, voice=0):
    tones = []
    times = np.arange(round(WORD_SECONDS * RATE)) / RATE
    for word in text.split():
        if word not in _words:
            _words.append(word)
        hertz = _LOWEST + _STEP * _words.index(word)
        assert hertz < _HIGHEST, "too many different words"
        tones.append(0.2 * np.sin(2 * np.pi * hertz * times))
    return Audio(np.concatenate(tones).astype(np.float32), RATE)


def transcribe(audio):
    """A word counts once its middle has been played."""
    size = round(0.02 * audio.rate)
    frames = audio.samples[: len(audio.samples) // size * size].reshape(-1, size)
    is_loud = np.abs(frames).max(axis=1) > 0.04
    found = []
    frame = 0
    while frame + 10 <= len(frames):
        if not is_loud[frame : frame + 10].all():
            frame += 1
            continue
        spectrum = np.abs(np.fft.rfft(frames[frame + 5 : frame + 10].ravel()))
        place = round((spectrum.argmax() / _WINDOW - _LOWEST) / _STEP)
        if 0 <= place < len(_words):
            found.append(_words[place])
        frame += 15
    return " ".join(found)


def forget():
    _words.clear()
