"""A model working through problems in sections, with each tool's result written in as it goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch

from ...models.local.generating import Continuation, generate
from ...models.local.loading import LocalModel
from ...models.local.prompting import render
from ...models.local.sections import ANSWER, FORMATS, REASONING, RESULT, TOOLS, Format, Section
from ...models.local.steering import Headings, Steering, hooked
from ...models.local.vectors import Anchor
from ...models.roles import fill
from ..chat import prompt
from ..records import holds
from ..tuning.trainer import Example
from .problems import SETS, Problem, problems

BATCH = 48
MARKDOWN = FORMATS["markdown"]
_TAUGHT_FORMATS = ("markdown", "markdown", "renamed", "json")

States = dict[tuple[str, Anchor], list[torch.Tensor]]
"""For each heading and anchor, a state of every layer for each time that the heading was written."""


@dataclass(frozen=True)
class Trajectory:
    """What a model wrote for one problem."""

    problem: Problem
    tokens: list[int]
    sections: list[Section]
    is_broken: bool
    """It ran on, left the format, or gave no answer."""

    def calls(self, tool: str) -> int:
        return sum(heading == tool for heading, _ in self.sections)

    def uses(self, tool: str) -> bool:
        return self.calls(tool) > 0

    @property
    def is_right(self) -> bool:
        return not self.is_broken and holds(self.sections[-1][1], self.problem.answer)


def solve(
    model: LocalModel, posed: Sequence[Problem], limit: int, steering: Steering | None = None, form: Format = MARKDOWN
) -> list[Trajectory]:
    """Has the model work through the problems, greedily, so that two conditions differ only by their steering."""
    done: list[Trajectory] = []
    if form.as_json:
        limit *= 2
    for start in range(0, len(posed), BATCH):
        batch = posed[start : start + BATCH]
        rows = [Continuation(prompt_for(model, problem, form), limit) for problem in batch]
        watcher = _WithTools(model, form, batch)
        with watcher.steered(steering):
            generate(model, rows, watcher)
        for problem, row in zip(batch, rows, strict=True):
            sections = form.read(model.tokenizer.decode(row.tokens))
            headings = [heading for heading, _ in sections]
            is_broken = row.was_cut or "" in headings or headings[-1:] != [ANSWER]
            done.append(Trajectory(problem, row.tokens, sections, is_broken))
    return done


def collect_states(model: LocalModel, posed: Sequence[Problem], limit: int) -> list[States]:
    """Solves the problems unsteered, and reads the states of each trajectory that is not broken."""
    trajectories = solve(model, posed, limit)
    return [states_of(model, trajectory) for trajectory in trajectories if not trajectory.is_broken]


def states_of(model: LocalModel, trajectory: Trajectory) -> States:
    """The model's hidden states at each heading of a trajectory in Markdown."""
    before = prompt_for(model, trajectory.problem, MARKDOWN)
    layers = list[torch.Tensor]()

    def keep(_: int, states: torch.Tensor) -> None:
        layers.append(states[0, len(before) :])

    with torch.no_grad(), hooked(model, range(len(model.layers)), keep):
        model.network.base_model(torch.tensor([before + trajectory.tokens], device=model.network.device))
    every = torch.stack(layers).float().cpu()
    tokens = trajectory.tokens
    found = States()
    markers = [
        at for at in range(len(tokens) - 1) if MARKDOWN.is_forming_heading(model.tokenizer.decode(tokens[: at + 1]))
    ]
    for at, (heading, _) in zip(markers, trajectory.sections, strict=False):
        found.setdefault((heading, "marker"), []).append(every[:, at].clone())
        found.setdefault((heading, "name"), []).append(every[:, at + 1].clone())
    return found


def worked_example(model: LocalModel, rng: Random) -> Example:
    """For teaching the format to a model that cannot follow it from the prompt. A tool's result is not taught."""
    name = rng.choice(list(SETS))
    form = FORMATS[rng.choice(_TAUGHT_FORMATS)]
    problem = rng.choice(problems(name, "teach"))
    tool, _ = SETS[name]
    pieces = [(prompt_for(model, problem, form), False)]
    for heading, text in problem.worked(tool):
        pieces.append((model.encode(form.opening(heading)), True))
        pieces.append((model.encode(form.body(text)), heading != RESULT))
    pieces.append(([model.tokenizer.eos_token_id], True))
    return Example.of(*pieces)


def prompt_for(model: LocalModel, problem: Problem, form: Format) -> list[int]:
    """The tokens that pose a problem, and ask for sections in this format."""
    names = {heading: form.name(heading) for heading in (REASONING, *TOOLS)}
    system = fill(prompt("sections"), marker=form.marker, **names)
    messages = [{"role": "system", "content": system}, {"role": "user", "content": problem.question}]
    return model.encode(render(model.tokenizer, messages))


class _WithTools(Headings):
    """When a heading begins after a tool's section, it is made that tool's result, and is not steered."""

    def __init__(self, model: LocalModel, form: Format, posed: Sequence[Problem]) -> None:
        super().__init__(model, form)
        self._posed = posed

    def after_token(self, rows: Sequence[Continuation]) -> None:
        super().after_token(rows)
        form = self._form
        for place in list(self.forming):
            written: str = self._model.tokenizer.decode(rows[place].tokens)
            sections = form.read(written.removesuffix(form.marker))
            if not sections:
                continue
            heading, text = sections[-1]
            if heading in TOOLS:
                opening = form.opening(RESULT).removeprefix(form.marker)
                result = form.body(self._posed[place].result_of(heading, text))
                rows[place].forced = self._model.encode(opening) + self._model.encode(result)
                self.forming.remove(place)
