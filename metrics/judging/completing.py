"""Giving faithfulness to a verdict whose judge was never asked about it."""

from ...simulator.records.dialogue import Dialogue
from ...simulator.records.folder import Run
from .case import Case
from .judges.rules import NAME, ruling_by_rule
from .labels import Verdict
from .verdicts import Verdicts


def verdict_on(run: Run, verdicts: Verdicts, dialogue: Dialogue) -> Verdict:
    """The stored verdict. If it lacks faithfulness, as the first release's do, the rules add that under their name.

    Nothing is written, as the run may be read-only.
    """
    verdict = verdicts.get(dialogue.id)
    if verdicts.is_people or "faithfulness" in verdict.modules or not verdict.modules:
        return verdict
    ruling = ruling_by_rule(Case.of(dialogue, run.manifest), "faithfulness")
    labels = tuple(label.model_copy(update={"by": NAME}) for label in ruling.labels)
    return verdict.updated({"faithfulness": ruling.model_copy(update={"labels": labels})})
