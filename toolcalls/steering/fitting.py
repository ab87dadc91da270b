"""A vector for each tool, and the layer and anchor at which it works best on held-out problems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import torch

from ...inputs.errors import InputError
from ...models.local.loading import LocalModel
from ...models.local.sections import REASONING, Tool
from ...models.local.steering import Steering
from ...models.local.vectors import Anchor, Choice, Vectors
from .problems import SETS, problems
from .trajectories import States, solve, states_of

FEWEST_TRAJECTORIES = 3
LAYERS_TRIED = 5

_torch: Any = torch


@dataclass(frozen=True)
class Trial:
    tool: Tool
    choice: Choice
    clean_without_tool: float
    """The share of held-out problems that ended unbroken, and without the tool."""
    broken: float


def fit(model: LocalModel, count: int, limit: int, layers: Sequence[int], on_trial: Callable[[Trial], None]) -> Vectors:
    """A tool that the model hardly ever uses beside reasoning gets no vector."""
    depth = len(model.layers)
    choices = dict[Tool, Choice]()
    tensors = dict[str, torch.Tensor]()
    if outside := [layer for layer in layers if not 0 <= layer < depth]:
        raise InputError(f"--layers {outside[0]}: this model's layers are 0 to {depth - 1}.")
    layers = layers or sorted({(depth - 1) * (step + 1) // (LAYERS_TRIED + 1) for step in range(LAYERS_TRIED)})
    for name, (tool, _) in SETS.items():
        collected = [states_of(model, t) for t in solve(model, problems(name, "fit", count), limit) if not t.is_broken]
        if (
            sum((tool, "marker") in states and (REASONING, "marker") in states for states in collected)
            < FEWEST_TRAJECTORIES
        ):
            continue
        differences = {anchor: mean_difference(collected, tool, anchor) for anchor in get_args(Anchor)}
        trials: list[Trial] = []
        for choice in (Choice(layer=layer, anchor=anchor) for anchor in differences for layer in layers):
            steering = Steering(choice.layer, differences[choice.anchor][choice.layer], 1)
            tried = solve(model, problems(name, "choose", max(1, count // 3)), limit, steering)
            clean = sum(not t.is_broken and not t.calls(tool) for t in tried)
            broken = sum(t.is_broken for t in tried)
            trials.append(Trial(tool, choice, clean / len(tried), broken / len(tried)))
            on_trial(trials[-1])
        best = choices[tool] = max(trials, key=lambda trial: (trial.clean_without_tool, -trial.broken)).choice
        vector = tensors[tool] = differences[best.anchor][best.layer].clone()
        direction = _probe(*(states_at(collected, heading, best) for heading in (REASONING, tool)))
        tensors[f"{tool}.probe"] = direction * length(vector) / length(direction)
    if not choices:
        raise InputError(f"{model.name} does not write in sections with tools. First: mmtau toolcalls steer teach")
    return Vectors(model.name, model.fingerprint, choices, tensors)


def mean_difference(collected: Sequence[States], tool: Tool, anchor: Anchor) -> torch.Tensor:
    """Layers by width. Each trajectory counts once, however many headings it has."""
    both = (states for states in collected if (tool, anchor) in states and (REASONING, anchor) in states)
    return torch.stack(
        [torch.stack(s[REASONING, anchor]).mean(0) - torch.stack(s[tool, anchor]).mean(0) for s in both]
    ).mean(0)


def states_at(collected: Sequence[States], heading: str, choice: Choice) -> list[torch.Tensor]:
    return [state[choice.layer] for states in collected for state in states.get((heading, choice.anchor), ())]


def length(vector: torch.Tensor) -> float:
    return float(vector @ vector) ** 0.5


def _probe(reasoning: list[torch.Tensor], tool: list[torch.Tensor]) -> torch.Tensor:
    """Logistic regression on standardised states, as a direction that points toward reasoning."""
    states = torch.stack([*reasoning, *tool])
    truth = torch.tensor([1.0] * len(reasoning) + [0.0] * len(tool))
    spread = states.std(0).clamp(min=1e-6)
    standard = (states - states.mean(0)) / spread
    weights, bias = (_torch.zeros(size, requires_grad=True) for size in (states.shape[1], 1))
    optimiser = _torch.optim.LBFGS([weights, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Any:
        optimiser.zero_grad()
        misfit = _torch.nn.functional.binary_cross_entropy_with_logits(
            standard @ weights + bias, truth, reduction="sum"
        )
        (total := misfit + weights.square().sum() / 2).backward()
        return total

    optimiser.step(loss)
    return weights.detach() / spread
