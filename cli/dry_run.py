"""mmtau run --dry-run"""

from typing import Any

from ..domains.domain import Domain
from ..metrics.judging.judges import make_judge
from ..metrics.scoring.statistics.paired import detectable_in_plan
from ..models.errors import MissingKey
from ..models.shutdowns import shutdowns_among
from ..models.usage import Usage
from ..simulator.experiment.costs import chat_models, speech_models, unused_prices
from ..simulator.experiment.estimate import estimate
from ..simulator.experiment.manifest import manifest_of
from ..simulator.experiment.plan import Plan
from ..simulator.experiment.settings import Experiment, parts_of
from ..simulator.players.lineup import Players
from ..simulator.records.folder import Run
from ..simulator.running.resuming import check_folder
from .printing.report import print_notes
from .printing.terminal import print_json, print_table, say, styled


def dry_run(experiment: Experiment, as_json: bool) -> None:
    settings = parts_of(experiment)
    domains = settings.domains.load()
    plan = Plan(settings.plan, domains, settings.lineup)
    reused, notes = _check(experiment, plan, domains)
    models = chat_models(settings)
    notes += map(str, shutdowns_among([*(role.reference for role in models), *speech_models(settings)]))
    notes += unused_prices(settings)
    prices = {role.label: role.known_price() for role in models}
    axes: dict[str, Any] = {
        "tasks": {name: len(selection.tasks) for name, selection in plan.selections.items()},
        "agents": [role.label for role in experiment.agent],
        "personas": list(plan.personas),
        "injections": list(experiment.injection),
        "channels": [line or channel for channel, line in plan.conditions.channels],
        "trials": experiment.trials,
    }
    planned = sum(1 for _ in plan.scenarios())
    tasks = sum(axes["tasks"].values())
    guesses = estimate(settings, plan)
    detectable = detectable_in_plan(tasks, planned // tasks // len(experiment.agent))
    total = sum(guesses.values(), Usage())
    if as_json:
        found = {"planned": planned, "reused": reused, "plan": axes, "estimate": guesses, "cost": total.cost}
        return print_json(found | {"prices": prices, "detectable_difference": detectable, "notes": notes})
    say(styled(f"{planned} dialogues: {planned - reused} new, {reused} reused. Nothing was run.", "bold"), "\n")
    axes |= {"tasks": [f"{count} in {name}" for name, count in axes["tasks"].items()], "trials": [str(axes["trials"])]}
    print_table(["", ""], [[name, ", ".join(values)] for name, values in axes.items()], wrapping=[-1])
    if guesses:
        say("\nA rough guess for the whole plan, without reasoning tokens or prompt caches:\n")
        rows = [
            [name, f"{u.calls:,}", f"{u.input_tokens:,}", f"{u.output_tokens:,}", u.cost_in_words]
            for name, u in (guesses | {"all": total}).items()
        ]
        print_table(["model", "calls", "tokens in", "tokens out", "cost"], rows)
        say()
        for name, price in prices.items():
            say(f"{name}: {price or f'no price is known. Give one with --price {name}=IN/OUT'}")
    size = f"of about {detectable:.2f} or more" if detectable and detectable < 1 else "hardly at all: add tasks"
    say(f"\nBetween two agents, it could detect a difference in pass^1 {size}.")
    return print_notes(notes)


def _check(experiment: Experiment, plan: Plan, domains: list[Domain]) -> tuple[int, list[str]]:
    """All that a run would check without a request, except that a plan can be sized before there is a key."""
    settings = parts_of(experiment)
    try:
        prompts = Players(settings.lineup, domains).prompts
        for judge in experiment.judge:
            make_judge(judge)
    except MissingKey as missing:
        return 0, [str(missing)]
    if not experiment.out:
        return 0, []
    check_folder(run := Run(experiment.out, manifest_of(settings, plan, prompts)))
    return sum(dialogue.scored for dialogue in run.dialogues()), []
