"""eSpeak NG: a rule-based synthesiser. It sounds like a machine, and has many languages and accents."""

import re
import shutil
import subprocess
from functools import cache

from ...inputs.errors import InputError, choose
from .audio import Audio
from .engines import choose_voice

PROGRAM = "espeak-ng"
WORDS_A_MINUTE = 140
_PAUSE_SECONDS = 0.15


class ESpeak:
    """Speaks text with the espeak-ng program."""

    needs_pronunciations = True

    def __init__(self, voices: str = "en-us") -> None:
        """`voices`: accents such as `en-gb-scotland`, with commas between. The first is the agent's.

        One may end in a variant, such as `+f3` or `+klatt`.
        """
        if not shutil.which(PROGRAM):
            raise InputError(f"The voice {voices} needs the {PROGRAM} program. Install it, or give another --voice.")
        self._accents = [_known(name.strip()) for name in voices.split(",")]

    def speak(self, text: str, voice: int) -> Audio:
        accent = choose_voice(self._accents, voice)
        if accent.startswith("en"):
            text = with_a_as_letter(text)
        options = ["-v", accent, "-s", str(WORDS_A_MINUTE), "-b", "1", "--stdin", "--stdout"]
        # It reads [[...]] as phonemes.
        sound = _output(*options, text=re.sub(r"[\[\]]", " ", text))
        return Audio.decode(sound).padded(_PAUSE_SECONDS) if sound else Audio.silence(_PAUSE_SECONDS, 16_000)


def with_a_as_letter(text: str) -> str:
    """eSpeak takes the A of `A P N` for the article. Piper pronounces through it too."""
    return re.sub(r"\bA(?= (?:[A-Z]|zee)\b)", "eigh", text)


def _known(name: str) -> str:
    """The program itself would take `en-indian` for `en`, and say nothing."""
    accent, plus, variant = name.partition("+")
    accent = choose(accent, re.findall(r"(?m)^ *\d+ +(\S+)", _listing("--voices")), "espeak accent")
    if plus:
        variant = choose(variant, re.findall(r"!v/(\S+)", _listing("--voices=variant")), "espeak variant")
    return f"{accent}{plus}{variant}"


@cache
def _listing(option: str) -> str:
    return _output(option).decode()


def _output(*options: str, text: str = "") -> bytes:
    return subprocess.run([PROGRAM, *options], input=text.encode(), capture_output=True, check=True).stdout
