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
from .trajectories import solve, states_of

TOP_SHARE = 0.05
BINS = 40


class Alignment(Stored):
    choice: Choice
    cosines: dict[str, list[float]]
    """With the vector, of the states at Reasoning and at the tool's heading."""
    auroc: dict[str, float | None]
    """How well the vector, and the probe, tell those two apart."""


class Geometry(Stored):
    tools: dict[Tool, Alignment]
    overlap: dict[str, float]
    """The Jaccard overlap of the vectors' largest twentieth of dimensions."""

    def as_svg(self) -> str:
        def bars(cosines: list[float]) -> list[float]:
            return (np.histogram(cosines, BINS, (-1, 1))[0] / max(1, len(cosines))).tolist()

        return Template(read_text(Path(__file__).with_name("geometry.svg")), autoescape=True).render(
            geometry=self, bars=bars
        )


def geometry(model: LocalModel, vectors: Vectors, count: int, limit: int) -> Geometry:
    tools: dict[Tool, Alignment] = {}
    for name, (tool, _) in SETS.items():
        if choice := vectors.choices.get(tool):
            collected = [
                states_of(model, t) for t in solve(model, problems(name, "test", count), limit) if not t.is_broken
            ]
            states = {heading: states_at(collected, heading, choice) for heading in (REASONING, tool)}
            directions = {"mean difference": vectors.tensors[tool], "probe": vectors.tensors[f"{tool}.probe"]}
            unit = vectors.tensors[tool] / length(vectors.tensors[tool])
            tools[tool] = Alignment(
                choice=choice,
                cosines={heading: [float(s @ unit) / length(s) for s in some] for heading, some in states.items()},
                auroc={
                    key: auroc(*([float(s @ d) for s in some] for some in states.values()))
                    for key, d in directions.items()
                },
            )
    tops = {tool: _top_dimensions(vectors.tensors[tool]) for tool in tools}
    groups = (group for size in (2, 3) for group in combinations(tops, size))
    return Geometry(
        tools=tools, overlap={" and ".join(group): _jaccard([tops[tool] for tool in group]) for group in groups}
    )


def auroc(higher: list[float], lower: list[float]) -> float | None:
    return float((np.sign(np.subtract.outer(higher, lower)).mean() + 1) / 2) if higher and lower else None


def _top_dimensions(vector: torch.Tensor) -> set[int]:
    return set(map(int, vector.abs().topk(max(1, round(TOP_SHARE * len(vector)))).indices))


def _jaccard(sets: list[set[int]]) -> float:
    return len(sets[0].intersection(*sets)) / len(sets[0].union(*sets))
