"""An experiment packed with its files and keys, for a worker that shares no disk with the coordinator."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....domains.loading import is_folder
from ....domains.tau2 import domain_folders
from ....inputs.errors import InputError
from ....inputs.files import MEGABYTE
from ....models.endpoints import is_model_name, variables_of
from ....models.serving import Serving
from ...experiment.paths import with_paths
from ...experiment.settings import Experiment, parts_of

MAX_BYTES = 256 * MEGABYTE
_NOT_SENT = ("out", "judge", "metric", "cluster", "cache", "against")


@dataclass(frozen=True)
class WorkerBundle:
    """All that a worker is sent."""

    settings: dict[str, Any]
    files: dict[str, bytes] = field(repr=False)
    environment: dict[str, str] = field(repr=False)
    """Keys travel here and not in Ray's runtime environment, which Ray writes to its logs."""
    serving: dict[str, Serving]

    def unpack(self, folder: Path) -> Experiment:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        os.environ.update(self.environment)

        def unpacked(path: Path) -> Path:
            return folder / _packed(path)

        return Experiment(**{key: with_paths(key, value, unpacked) for key, value in self.settings.items()})


def pack(experiment: Experiment, serving: dict[str, Serving]) -> WorkerBundle:
    """Reads every file that the experiment's players and domains name."""
    files: dict[str, bytes] = {}

    def take(path: Path) -> Path:
        for file in _files_at(path.resolve(), path == experiment.data):
            files[_packed(file).as_posix()] = file.read_bytes()
            if sum(map(len, files.values())) > MAX_BYTES:
                raise InputError(f"{path}: over {MAX_BYTES // MEGABYTE} MB would have to be sent to each worker.")
        return path.resolve()

    settings = {key: getattr(experiment, key) for key in experiment.model_fields_set if key not in _NOT_SENT}
    # Names are fixed first, as the name of a `python:` player would change with its path.
    settings["agent"] = tuple(role.model_copy(update={"name": role.label}) for role in experiment.agent)
    settings["domain"] = tuple(str(Path(name).absolute()) if is_folder(name) else name for name in experiment.domain)
    settings = {key: value if key == "twin" else with_paths(key, value, take) for key, value in settings.items()}
    return WorkerBundle(settings, files, {name: os.environ[name] for name in _variables(experiment)}, serving)


def _files_at(path: Path, is_data: bool) -> list[Path]:
    """Of a folder, the files directly in it. Of a tau2-bench checkout, only its two domains."""
    if path.is_file():
        return [path]
    folders = domain_folders(path) if is_data else [path]
    return [file for folder in folders for file in folder.glob("[!.]*.*") if file.is_file()]


def _packed(path: Path) -> Path:
    return Path(*path.parts[1:])


def _variables(experiment: Experiment) -> list[str]:
    """Only those of the models that workers call."""
    lineup = parts_of(experiment).lineup
    wanted: list[str | None] = []
    for player in lineup.players:
        wanted += [player.role.key_env, *player.kind.variables(player.role)]
    other_models = [experiment.tts, experiment.asr, *(voice.voice or "" for voice in experiment.voice)]
    if lineup.profiler:
        wanted.append(lineup.profiler.key_env)
        other_models.append(lineup.profiler.reference)
    for name in filter(is_model_name, other_models):
        wanted += variables_of(name)
    return [name for name in wanted if name and name in os.environ]
