"""When the agent was speaking."""

import numpy as np

from .....models.speech.audio import Audio, Samples
from .stream import FRAME_BYTES, FRAME_SECONDS, Stream

QUIETEST_SPEECH = 0.006  # -44 dBFS
PAUSE_SECONDS = 0.5
"""A shorter silence lies within one stretch of speech."""

SHORTEST_SPEECH = 0.1
_FRAMES_OF_BACKGROUND = 1500

Span = tuple[float, float]


class VoiceActivity:
    """Finds the agent's speech in a call's audio, by its loudness."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._levels: Samples = np.zeros(0, np.float32)

    def spans(self, since: float) -> list[Span]:
        """The stretches of speech that have been played, from `since` on. A steady background is not speech."""
        self._measure_new_frames()
        first = int(np.ceil(since / FRAME_SECONDS))
        loud = first + np.flatnonzero(self._levels[first:] > self._threshold())
        if not len(loud):
            return []
        after_pauses = np.flatnonzero(np.diff(loud) * FRAME_SECONDS > PAUSE_SECONDS) + 1
        spans: list[Span] = []
        for run in np.split(loud, after_pauses):
            start = float(run[0]) * FRAME_SECONDS
            end = float(run[-1] + 1) * FRAME_SECONDS
            if end - start >= SHORTEST_SPEECH:
                spans.append((start, end))
        return spans

    def _measure_new_frames(self) -> None:
        known = len(self._levels)
        frames = int(self._stream.now / FRAME_SECONDS)
        new = self._stream.agent_audio(known * FRAME_SECONDS, frames * FRAME_SECONDS)
        self._levels = np.concatenate([self._levels, _levels(new.samples)])

    def _threshold(self) -> float:
        """The level over which a frame is speech: three times the recent background, within limits."""
        recent = self._levels[-_FRAMES_OF_BACKGROUND:]
        if not len(recent):
            return QUIETEST_SPEECH
        first_sound = np.argmax(recent > 0)
        background = float(np.percentile(recent[first_sound:], 5))
        return min(max(QUIETEST_SPEECH, 3 * background), 5 * QUIETEST_SPEECH)


def without_silence(speech: Audio) -> Audio:
    """Trim the silence from both ends of a clip.

    A synthesiser pads its speech, and an agent's wait is counted from the last sound.
    """
    size = round(speech.rate * FRAME_SECONDS)
    levels = _levels(speech.samples, size)
    loud = np.flatnonzero(levels > 0.05 * levels.max(initial=0))
    if not len(loud):
        return speech
    start = loud[0] * size
    end = (loud[-1] + 1) * size
    return Audio(speech.samples[start:end], speech.rate)


def _levels(samples: Samples, size: int = FRAME_BYTES) -> Samples:
    """The RMS level of each whole frame."""
    whole_frames = len(samples) // size
    frames = samples[: whole_frames * size].reshape(-1, size)
    return np.sqrt(np.mean(frames**2, axis=1))
