"""What runs on each of a cluster's cores. It writes nothing that lasts: all goes back to the coordinator."""

import os
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ....models.machine import CORES_VARIABLE
from ...experiment.manifest import manifest_of
from ...experiment.plan import Plan
from ...experiment.settings import parts_of
from ...players.lineup import Players
from ...records.changes import fingerprint_of
from ...records.dialogue import Scenario
from ...records.manifest import Manifest
from ..scenario import ScenarioRunner, open_telephony
from .bundle import WorkerBundle


class Worker:
    """A Ray actor that plays scenarios."""

    _runner: ScenarioRunner

    def __init__(self) -> None:
        self._kept = ExitStack()

    async def set_up(self, bundle: WorkerBundle) -> dict[str, str | None]:
        """Loads the worlds and the speech models, once. Returns its version, and digests of what it plays."""
        os.environ[CORES_VARIABLE] = "1"
        folder = Path(self._kept.enter_context(tempfile.TemporaryDirectory(prefix="mmtau-worker-")))
        settings = parts_of(bundle.unpack(folder))
        domains = settings.domains.load()
        players = Players(settings.lineup, domains)
        players.assume_serving(bundle.serving)
        plan = Plan(settings.plan, domains, settings.lineup)
        telephony = self._kept.enter_context(open_telephony(settings.voice))
        self._runner = ScenarioRunner(settings.dialogue, plan, players, telephony, folder)
        return digests_of(manifest_of(settings, plan, players.prompts))

    async def play(self, scenario: Scenario) -> tuple[str, dict[str, bytes]]:
        """The dialogue as JSON, and its clips by their place in a run folder."""
        with tempfile.TemporaryDirectory(dir=self._runner.folder) as scratch:
            dialogue = await replace(self._runner, folder=Path(scratch)).play(scenario)
            return dialogue.model_dump_json(), _clips(Path(scratch))

    async def close(self) -> None:
        self._kept.close()


def digests_of(manifest: Manifest) -> dict[str, str | None]:
    """What a worker must have just as the coordinator has it."""
    return {"the version of mmtau": manifest.versions["mmtau"], **fingerprint_of(manifest).digests()}


def _clips(folder: Path) -> dict[str, bytes]:
    return {clip.relative_to(folder).as_posix(): clip.read_bytes() for clip in folder.glob("audio/*/*")}
