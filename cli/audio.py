"""mmtau audio"""

from typing import Annotated

from . import options as o
from .options import flag


def audio(
    run: o.RunFolder,
    tts: Annotated[str | None, flag("The run's own --tts, if that was no built-in engine.", "ENGINE")] = None,
) -> None:
    """Make all the speech that a run left for later, so that its folder can be moved or kept."""
    from ..simulator import Run
    from ..simulator.records.mixdown import making
    from .printing.progress import progress
    from .printing.terminal import say

    opened = Run.open(run)
    references = opened.left_for_later()
    with progress("Clips", len(references), 0) as advance, making(opened, references, tts) as clips:
        for clip in clips:
            clip.result()
            advance()
    if unmade := opened.left_for_later():
        raise OSError(0, f"{len(unmade)} clips could not be written there", str(run))
    say(f"Made {len(references)} clips. {run} now holds all of its audio.")
