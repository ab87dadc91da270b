"""A telephone line, as an experiment describes it."""

from typing import Annotated, Any, Literal, cast

from pydantic import Field, model_validator

from ...inputs.errors import suggest
from ...inputs.forms import AnyCase, CommaSeparated, Form, optional

_PRESETS: dict[str, dict[str, Any]] = {
    "clean": {"telephone": False},
    "phone": {"snr": 20, "noise": "room"},
    "noisy": {"snr": 12, "snr_spread": 3, "bursts_per_minute": 1, "packet_loss": 0.01},
    "awful": {
        "snr": 5,
        "snr_spread": 3,
        "bursts_per_minute": 6,
        "packet_loss": 0.05,
        "muffled": 0.3,
        "speaking_rate": 1.15,
    },
    "mobile": {"snr": 15, "noise": "street", "codec": "gsm", "packet_loss": 0.02},
    "speakerphone": {"snr": 20, "noise": "room", "echo": 0.5},
    "second-talker": {"snr": 20, "noise": "room", "talker": 10},
}


class Line(Form):
    """`noisy` is short for `{preset: noisy}`, and any part given beside a preset replaces the preset's."""

    name: str
    preset: str | None = None
    telephone: bool = True
    """300 to 3,400 Hz, and 8 kHz mu-law."""
    snr: float | None = Field(default=None, ge=-20, le=100)
    """Speech over background noise, in dB. None means no noise."""
    snr_spread: float = Field(default=0, ge=0, le=30)
    noise: CommaSeparated[str] = Field(default=("room", "street", "cafe"), min_length=1)
    """Built-in beds, `white`, or audio files. A call keeps one of them throughout."""
    bursts_per_minute: float = Field(default=0, ge=0, le=120)
    packet_loss: float = Field(default=0, ge=0, le=0.5)
    muffled: float = Field(default=0, ge=0, le=1)
    """The share of utterances spoken away from the microphone."""
    speaking_rate: float = Field(default=1, ge=0.5, le=2)
    codec: AnyCase[Literal["gsm", "opus"]] | None = optional()
    """GSM full rate at 13 kb/s, or Opus at about 6 kb/s."""
    echo: Annotated[float, Field(ge=0, le=3)] = optional(0)
    """The seconds in which the room's echo fades by 60 dB."""
    talker: Annotated[float, Field(ge=-20, le=100)] | None = optional()
    """The caller over someone else who talks nearby, in dB."""

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, data: Any) -> Any:
        given: Any = {"preset": data} if isinstance(data, str) else data
        if not isinstance(given, dict):
            return given
        written = cast(dict[str, Any], given)
        parts = {key.strip().lower().replace("-", "_"): value for key, value in written.items()}
        preset = str(parts.get("preset") or "").strip().lower()
        if preset and preset not in _PRESETS:
            raise ValueError(f"unknown line {preset!r}. {suggest(preset, _PRESETS)}")
        if parts.keys() == {"preset"}:
            name = preset
        elif preset:
            name = f"{preset}-custom"
        else:
            name = "custom"
        return {"name": name} | _PRESETS.get(preset, {}) | parts | {"preset": preset or None}

    @model_validator(mode="after")
    def _codec_fits(self) -> "Line":
        if self.codec and not self.telephone:
            raise ValueError("a codec needs `telephone: true`.")
        return self

    def at_snr(self, snr: float) -> "Line":
        """This line with its noise fixed at one signal-to-noise ratio, in dB."""
        return self.model_copy(update={"name": f"{self.name}-{snr:g}dB", "snr": snr, "snr_spread": 0})
