"""What each way of steering does on problems that neither the vectors nor their layers were chosen on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from ...metrics.scoring.count import Count
from ...metrics.scoring.figure import Figure
from ...metrics.scoring.figures import shares
from ...metrics.scoring.statistics.paired import BETWEEN_SHARES, Difference, paired_difference
from ...models.local.loading import LocalModel
from ...models.local.sections import FORMATS, Tool
from ...models.local.steering import Steering
from ...models.local.vectors import Vectors
from ...simulator.records.events import Stored
from .fitting import length
from .problems import SETS, problems
from .trajectories import Trajectory, solve

TRANSFERRED = ("none", "suppress", "random")


class Effect(Stored):
    """What one way of steering did on one set of problems, in one format."""

    problems: str
    tool: Tool
    format: str
    steering: str
    tool_rate: Figure | None
    """The share of unbroken outputs that have the tool's heading."""
    calls: Difference | None
    """Its headings for each unbroken output."""
    accuracy: Figure
    broken: Figure
    against_random: Difference | None
    """The tool rate less the random vector's, over the problems on which neither broke."""


def effects(model: LocalModel, vectors: Vectors, count: int, limit: int, alpha: float) -> Iterator[Effect]:
    """Measures each way of steering on the test problems of each tool that has a vector.

    The vectors come from Markdown headings. The first set is also tried in the other formats.
    """
    fitted: list[tuple[str, Tool]] = [(name, tool) for name, (tool, _) in SETS.items() if tool in vectors.choices]
    plan: list[tuple[str, Tool, str]] = [(name, tool, "markdown") for name, tool in fitted]
    first_name, first_tool = fitted[0]
    for form in FORMATS:
        if form != "markdown":
            plan.append((first_name, first_tool, form))
    for name, tool, form in plan:
        conditions = _conditions(vectors, tool, alpha)
        if form != "markdown":
            conditions = {condition: conditions[condition] for condition in TRANSFERRED}
        posed = problems(name, "test", count)
        solved = {
            condition: solve(model, posed, limit, steering, FORMATS[form]) for condition, steering in conditions.items()
        }
        for condition, trajectories in solved.items():
            rates = shares(_counts(trajectory, tool) for trajectory in trajectories)
            calls = [trajectory.calls(tool) for trajectory in trajectories if not trajectory.is_broken]
            against_random = None
            if condition != "random":
                against_random = _difference(trajectories, solved["random"], tool)
            yield Effect(
                problems=name,
                tool=tool,
                format=form,
                steering=condition,
                tool_rate=rates.get("tool"),
                calls=paired_difference(calls, (0, limit)),
                accuracy=rates["right"],
                broken=rates["broken"],
                against_random=against_random,
            )


def _conditions(vectors: Vectors, tool: Tool, alpha: float) -> dict[str, Steering | None]:
    suppress = Steering(vectors.choices[tool].layer, vectors.tensors[tool], alpha)
    noise = torch.randn(suppress.vector.shape, generator=torch.Generator().manual_seed(0))
    return {
        "none": None,
        "suppress": suppress,
        "amplify": replace(suppress, alpha=None),
        "random": replace(suppress, vector=noise * length(suppress.vector) / length(noise)),
        "probe": replace(suppress, vector=vectors.tensors[f"{tool}.probe"]),
    }


def _counts(trajectory: Trajectory, tool: Tool) -> list[tuple[str, Count]]:
    return [
        ("broken", Count(trajectory.is_broken, 1)),
        ("right", Count(trajectory.is_right, 1)),
        ("tool", Count(trajectory.uses(tool), not trajectory.is_broken)),
    ]


def _difference(first: Sequence[Trajectory], second: Sequence[Trajectory], tool: Tool) -> Difference | None:
    changes = list[int]()
    for one, other in zip(first, second, strict=True):
        if not one.is_broken and not other.is_broken:
            changes.append(int(one.uses(tool)) - int(other.uses(tool)))
    return paired_difference(changes, BETWEEN_SHARES)
