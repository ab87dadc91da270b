"""A customer's voice, as an experiment describes it."""

import re
from pathlib import Path
from typing import Any, cast

from pydantic import Field, model_validator

from ...inputs.errors import InputError
from ...inputs.forms import AnyCase, Form
from ...models.endpoints import is_model_name
from ...values.language import DEFAULT_CODE

DEFAULT_VOICE = "default"
_PIPER_NAME = re.compile(r"(?:piper:)?([a-z]{2,3})_[A-Z]{2}-\w+-\w+(?:#.+)?")
_ESPEAK_NAME = re.compile(r"espeak:([a-z]{2,3})\b.*")
_ENGINES = ("piper:", "espeak:", "coqui:", "python:")


class Voice(Form):
    """Text stands for a `voice`, or for the `recordings` if it names a folder: `./digits` or `./digits#SPEAKER`."""

    name: str = Field(min_length=1)
    voice: str | None = None
    """A Piper voice, `espeak:ACCENT`, one of the endpoint that `tts` names, or a whole `--tts`. None is the default."""
    instructions: str | None = None
    """For an endpoint: how it is to sound."""
    recordings: Path | None = None
    speaker: str | None = None
    """Whose recordings, if the folder has several people's."""
    language: AnyCase[str] | None = None
    """The only one that it speaks, where its name does not say."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, written: Any) -> Any:
        if isinstance(written, str | Path):
            written = _parts_of(str(written))
        if not isinstance(written, dict):
            return written
        parts = {str(key).strip().lower(): value for key, value in cast(dict[Any, Any], written).items()}
        return parts | {"name": parts.get("name") or _name_of(parts)}

    @property
    def is_default(self) -> bool:
        return not (self.voice or self.recordings or self.instructions)

    @property
    def only_language(self) -> str | None:
        """None for one that may speak any, as an endpoint's does."""
        named = _PIPER_NAME.fullmatch(self.voice or "") or _ESPEAK_NAME.fullmatch(self.voice or "")
        if self.language or named:
            return self.language or (named and named[1])
        return DEFAULT_CODE if self.recordings else None

    def engine(self, default: str) -> str:
        """The `--tts` that has this voice alone. `default` is the run's."""
        voice = self.voice
        if not voice:
            return default
        if voice.startswith(_ENGINES):
            return voice
        if _PIPER_NAME.fullmatch(voice) or _is_piper_file(voice):
            return f"piper:{voice}"
        if is_model_name(voice):
            return voice
        if is_model_name(default) and not default.startswith(_ENGINES):
            return f"{default.partition('#')[0]}#{voice}"
        raise InputError(
            f"Unknown voice {voice!r}. Name one like en_US-john-medium or espeak:en-gb-scotland, "
            "give a folder of recordings as ./FOLDER, or give --tts the endpoint whose voice it is."
        )


def _is_piper_file(voice: str) -> bool:
    return voice.partition("#")[0].endswith(".onnx")


def _parts_of(written: str) -> dict[str, Any]:
    if written.lower() == DEFAULT_VOICE:
        return {"name": DEFAULT_VOICE}
    folder, _, speaker = written.partition("#")
    is_path = written.startswith((".", "/", "~")) or Path(folder).is_dir()
    if is_path and not _is_piper_file(written):
        return {"recordings": folder, "speaker": speaker or None}
    return {"voice": written}


def _name_of(parts: dict[str, Any]) -> str | None:
    """It is made of what the user wrote, so it claims nothing of the sound. An endpoint's address is left out."""
    if recordings := parts.get("recordings"):
        return parts.get("speaker") or Path(recordings).name
    voice = str(parts.get("voice") or "")
    if _is_piper_file(voice):
        return Path(voice).name
    return voice.rpartition("#")[2] if "@" in voice else voice or None
