"""Playing a batch in front of a user."""

import asyncio
from collections.abc import Iterable
from functools import cache

from ..models.serving import Serving
from ..models.shutdowns import Shutdown, shutdowns_among
from ..models.usage import Usage
from ..simulator.experiment.costs import speech_models, unused_prices
from ..simulator.experiment.parts import Settings
from ..simulator.records.dialogue import Dialogue
from ..simulator.running.batch import Batch, OnSaved
from .printing.progress import progress
from .printing.terminal import quoted, tell


def warn_of_shutdowns(served: Iterable[Serving | None], speech_engines: Iterable[str] = ()) -> None:
    """Once for each model, however many roles it has."""
    shutdowns = [Shutdown(serving.model, serving.shutdown) for serving in served if serving and serving.shutdown]
    for shutdown in dict.fromkeys([*shutdowns, *shutdowns_among(speech_engines)]):
        tell(f"Warning: {shutdown}")


async def play_with_progress(
    batch: Batch, settings: Settings, on_saved: OnSaved | None = None, judges: Iterable[Serving | None] = ()
) -> None:
    warn_of_shutdowns([*batch.run.manifest.serving.values(), *judges], speech_models(settings))
    for warning in unused_prices(settings):
        tell(f"Warning: {warning}")
    folder = batch.run.folder
    planned = batch.run.manifest.planned
    reused = len(batch.reused)
    to_go_on = f"Finished dialogues are kept. To go on, run this with --out {quoted(folder)}"
    tell(f"Dialogues into {folder}: {planned - reused} new, {reused} reused")
    with progress("Dialogues", planned, reused, cache(batch.expected_tokens)) as advance:

        async def counted(dialogue: Dialogue) -> Usage | None:
            spent = await on_saved(dialogue) if on_saved else None
            advance()
            return spent

        try:
            await batch.play(counted)
        except asyncio.CancelledError:
            tell(f"Stopped. {to_go_on}")
            raise
    if batch.stopped:
        tell(f"Stopped early. {batch.stopped}\n{to_go_on}")
