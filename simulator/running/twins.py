"""Text twins for an agent that only takes calls, borrowed from a run of its text interface."""

from collections.abc import Iterator

from ...inputs.errors import InputError
from ..experiment.plan import Plan
from ..records.dialogue import Dialogue
from ..records.folder import Run


def borrowed_twins(plan: Plan, run: Run) -> Iterator[Dialogue]:
    """Those that the run lacks. Raises InputError unless the other run has them all, from the same customers."""
    if not plan.experiment.twin:
        return
    source = Run.open(plan.experiment.twin)
    callees = [a.label for a in plan.experiment.agent if a.way_in == "ws"]
    if changed := source.manifest.differs_beside_agents(run.manifest):
        raise InputError(
            f"--twin {source.folder}: more than the agent differs from this run: {', '.join(changed[:3])}."
        )
    agents = list(source.manifest.players["agent"])
    for scenario in plan.scenarios():
        if scenario.channel == "text" and scenario.agent in callees and not run.has(scenario.id):
            original = scenario.model_copy(update={"agent": agents[0] if len(agents) == 1 else scenario.agent})
            if not source.has(original.id) or not (dialogue := source.dialogue(original.id)).scored:
                raise InputError(
                    f"--twin {source.folder}: has no scored text dialogue of {original.agent} on task {scenario.task}, "
                    f"persona {scenario.persona}, trial {scenario.trial}. Run it with the same tasks and conditions."
                )
            yield dialogue.model_copy(update={"scenario": scenario})
