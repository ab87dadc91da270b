"""The runs being viewed."""

from dataclasses import dataclass
from pathlib import Path

from ..inputs.errors import InputError
from ..metrics.judging.verdicts import Verdicts, find_judge, stored_judges
from ..simulator.records.folder import MANIFEST, Run
from .index import ForgivingVerdicts, Index


@dataclass(frozen=True)
class ViewedRun:
    """One run, as one of its judges sees it."""

    run: Run
    judges: dict[str, ForgivingVerdicts]
    verdicts: Verdicts
    index: Index

    @property
    def name(self) -> str:
        return self.run.folder.resolve().name


class ViewedRuns:
    """Opens the run folders that the viewer serves, and keeps an index for each run and judge."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self._runs: dict[Path, tuple[int, Run]] = {}
        self._indexes: dict[tuple[Path, int, str], Index] = {}
        for number in range(len(folders)):
            self.viewed(number).index.current(patience=0)  # checks the folder, and starts reading it

    def viewed(self, number: int, judge: str | None = None) -> ViewedRun:
        """One of the runs, as it is now. A run in progress can grow, and gain judges, while it is viewed."""
        if not 0 <= number < len(self.folders):
            raise InputError("There is no such run.")
        folder = self.folders[number]
        manifest = folder / MANIFEST
        stamp = manifest.stat().st_mtime_ns if manifest.is_file() else 0
        if folder not in self._runs or self._runs[folder][0] != stamp:
            self._runs[folder] = stamp, Run.open(folder)
            self._indexes = {key: index for key, index in self._indexes.items() if key[0] != folder}
        _, run = self._runs[folder]
        verdicts = find_judge(run, judge)
        key = (folder, stamp, verdicts.folder.name)
        if key not in self._indexes:
            self._indexes[key] = Index(run, verdicts)
        judges = {name: ForgivingVerdicts(found.folder, found.record) for name, found in stored_judges(run).items()}
        return ViewedRun(run, judges, verdicts, self._indexes[key])


def with_parents(folders: list[Path]) -> list[Path]:
    """These runs, and then those that they are forks of, if they are still there."""
    parents = (Run.open(folder).manifest.parent for folder in folders)
    found = {Path(parent.run).resolve() for parent in parents if parent and Path(parent.run, MANIFEST).is_file()}
    return [*folders, *sorted(found - {folder.resolve() for folder in folders})]
