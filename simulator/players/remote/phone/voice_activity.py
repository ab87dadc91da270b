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
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._levels: Samples = np.zeros(0, np.float32)

    def spans(self, since: float) -> list[Span]:
        """The stretches of speech that have been played, from `since` on. A steady background is not speech."""
        known = len(self._levels)
        frames = int(self._stream.now / FRAME_SECONDS)
        new = self._stream.agent_audio(known * FRAME_SECONDS, frames * FRAME_SECONDS)
        self._levels = np.concatenate([self._levels, _levels(new.samples)])
        recent = self._levels[-_FRAMES_OF_BACKGROUND:]
        first = int(np.ceil(since / FRAME_SECONDS))
        sounding = recent[np.argmax(recent > 0) :] if len(recent) else np.zeros(1)
        threshold = min(max(QUIETEST_SPEECH, 3 * float(np.percentile(sounding, 5))), 5 * QUIETEST_SPEECH)
        if not len(loud := first + np.flatnonzero(self._levels[first:] > threshold)):
            return []
        runs = np.split(loud, np.flatnonzero(np.diff(loud) * FRAME_SECONDS > PAUSE_SECONDS) + 1)
        found = ((float(run[0]) * FRAME_SECONDS, float(run[-1] + 1) * FRAME_SECONDS) for run in runs)
        return [(start, end) for start, end in found if end - start >= SHORTEST_SPEECH]


def without_silence(speech: Audio) -> Audio:
    """A synthesiser pads its speech, and an agent's wait is counted from the last sound."""
    size = round(speech.rate * FRAME_SECONDS)
    levels = _levels(speech.samples, size)
    loud = np.flatnonzero(levels > 0.05 * levels.max(initial=0))
    return Audio(speech.samples[loud[0] * size : (loud[-1] + 1) * size], speech.rate) if len(loud) else speech


def _levels(samples: Samples, size: int = FRAME_BYTES) -> Samples:
    return np.sqrt(np.mean(samples[: len(samples) // size * size].reshape(-1, size) ** 2, axis=1))
