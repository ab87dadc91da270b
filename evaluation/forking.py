"""Playing on from an event of a stored dialogue, and judging the forks."""

import shutil
from pathlib import Path
from typing import Any

from ..inputs.errors import InputError
from ..metrics.judging.runner import open_judges
from ..metrics.scoring.own_metrics import load_metrics
from ..models.roles import Role
from ..simulator.dialogue.forking import Unfaithful
from ..simulator.experiment.settings import parts_of
from ..simulator.records.folder import Run
from ..simulator.records.forks import Heard
from ..simulator.running.forks import experiment_of, open_forker
from ..simulator.running.openings import opening_of
from .playing import play_and_judge
from .progress import OnProgress


async def fork(
    run: Run,
    dialogue_id: str,
    at: int,
    *,
    out: str | Path,
    agent: Any = None,
    prompt: str | None = None,
    heard: str | None = None,
    trials: int = 1,
    max_cost: float | None = None,
    on_progress: OnProgress | None = None,
) -> Run:
    """Does what `mmtau fork` does: it keeps the events up to `at`, changes at most one thing, and plays on.

    Raises InputError, and leaves nothing behind, if the fork would not begin as its parent did.
    """
    out = Path(out)
    if heard is not None and (agent or prompt):
        raise InputError("A fork changes one thing, so that its effect can be told. Keep the agent or what is heard.")
    parent = run.find(dialogue_id)
    opening = opening_of(run, parent, at, None if heard is None else Heard(text=heard))
    settings = {"trials": trials, "max_cost": max_cost, "out": out}
    experiment = experiment_of(run, [parent], **settings, **({"agent": agent} if agent else {}))
    role, *others = experiment.agent
    if others:
        raise InputError("A fork has one agent. Give one, and fork again for the other.")
    if prompt:
        role = _with_prompt(role, prompt)
        experiment = experiment.model_copy(update={"agent": (role,)})
    scenario = parent.scenario.model_copy(update={"agent": role.label})
    judging = parts_of(experiment).judges
    was_there = out.exists()
    try:
        async with (
            open_judges(judging.roles, load_metrics(judging.metrics), resumed=out) as judges,
            open_forker(run, experiment) as forker,
        ):
            with forker.batch(scenario, opening, range(trials), out) as batch:
                await play_and_judge(batch, forker.settings, judges.runners(batch.run), on_progress)
    except Unfaithful:
        if not was_there:
            shutil.rmtree(out, ignore_errors=True)
        raise
    return batch.run


def _with_prompt(role: Role, prompt: str) -> Role:
    if not role.is_model:
        raise InputError(f"Only a model has a prompt, and {role.label} is none. Give --agent instead.")
    return role.model_copy(update={"prompt": prompt})
