"""Steering vectors as they are stored, each with its layer, and all with the model that they belong to."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import safetensors.torch  # pyright: ignore[reportUnusedImport]
import torch
from pydantic import BaseModel

from ...inputs.errors import InputError
from .loading import LocalModel
from .sections import Tool

VECTORS = "vectors.safetensors"

Anchor = Literal["marker", "name"]
"""Where states are read: at the token that begins a heading, or at the first token of its name."""

_safetensors: Any = safetensors  # it has no types


class Choice(BaseModel, frozen=True):
    """Where a tool's vector was read: in which layer, and at which token of a heading."""

    layer: int
    anchor: Anchor


class _About(BaseModel):
    model: str
    weights: str
    choices: dict[Tool, Choice]


@dataclass(frozen=True)
class Vectors:
    """The steering vectors that were fitted on one model."""

    model: str
    weights: str
    """The model's fingerprint."""
    choices: dict[Tool, Choice]
    tensors: dict[str, torch.Tensor]
    """Under each tool's name its vector, and under `TOOL.probe` a linear probe's direction."""

    @classmethod
    def read(cls, folder: Path) -> "Vectors":
        try:
            with _safetensors.safe_open(folder / VECTORS, "pt") as file:
                about = _About.model_validate_json(file.metadata()["mmtau"])
                names = file.keys()
                tensors = {name: file.get_tensor(name) for name in names}
                return cls(about.model, about.weights, about.choices, tensors)
        except (OSError, ValueError, KeyError, TypeError, _safetensors.SafetensorError):
            raise InputError(f"{folder}: holds no steering vectors. `mmtau toolcalls steer fit` makes them.") from None

    def as_file(self) -> bytes:
        about = _About(model=self.model, weights=self.weights, choices=self.choices)
        return _safetensors.torch.save(self.tensors, {"mmtau": about.model_dump_json()})

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.as_file()).hexdigest()[:8]

    def check_fits(self, model: LocalModel) -> None:
        if model.fingerprint != self.weights:
            raise InputError(
                f"These vectors were fitted on {self.model} with the weights {self.weights}, and {model.name} has "
                f"{model.fingerprint}. A vector means nothing in another model: fit new ones."
            )
