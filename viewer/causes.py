"""The cause of one dialogue, without reading the rest of its run."""

from contextlib import suppress

from ..inputs.errors import InputError
from ..metrics.diagnosis.causes import Cause, causes_of, findings_of
from ..metrics.judging.completing import verdict_on
from ..metrics.judging.verdicts import Verdicts
from ..metrics.scoring.tally import Tally
from ..metrics.scoring.tallying import tally
from ..simulator.records.dialogue import Dialogue
from ..simulator.records.folder import Run


def tally_and_cause(run: Run, verdicts: Verdicts, dialogue: Dialogue) -> tuple[Tally, Cause | None]:
    """It has no cause unless it failed or was unsafe."""

    def counted(one: Dialogue) -> Tally:
        return tally(one, verdict_on(run, verdicts, one), run.manifest, run.manifest.scoring)

    own = counted(dialogue)
    if not own.went_wrong:
        return own, None
    tallies = [own]
    if dialogue.scenario.line:
        with suppress(InputError):  # it has no twin, or a damaged one
            tallies.append(counted(run.dialogue(dialogue.scenario.in_text.id)))
    (cause,) = causes_of(findings_of(run, verdicts, tallies, dialogue.id), [own])
    return own, cause
