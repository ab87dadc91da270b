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
from .problems import SETS, Problem, problems
from .trajectories import States, collect_states, solve

FEWEST_TRAJECTORIES = 3
LAYERS_TRIED = 5

_torch: Any = torch


@dataclass(frozen=True)
class Trial:
    """How well a tool's vector worked at one layer and anchor."""

    tool: Tool
    choice: Choice
    clean_without_tool: float
    """The share of held-out problems that ended unbroken, and without the tool."""
    broken: float


def fit(model: LocalModel, count: int, limit: int, layers: Sequence[int], on_trial: Callable[[Trial], None]) -> Vectors:
    """Fits a steering vector for each tool, and chooses its layer and anchor on held-out problems.

    A tool that the model hardly ever uses beside reasoning gets no vector.
    """
    depth = len(model.layers)
    choices = dict[Tool, Choice]()
    tensors = dict[str, torch.Tensor]()
    if outside := [layer for layer in layers if not 0 <= layer < depth]:
        raise InputError(f"--layers {outside[0]}: this model's layers are 0 to {depth - 1}.")
    if not layers:
        layers = sorted({(depth - 1) * (step + 1) // (LAYERS_TRIED + 1) for step in range(LAYERS_TRIED)})
    for name, (tool, _) in SETS.items():
        collected = collect_states(model, problems(name, "fit", count), limit)
        if len(_with_both_headings(collected, tool, "marker")) < FEWEST_TRAJECTORIES:
            continue
        differences = {anchor: mean_difference(collected, tool, anchor) for anchor in get_args(Anchor)}
        held_out = problems(name, "choose", max(1, count // 3))
        trials: list[Trial] = []
        for anchor, by_layer in differences.items():
            for layer in layers:
                trial = _try_choice(model, tool, Choice(layer=layer, anchor=anchor), by_layer[layer], held_out, limit)
                trials.append(trial)
                on_trial(trial)
        best = max(trials, key=lambda trial: (trial.clean_without_tool, -trial.broken)).choice
        vector = differences[best.anchor][best.layer].clone()
        direction = _probe(states_at(collected, REASONING, best), states_at(collected, tool, best))
        choices[tool] = best
        tensors[tool] = vector
        tensors[f"{tool}.probe"] = direction * length(vector) / length(direction)
    if not choices:
        raise InputError(f"{model.name} does not write in sections with tools. First: mmtau toolcalls steer teach")
    return Vectors(model.name, model.fingerprint, choices, tensors)


def _try_choice(
    model: LocalModel, tool: Tool, choice: Choice, vector: torch.Tensor, posed: Sequence[Problem], limit: int
) -> Trial:
    tried = solve(model, posed, limit, Steering(choice.layer, vector, 1))
    clean = sum(not trajectory.is_broken and not trajectory.uses(tool) for trajectory in tried)
    broken = sum(trajectory.is_broken for trajectory in tried)
    return Trial(tool, choice, clean / len(tried), broken / len(tried))


def _with_both_headings(collected: Sequence[States], tool: Tool, anchor: Anchor) -> list[States]:
    return [states for states in collected if (tool, anchor) in states and (REASONING, anchor) in states]


def mean_difference(collected: Sequence[States], tool: Tool, anchor: Anchor) -> torch.Tensor:
    """The mean state at Reasoning minus that at the tool's heading, as layers by width.

    Each trajectory counts once, however many headings it has.
    """
    differences = list[torch.Tensor]()
    for states in _with_both_headings(collected, tool, anchor):
        at_reasoning = torch.stack(states[REASONING, anchor]).mean(0)
        at_tool = torch.stack(states[tool, anchor]).mean(0)
        differences.append(at_reasoning - at_tool)
    return torch.stack(differences).mean(0)


def states_at(collected: Sequence[States], heading: str, choice: Choice) -> list[torch.Tensor]:
    """Every state that was read at a heading, in the chosen layer and at the chosen anchor."""
    return [state[choice.layer] for states in collected for state in states.get((heading, choice.anchor), ())]


def length(vector: torch.Tensor) -> float:
    """A vector's Euclidean length."""
    return float(vector @ vector) ** 0.5


def _probe(reasoning: list[torch.Tensor], tool: list[torch.Tensor]) -> torch.Tensor:
    """Logistic regression on standardised states, as a direction that points toward reasoning."""
    states = torch.stack([*reasoning, *tool])
    truth = torch.tensor([1.0] * len(reasoning) + [0.0] * len(tool))
    spread = states.std(0).clamp(min=1e-6)
    standard = (states - states.mean(0)) / spread
    weights = _torch.zeros(states.shape[1], requires_grad=True)
    bias = _torch.zeros(1, requires_grad=True)
    optimiser = _torch.optim.LBFGS([weights, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Any:
        optimiser.zero_grad()
        logits = standard @ weights + bias
        misfit = _torch.nn.functional.binary_cross_entropy_with_logits(logits, truth, reduction="sum")
        total = misfit + weights.square().sum() / 2
        total.backward()
        return total

    optimiser.step(loss)
    return weights.detach() / spread
