"""The run folder that an exam is kept in."""

from pathlib import Path

from ....inputs.errors import InputError
from ....simulator.records.folder import MANIFEST, Run, check_unused, write_stored
from ....simulator.records.manifest import Manifest


def open_exam(folder: Path, manifest: Manifest) -> Run:
    """Starts the exam in a folder, or goes on with it if the folder has this very one."""
    if not (folder / MANIFEST).is_file():
        check_unused(folder)
    elif Run.open(folder).manifest.experiment != manifest.experiment:
        raise InputError(f"{folder}: holds another run, or another exam. Choose a new --out.")
    write_stored(folder / MANIFEST, manifest)
    return Run(folder, manifest)
