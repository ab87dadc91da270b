"""Text twins for an agent that only takes calls, borrowed from a run of its text interface."""

from collections.abc import Iterator
from pathlib import Path

from ...inputs.errors import InputError
from ..players.lineup import Lineup
from ..records.changes import changes_between, is_correction
from ..records.dialogue import Dialogue, Scenario
from ..records.folder import Run


def borrowed_twins(folder: Path | None, lineup: Lineup, run: Run) -> Iterator[Dialogue]:
    """The twins that the run lacks. Raises InputError unless the other run has them all, from the same customers."""
    if not folder:
        return
    source = Run.open(folder)
    _check_same_customers(source, run)
    without_text = [agent.label for agent in lineup.agents if not agent.abilities.takes_text]
    for scenario in run.manifest.scenarios():
        if scenario.channel == "text" and scenario.agent in without_text and not run.has(scenario.id):
            yield _twin_in(source, scenario).model_copy(update={"scenario": scenario})


def _check_same_customers(source: Run, run: Run) -> None:
    changed = [
        change.what
        for change in changes_between(source.manifest, run.manifest)
        if not change.is_of_agent and not is_correction(change, source.manifest, run.manifest)
    ]
    if changed:
        raise InputError(
            f"--twin {source.folder}: more than the agent differs from this run: {', '.join(changed[:3])}."
        )


def _twin_in(source: Run, scenario: Scenario) -> Dialogue:
    agents = list(source.manifest.players["agent"])
    if len(agents) == 1:
        scenario = scenario.model_copy(update={"agent": agents[0]})
    if source.has(scenario.id) and (dialogue := source.dialogue(scenario.id)).scored:
        return dialogue
    raise InputError(
        f"--twin {source.folder}: has no scored text dialogue of {scenario.agent} on task {scenario.task}, "
        f"persona {scenario.persona}, trial {scenario.trial}. Run it with the same tasks and conditions."
    )
