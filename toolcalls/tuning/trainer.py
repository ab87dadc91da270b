"""The training loop, with checkpoints. Stopped and resumed, it takes the same steps as if it had run through."""

import json
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import peft
import safetensors.torch  # pyright: ignore[reportUnusedImport]
import torch

from ...inputs.errors import InputError
from ...models.local.loading import ADAPTER, LocalModel
from ...simulator.records.folder import check_unused, sole_writer, write_whole

CHECKPOINT = "checkpoint.safetensors"
CHECKPOINT_EVERY = 10
WARM_UP = 0.05
IGNORED = -100

_peft: Any = peft  # their types are too loose to check against
_safetensors: Any = safetensors
_torch: Any = torch


@dataclass(frozen=True)
class Example:
    """The tokens of one training example."""

    tokens: list[int]
    is_taught: list[bool]
    """Which tokens the model itself writes. The loss is on those alone."""

    @classmethod
    def of(cls, *pieces: tuple[list[int], bool]) -> "Example":
        """Joins runs of tokens, each with whether it is taught."""
        tokens = list[int]()
        is_taught = list[bool]()
        for piece, piece_is_taught in pieces:
            tokens += piece
            is_taught += [piece_is_taught] * len(piece)
        return cls(tokens, is_taught)


@dataclass(frozen=True)
class Recipe:
    """The settings of a training run, which must be the same for it to resume."""

    data: str
    """A digest of all that the examples are drawn from."""
    steps: int
    batch: int
    rank: int
    learning_rate: float
    seed: int


def writing_to(folder: Path) -> AbstractContextManager[None]:
    """Claims a folder for training. It must be new, empty, or hold a checkpoint to resume from."""
    if not any((folder / name).is_file() for name in (CHECKPOINT, "adapter_model.safetensors")):
        check_unused(folder)
    elif not (folder / CHECKPOINT).is_file():
        raise InputError(f"{folder}: holds an adapter with no checkpoint. Give --out a new or empty folder.")
    return sole_writer(folder)


def train(
    model: LocalModel, draw: Callable[[Random], Example], recipe: Recipe, folder: Path
) -> Iterator[tuple[int, float]]:
    """Tunes a LoRA adapter into the folder, and yields each step's number and loss.

    The folder holds a usable adapter from the first checkpoint on.
    """
    _torch.manual_seed(recipe.seed)
    lora = _peft.LoraConfig(
        r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    network = _peft.get_peft_model(model.network, lora)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimiser = _torch.optim.AdamW(weights.values(), recipe.learning_rate, weight_decay=0)
    settings = asdict(recipe) | {"model": model.fingerprint}
    steps_done = _restore(folder, settings, weights, optimiser)
    for step in range(steps_done + 1, recipe.steps + 1):
        warm = min(1, step / math.ceil(WARM_UP * recipe.steps))
        left = 1 - (step - 1) / recipe.steps
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * warm * left
        rng = Random(f"{recipe.seed}/{step}")
        loss = _loss(network, [draw(rng) for _ in range(recipe.batch)])
        loss.backward()
        _torch.nn.utils.clip_grad_norm_(weights.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
        if step % CHECKPOINT_EVERY == 0 or step == recipe.steps:
            _save_adapter(folder, network, model.name)
            _save_checkpoint(folder, settings, weights, optimiser, step)
        yield step, loss.item()


def _loss(network: Any, examples: Sequence[Example]) -> Any:
    """Logits are worked out only where some example is taught, which in a long prompt saves a fifth of the work."""
    width = max(len(example.tokens) for example in examples)
    device = network.device
    tokens = _torch.tensor([_padded(example.tokens, 0, width) for example in examples], device=device)
    taught = _torch.tensor([_padded(example.is_taught, False, width) for example in examples], device=device)
    places = taught[:, 1:].any(dim=0).nonzero()[:, 0]
    # Padding comes last, so it needs no mask.
    logits = network(input_ids=tokens, logits_to_keep=places, use_cache=False).logits
    if logits.shape[1] == width:  # the model ignored `logits_to_keep`
        logits = logits[:, places]
    targets = tokens.masked_fill(~taught, IGNORED)[:, places + 1]
    return _torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), ignore_index=IGNORED)


def _padded(values: list[Any], filler: Any, width: int) -> list[Any]:
    return values + [filler] * (width - len(values))


def _save_checkpoint(
    folder: Path, settings: dict[str, Any], weights: dict[str, Any], optimiser: Any, step: int
) -> None:
    tensors = dict[str, Any]()
    for name, weight in weights.items():
        for part, value in optimiser.state[weight].items():
            tensors[f"{name}/{part}"] = value
        tensors[f"{name}/weight"] = weight.data
    metadata = {"step": str(step), "settings": json.dumps(settings)}
    write_whole(folder / CHECKPOINT, _safetensors.torch.save(tensors, metadata))


def _restore(folder: Path, settings: dict[str, Any], weights: dict[str, Any], optimiser: Any) -> int:
    """Loads the checkpoint, if there is one. Returns the number of steps that are done."""
    if not (folder / CHECKPOINT).is_file():
        return 0
    with _safetensors.safe_open(folder / CHECKPOINT, "pt") as file:
        before = json.loads(file.metadata()["settings"])
        if changed := [key for key in settings if before.get(key) != settings[key]]:
            raise InputError(
                f"{folder} cannot be resumed: its {changed[0]} has changed. Undo that, or choose a new --out."
            )
        for name, weight in weights.items():
            weight.data.copy_(file.get_tensor(f"{name}/weight"))
            moments = {part: file.get_tensor(f"{name}/{part}").to(weight.device) for part in ("exp_avg", "exp_avg_sq")}
            optimiser.state[weight] = moments | {"step": file.get_tensor(f"{name}/step")}
        return int(file.metadata()["step"])


def _save_adapter(folder: Path, network: Any, base: str) -> None:
    network.peft_config["default"].base_model_name_or_path = base
    draft = folder / ".draft"
    network.save_pretrained(draft, save_embedding_layers=False)
    for name in ("adapter_model.safetensors", ADAPTER):
        (draft / name).replace(folder / name)
    shutil.rmtree(draft)
