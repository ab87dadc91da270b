"""Coqui TTS, on PyTorch."""

import contextlib
import sys
import threading
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ...inputs.crashes import describe_exception
from ...inputs.errors import InputError
from ..machine import import_extra
from .audio import Audio
from .engines import choose_voice

DEFAULT_MODEL = "tts_models/en/vctk/vits"


class Coqui:
    """Speaks text with a Coqui model."""

    needs_pronunciations = True

    def __init__(self, name_or_folder: str = DEFAULT_MODEL) -> None:
        """One of Coqui's model names, or a folder with a `config.json` and a `.pth` checkpoint."""
        self._torch = import_extra("torch", "coqui")
        api = import_extra("TTS.api", "coqui")
        try:
            with contextlib.redirect_stdout(sys.stderr):
                model = api.TTS(**_source(name_or_folder))
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"Coqui could not load {name_or_folder}: {describe_exception(error)}\n"
                "Check the name and the connection, or give a model's folder: --tts coqui:FOLDER."
            ) from error
        self._model = model.to("cuda" if self._torch.cuda.is_available() else "cpu")
        self._one_at_a_time = threading.Lock()  # the seed belongs to the whole process

    def speak(self, text: str, voice: int) -> Audio:
        model = self._model
        options: dict[str, Any] = {}
        if model.is_multi_lingual:
            options["language"] = "en"
        if model.is_multi_speaker:
            options["speaker"] = choose_voice(list(model.speakers), voice)
        with self._one_at_a_time:
            self._torch.manual_seed(zlib.crc32(f"{voice}/{text}".encode()))
            samples = model.tts(text, **options)
        return Audio(np.asarray(samples, np.float32), model.synthesizer.output_sample_rate)


def _source(name_or_folder: str) -> dict[str, str]:
    folder = Path(name_or_folder).expanduser()
    if not folder.is_dir():
        return {"model_name": name_or_folder}
    checkpoints = sorted(folder.glob("*model*.pth"))
    if not checkpoints or not (folder / "config.json").is_file():
        raise InputError(f"{folder}: a Coqui model needs config.json and a checkpoint such as model.pth.")
    return {"model_path": str(checkpoints[0]), "config_path": str(folder / "config.json")}
