"""Speech that no player heard. It is made when a person first asks for it, from a note beside its place."""

import threading
from functools import cache
from pathlib import Path

from ...inputs.errors import InputError
from ...models.speech.engines import TTS, is_lasting, load_tts
from .events import Stored

RATE = 16_000
_loading = threading.Lock()


class LaterClip(Stored):
    """All that it takes to make one clip."""

    tts: str
    text: str
    voice: int

    def made(self, note: Path, trusted_tts: str | None) -> bytes:
        """As an Opus file. A run folder may be anyone's, so no code or server that it names is called unasked."""
        if not trusted_tts and not is_lasting(self.tts):
            raise InputError(
                f"{note}: this speech has not been made, and takes the engine {self.tts}. "
                "If you trust that, give it to `mmtau audio RUN --tts ENGINE`."
            )
        with _loading:
            tts = _engine(self.tts if is_lasting(self.tts) else trusted_tts)
        return tts.speak(self.text, self.voice).at(RATE).encode("opus")


@cache
def _engine(name: str) -> TTS:
    return load_tts(name)
