"""The days on which providers have said that they will stop serving a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

from ..inputs.files import read_data
from .endpoints import ModelName
from .speech_models import SpeechModelName, is_speech_model


@dataclass(frozen=True)
class Shutdown:
    """The day on which a model's provider will stop serving it."""

    model: str
    day: date

    @property
    def has_passed(self) -> bool:
        return self.day <= date.today()

    def __str__(self) -> str:
        if self.has_passed:
            return f"{self.model} was to be shut down on {self.day}. Expect it to stop answering, and choose another."
        return f"{self.model} is to be shut down on {self.day}. After that, this run cannot be resumed or repeated."


def shutdown_of(model: str) -> Shutdown | None:
    """A model's shutdown, if shutdowns.yaml lists one. A gateway's prefix, as in `openai/gpt-4o`, is ignored."""
    day = _announced().get(model.rpartition("/")[2].lower())
    return Shutdown(model, day) if day else None


def shutdowns_among(names: Iterable[str]) -> list[Shutdown]:
    """The shutdowns of models as an experiment names them. One of speech may have its voices after a `#`."""
    found = (shutdown_of(_model_in(name.partition("#")[0])) for name in names)
    return list(dict.fromkeys(filter(None, found)))


def _model_in(name: str) -> str:
    return SpeechModelName.parse(name).model if is_speech_model(name) else ModelName.parse(name).model


@cache
def _announced() -> dict[str, date]:
    by_day: dict[str, list[str]] = read_data(Path(__file__).with_suffix(".yaml"))
    return {model: date.fromisoformat(str(day)) for day, models in by_day.items() for model in models}
