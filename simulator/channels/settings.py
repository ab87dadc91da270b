"""The settings that say how calls sound and are heard."""

from dataclasses import dataclass

from .line import Line


@dataclass(frozen=True)
class VoiceSettings:
    """The lines that calls go over, and the speech engines at their ends."""

    lines: tuple[Line, ...]
    tts: str
    asr: str
    hear: str
    """Who is transcribed: `customer` or `both`."""
