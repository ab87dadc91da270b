"""Continuing several prompts at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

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
    """Something that follows a batch token by token as it is written."""

    def after_token(self, rows: Sequence[Continuation], /) -> None:
        """Called before the model reads the token that each row has just gained. It may end a row, or force tokens."""
        ...


def generate(
    model: LocalModel, rows: Sequence[Continuation], watcher: Watcher | None = None, temperature: float = 0
) -> None:
    """Continues all the rows as one batch, adding to each row's tokens until it ends or reaches its limit."""
    ends = _end_tokens(model)
    pad = model.tokenizer.eos_token_id
    width = max(len(row.prompt) for row in rows)
    device = model.network.device

    def force(_: Any, scores: torch.Tensor) -> torch.Tensor:
        for place, row in enumerate(rows):
            if row.forced:
                scores[place] = -torch.inf
                scores[place, row.forced.pop(0)] = 0
        return scores

    def record_tokens(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        """Returns which rows are done."""
        for row, token in zip(rows, map(int, ids[:, -1]), strict=True):
            if row.is_done:
                continue
            if token not in ends:
                row.tokens.append(token)
            row.was_cut = len(row.tokens) >= row.limit
            row.is_done = token in ends or row.was_cut
        if watcher:
            watcher.after_token(rows)
        return torch.tensor([row.is_done for row in rows], device=device)

    padded = list[list[int]]()
    mask = list[list[int]]()
    for row in rows:
        missing = width - len(row.prompt)
        padded.append([pad] * missing + row.prompt)
        mask.append([0] * missing + [1] * len(row.prompt))
    sampling: dict[str, Any] = {"do_sample": False}
    if temperature:
        sampling = {"do_sample": True, "temperature": temperature}
    model.network.generate(
        torch.tensor(padded, device=device),
        attention_mask=torch.tensor(mask, device=device),
        max_new_tokens=max(row.limit for row in rows),
        logits_processor=_transformers.LogitsProcessorList([force]),
        stopping_criteria=_transformers.StoppingCriteriaList([record_tokens]),
        pad_token_id=pad,
        **sampling,
    )


def _end_tokens(model: LocalModel) -> set[int]:
    configured: Any = model.network.generation_config.eos_token_id
    if isinstance(configured, list):
        return {model.tokenizer.eos_token_id, *cast(list[int], configured)}
    return {model.tokenizer.eos_token_id, configured}
