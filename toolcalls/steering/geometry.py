"""How the vectors lie among the states of held-out trajectories, and among one another."""

from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from jinja2 import Template

from ...inputs.files import read_text
from ...models.local.loading import LocalModel
from ...models.local.sections import REASONING, Tool
from ...models.local.vectors import Choice, Vectors
from ...simulator.records.events import Stored
from .fitting import length, states_at
from .problems import SETS, problems
from .trajectories import States, collect_states

TOP_SHARE = 0.05
BINS = 40


class Alignment(Stored):
    """How one tool's vector lies among the states that it is meant to tell apart."""

    choice: Choice
    cosines: dict[str, list[float]]
    """With the vector, of the states at Reasoning and at the tool's heading."""
    auroc: dict[str, float | None]
    """How well the vector, and the probe, tell those two apart."""


class Geometry(Stored):
    """How each vector lies among the model's states, and how much the vectors overlap."""

    tools: dict[Tool, Alignment]
    overlap: dict[str, float]
    """The Jaccard overlap of the vectors' largest twentieth of dimensions."""

    def as_svg(self) -> str:
        def bars(cosines: list[float]) -> list[float]:
            counts, _ = np.histogram(cosines, BINS, (-1, 1))
            return (counts / max(1, len(cosines))).tolist()

        template = Template(read_text(Path(__file__).with_name("geometry.svg")), autoescape=True)
        return template.render(geometry=self, bars=bars)


def geometry(model: LocalModel, vectors: Vectors, count: int, limit: int) -> Geometry:
    """Measures the vectors against the states of unsteered trajectories on the test problems."""
    tools: dict[Tool, Alignment] = {}
    for name, (tool, _) in SETS.items():
        if tool in vectors.choices:
            collected = collect_states(model, problems(name, "test", count), limit)
            tools[tool] = _alignment(collected, vectors, tool)
    tops = {tool: _top_dimensions(vectors.tensors[tool]) for tool in tools}
    overlap = dict[str, float]()
    for size in (2, 3):
        for group in combinations(tops, size):
            overlap[" and ".join(group)] = _jaccard([tops[tool] for tool in group])
    return Geometry(tools=tools, overlap=overlap)


def _alignment(collected: list[States], vectors: Vectors, tool: Tool) -> Alignment:
    choice = vectors.choices[tool]
    vector = vectors.tensors[tool]
    at_reasoning = states_at(collected, REASONING, choice)
    at_tool = states_at(collected, tool, choice)
    unit = vector / length(vector)

    def cosines(states: list[torch.Tensor]) -> list[float]:
        return [float(state @ unit) / length(state) for state in states]

    def auroc_along(direction: torch.Tensor) -> float | None:
        higher = [float(state @ direction) for state in at_reasoning]
        lower = [float(state @ direction) for state in at_tool]
        return auroc(higher, lower)

    return Alignment(
        choice=choice,
        cosines={REASONING: cosines(at_reasoning), tool: cosines(at_tool)},
        auroc={"mean difference": auroc_along(vector), "probe": auroc_along(vectors.tensors[f"{tool}.probe"])},
    )


def auroc(higher: list[float], lower: list[float]) -> float | None:
    """The chance that a value from `higher` is above one from `lower`, with a tie counting half."""
    if not higher or not lower:
        return None
    signs = np.sign(np.subtract.outer(higher, lower))
    return float((signs.mean() + 1) / 2)


def _top_dimensions(vector: torch.Tensor) -> set[int]:
    count = max(1, round(TOP_SHARE * len(vector)))
    return {int(index) for index in vector.abs().topk(count).indices}


def _jaccard(sets: list[set[int]]) -> float:
    return len(sets[0].intersection(*sets)) / len(sets[0].union(*sets))
