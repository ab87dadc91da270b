"""Changing one layer's state, only at the tokens where a heading is being formed."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from .generating import Continuation
from .loading import LocalModel
from .sections import Format

_TOKENS_OF_A_MARKER = 12


@dataclass(frozen=True)
class Steering:
    """A change to one layer's state, along a vector."""

    layer: int
    vector: torch.Tensor
    alpha: float | None
    """How much of the vector is added. None removes the state's part along it instead."""

    def applied_to(self, states: torch.Tensor) -> torch.Tensor:
        vector = self.vector.to(states)
        if self.alpha is not None:
            return states + self.alpha * vector
        along = states @ vector / (vector @ vector)
        return states - along[..., None] * vector


class Headings:
    """Follows a batch as it is written, and knows in which rows the token about to be read begins a heading."""

    def __init__(self, model: LocalModel, form: Format) -> None:
        self._model = model
        self._form = form
        self.forming: list[int] = []

    def after_token(self, rows: Sequence[Continuation]) -> None:
        self.forming = []
        for place, row in enumerate(rows):
            if row.is_done:
                continue
            tail = self._model.tokenizer.decode(row.tokens[-_TOKENS_OF_A_MARKER:])
            if self._form.is_forming_heading(tail):
                self.forming.append(place)

    @contextmanager
    def steered(self, steering: Steering | None) -> Generator[None]:
        def steer(_: int, states: torch.Tensor) -> None:
            if steering and self.forming:
                states[self.forming, -1] = steering.applied_to(states[self.forming, -1])

        layers = [steering.layer] if steering else []
        with hooked(self._model, layers, steer):
            yield


@contextmanager
def hooked(model: LocalModel, layers: Sequence[int], visit: Callable[[int, torch.Tensor], None]) -> Generator[None]:
    """Calls `visit` after each of these layers, for as long as the block lasts.

    `visit` gets each layer's output, as rows by positions by width, and may change it in place.
    """
    with ExitStack() as hooks:
        for layer in layers:

            def hook(_: Any, __: Any, output: Any, layer: int = layer) -> None:
                states = output if isinstance(output, torch.Tensor) else output[0]
                visit(layer, states)

            handle = model.layers[layer].register_forward_hook(hook)
            hooks.callback(handle.remove)
        yield
