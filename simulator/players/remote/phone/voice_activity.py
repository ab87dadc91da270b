"""When the agent was speaking."""

import numpy as np

from .....models.speech.audio import Samples
from ....channels.voice_activity import FRAME_SECONDS, Span, levels_of, spans_of, threshold_for
from .stream import Stream

_FRAMES_OF_BACKGROUND = 1500


class VoiceActivity:
    """Finds the agent's speech in a call's audio, by its loudness."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._levels: Samples = np.zeros(0, np.float32)

    def spans(self, since: float) -> list[Span]:
        """The stretches of speech that have been played, from `since` on. A steady background is not speech."""
        known = len(self._levels)
        frames = int(self._stream.now / FRAME_SECONDS)
        new = self._stream.agent_audio(known * FRAME_SECONDS, frames * FRAME_SECONDS)
        self._levels = np.concatenate([self._levels, levels_of(new)])
        threshold = threshold_for(self._levels[-_FRAMES_OF_BACKGROUND:])
        return spans_of(self._levels, threshold, int(np.ceil(since / FRAME_SECONDS)))
