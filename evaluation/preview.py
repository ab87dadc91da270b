"""What an experiment would play and cost, found without sending a request."""

from dataclasses import dataclass

from pydantic import BaseModel

from ..domains.domain import Domain
from ..metrics.judging.judges import make_judge
from ..metrics.scoring.statistics.paired import detectable_in_plan
from ..models.errors import MissingKey
from ..models.prices import Price
from ..models.shutdowns import shutdowns_among
from ..models.usage import Usage
from ..simulator.experiment.costs import chat_models, speech_models, unused_prices
from ..simulator.experiment.estimate import estimate
from ..simulator.experiment.manifest import manifest_of
from ..simulator.experiment.parts import Settings
from ..simulator.experiment.plan import Plan
from ..simulator.players.lineup import Players
from ..simulator.records.folder import Run
from ..simulator.running.resuming import check_folder


@dataclass(frozen=True)
class Axes:
    """The values that the plan takes on each axis."""

    tasks: dict[str, int]
    agents: list[str]
    personas: list[str]
    injections: list[str]
    channels: list[str]
    trials: int


class Preview(BaseModel):
    """What `mmtau run --dry-run` prints."""

    planned: int
    reused: int
    plan: Axes
    estimate: dict[str, Usage]
    cost: float | None
    prices: dict[str, Price | None]
    detectable_difference: float | None
    notes: list[str]


def preview(settings: Settings) -> Preview:
    """Checks all that a run would check without a request, except that a plan can be sized before there is a key."""
    domains = settings.domains.load()
    plan = Plan(settings.plan, domains, settings.lineup)
    notes: list[str] = []
    try:
        reused = _count_reused(settings, plan, domains)
    except MissingKey as missing:
        reused = 0
        notes.append(str(missing))
    models = chat_models(settings)
    notes += map(str, shutdowns_among([*(role.reference for role in models), *speech_models(settings)]))
    notes += unused_prices(settings)
    unguessed = [role.label for role in models if not role.is_model]
    notes += [f"The cost of {label} is not estimated, as it depends on how long people talk." for label in unguessed]
    axes = Axes(
        tasks={name: len(selection.tasks) for name, selection in plan.selections.items()},
        agents=[agent.label for agent in settings.lineup.agents],
        personas=list(plan.personas),
        injections=list(settings.plan.injections),
        channels=[line or channel for channel, line in plan.conditions.channels],
        trials=settings.plan.trials,
    )
    tasks = sum(axes.tasks.values())
    guesses = estimate(settings, plan)
    return Preview(
        planned=plan.size,
        reused=reused,
        plan=axes,
        estimate=guesses,
        cost=None if unguessed else sum(guesses.values(), Usage()).cost,
        prices={role.label: role.known_price() for role in models},
        detectable_difference=detectable_in_plan(tasks, plan.size // tasks // len(axes.agents)),
        notes=notes,
    )


def _count_reused(settings: Settings, plan: Plan, domains: list[Domain]) -> int:
    prompts = Players(settings.lineup, domains).prompts
    for judge in settings.judges.roles:
        make_judge(judge)
    if not settings.batch.out:
        return 0
    run = Run(settings.batch.out, manifest_of(settings, plan, prompts))
    check_folder(run)
    return sum(dialogue.scored for dialogue in run.dialogues())
