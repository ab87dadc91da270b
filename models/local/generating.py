"""Continuing several prompts at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import torch
import transformers

from .loading import LocalModel

_transformers: Any = transformers


@dataclass
class Continuation:
    """One prompt, and what has been written after it."""

    prompt: list[int]
    limit: int
    tokens: list[int] = field(default_factory=list[int])
    forced: list[int] = field(default_factory=list[int])
    """Tokens that come next whatever the model thinks, such as a tool's result."""
    is_done: bool = False
    was_cut: bool = False


class Watcher(Protocol):
    def after_token(self, rows: Sequence[Continuation], /) -> None:
        """Called before the model reads the token that each row has just gained. It may end a row, or force tokens."""
        ...


def generate(
    model: LocalModel, rows: Sequence[Continuation], watcher: Watcher | None = None, temperature: float = 0
) -> None:
    configured: Any = model.network.generation_config.eos_token_id
    ends: set[int] = {model.tokenizer.eos_token_id, *(configured if isinstance(configured, list) else [configured])}  # pyright: ignore
    pad = model.tokenizer.eos_token_id
    width = max(len(row.prompt) for row in rows)
    device = model.network.device

    def force(_: Any, scores: torch.Tensor) -> torch.Tensor:
        for place, row in enumerate(rows):
            if row.forced:
                scores[place] = -torch.inf
                scores[place, row.forced.pop(0)] = 0
        return scores

    def note(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        for row, token in zip(rows, map(int, ids[:, -1]), strict=True):
            if not row.is_done:
                row.tokens += [] if token in ends else [token]
                row.was_cut = len(row.tokens) >= row.limit
                row.is_done = token in ends or row.was_cut
        if watcher:
            watcher.after_token(rows)
        return torch.tensor([row.is_done for row in rows], device=device)

    sampling = {"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}
    model.network.generate(
        torch.tensor([[pad] * (width - len(row.prompt)) + row.prompt for row in rows], device=device),
        attention_mask=torch.tensor(
            [[0] * (width - len(row.prompt)) + [1] * len(row.prompt) for row in rows], device=device
        ),
        max_new_tokens=max(row.limit for row in rows),
        logits_processor=_transformers.LogitsProcessorList([force]),
        stopping_criteria=_transformers.StoppingCriteriaList([note]),
        pad_token_id=pad,
        **sampling,
    )
