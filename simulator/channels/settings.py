"""The settings that say how calls sound and are heard."""

from dataclasses import dataclass, field

from ...values.language import Language, english
from .line import Line
from .voices import Voice

DEFAULT_TTS = "piper"


@dataclass(frozen=True)
class VoiceSettings:
    """The lines that calls go over, and the speech engines at their ends."""

    lines: tuple[Line, ...]
    tts: str
    asr: str
    hear: str
    """Who is transcribed: `customer` or `both`."""
    voices: tuple[Voice, ...] = ()
    languages: tuple[Language, ...] = field(default_factory=lambda: (english(),))
    audio: str = "auto"
    """When speech that no player hears is made: `now`, `later`, or later only if its engine will still be there."""

    def later_tts(self, language: Language) -> str | None:
        """The agent's engine, if its speech is left for later."""
        from ...models.speech.engines import is_lasting

        tts = self.tts_for(language)
        return tts if self.audio == "later" or (self.audio == "auto" and is_lasting(tts)) else None

    @property
    def is_local(self) -> bool:
        """Whether every engine is a built-in one that costs nothing."""
        from ...models.speech.engines import is_local

        engines = [self.asr]
        for language in self.languages:
            default = self.tts_for(language)
            engines += [default, *(voice.engine(default) for voice in self.voices_for(language) if voice)]
        return all(map(is_local, engines))

    def tts_for(self, language: Language) -> str:
        """The engine of the agent, and of a customer with no voice of their own."""
        return language.voice if self.tts == DEFAULT_TTS else self.tts

    def voices_for(self, language: Language) -> list[Voice | None]:
        """Those that speak it. None stands for the default."""
        fitting = [voice for voice in self.voices if voice.only_language in (None, language.code)]
        return [None if voice.is_default else voice for voice in fitting] or [None]
