"""What runs on each of a cluster's cores. It writes nothing that lasts: all goes back to the coordinator."""

import os
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ....models.machine import CORES_VARIABLE
from ...experiment.plan import DIGESTED, Plan
from ...players.lineup import Players
from ...records.dialogue import Scenario
from ...records.manifest import Manifest
from ..scenario import ScenarioRunner, scenario_runner
from .bundle import WorkerBundle


class Worker:
    _runner: ScenarioRunner

    def __init__(self) -> None:
        self._kept = ExitStack()

    async def set_up(self, bundle: WorkerBundle) -> dict[str, str]:
        """Loads the worlds and the speech models, once. Returns its version, and digests of what it plays."""
        os.environ[CORES_VARIABLE] = "1"
        folder = Path(self._kept.enter_context(tempfile.TemporaryDirectory(prefix="mmtau-worker-")))
        experiment = bundle.unpack(folder)
        players = Players(experiment, domains := experiment.load_domains())
        players.assume_serving(bundle.serving)
        plan = Plan(experiment, domains, players.cannot_play)
        self._runner = self._kept.enter_context(scenario_runner(plan, players, folder))
        return fingerprints(plan.manifest(players.prompts))

    async def play(self, scenario: Scenario) -> tuple[str, dict[str, bytes]]:
        """The dialogue as JSON, and its clips by their place in a run folder."""
        with tempfile.TemporaryDirectory(dir=self._runner.folder) as scratch:
            dialogue = await replace(self._runner, folder=Path(scratch)).play(scenario)
            return dialogue.model_dump_json(), _clips(Path(scratch))

    async def close(self) -> None:
        self._kept.close()


def fingerprints(manifest: Manifest) -> dict[str, str]:
    digests = {key: value for key, value in manifest.settings.items() if key.startswith(DIGESTED)}
    return {"the version of mmtau": manifest.versions["mmtau"]} | digests


def _clips(folder: Path) -> dict[str, bytes]:
    return {clip.relative_to(folder).as_posix(): clip.read_bytes() for clip in folder.glob("audio/*/*")}
