"""Finding speech in sound, by its loudness."""

import numpy as np

from ...models.speech.audio import Audio, Samples

FRAME_SECONDS = 0.02
QUIETEST_SPEECH = 0.006  # -44 dBFS
PAUSE_SECONDS = 0.5
"""A shorter silence lies within one stretch of speech."""
SHORTEST_SPEECH = 0.1

Span = tuple[float, float]


def levels_of(audio: Audio) -> Samples:
    """The RMS level of each whole frame."""
    size = round(audio.rate * FRAME_SECONDS)
    whole_frames = len(audio.samples) // size
    frames = audio.samples[: whole_frames * size].reshape(-1, size)
    return np.sqrt(np.mean(frames**2, axis=1))


def threshold_for(levels: Samples) -> float:
    """The level over which a frame is speech: three times the background, within limits."""
    if not len(levels):
        return QUIETEST_SPEECH
    first_sound = np.argmax(levels > 0)
    background = float(np.percentile(levels[first_sound:], 5))
    return min(max(QUIETEST_SPEECH, 3 * background), 5 * QUIETEST_SPEECH)


def spans_of(levels: Samples, threshold: float, first: int = 0) -> list[Span]:
    """The stretches of speech, from the frame `first` on."""
    loud = first + np.flatnonzero(levels[first:] > threshold)
    if not len(loud):
        return []
    after_pauses = np.flatnonzero(np.diff(loud) * FRAME_SECONDS > PAUSE_SECONDS) + 1
    spans: list[Span] = []
    for run in np.split(loud, after_pauses):
        start = round(float(run[0]) * FRAME_SECONDS, 3)
        end = round(float(run[-1] + 1) * FRAME_SECONDS, 3)
        if end - start >= SHORTEST_SPEECH:
            spans.append((start, end))
    return spans


def without_silence(speech: Audio) -> Audio:
    """Trims the silence from both ends of a clip.

    A synthesiser pads its speech, and an agent's wait is counted from the last sound.
    """
    size = round(speech.rate * FRAME_SECONDS)
    levels = levels_of(speech)
    loud = np.flatnonzero(levels > 0.05 * levels.max(initial=0))
    if not len(loud):
        return speech
    start = loud[0] * size
    end = (loud[-1] + 1) * size
    return Audio(speech.samples[start:end], speech.rate)
