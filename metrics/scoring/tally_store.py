"""A run's tallies and findings, kept between commands in its `.cache` folder. It can be deleted at any time."""

import os
import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from ...inputs.user_code import source_digest
from ...simulator.records.dialogue import digest
from ...simulator.records.folder import Run
from ...simulator.records.manifest import Scoring
from ..judging.verdicts import Verdicts

T = TypeVar("T")
WORTH_KEEPING = 200
"""Fewer dialogues are counted again in a moment."""
_TROUBLES = (OSError, sqlite3.Error, ValueError)
"""The folder may be read-only, and the file damaged or in use. That costs only time."""
_CHANGE_A_TALLY = {"pass_by", "escalation", "response_window"}
_BETWEEN_COMMITS = 500


@dataclass
class TallyStore:
    """A tally is used only if its files, the manifest, the scoring and mmtau's code are as they were."""

    run: Run
    verdicts: Verdicts
    scoring: Scoring
    _made_by: str = ""
    _database: sqlite3.Connection | None = None

    @classmethod
    @contextmanager
    def open(cls, run: Run, verdicts: Verdicts, scoring: Scoring) -> Generator["TallyStore"]:
        database = _connect(run.path / ".cache" / f"{verdicts.folder.name}.sqlite", run.manifest.planned)
        if not database:
            yield cls(run, verdicts, scoring)
            return
        with closing(database):
            yield cls(run, verdicts, scoring, made_by(run, scoring), database)
            with suppress(*_TROUBLES):
                database.commit()

    @property
    def is_kept(self) -> bool:
        return self._database is not None

    def stamp(self, dialogue_id: str) -> str:
        """To be taken before the files are read, so that a change meanwhile is seen next time."""
        if not self._database:
            return ""
        files = (f"{self.run.path}/dialogues/{dialogue_id}.json", f"{self.verdicts.folder}/{dialogue_id}.1.json")
        return " ".join([self._made_by, *map(_file_stamp, files)])

    def get(self, kind: type[T], dialogue_id: str, stamp: str) -> T | None:
        if self._database:
            with suppress(*_TROUBLES):
                query = "SELECT value FROM kept WHERE id = ? AND stamp = ?"
                if row := self._database.execute(query, (f"{kind.__name__} {dialogue_id}", stamp)).fetchone():
                    return _as_json(kind).validate_json(row[0])
        return None

    def put(self, dialogue_id: str, stamp: str, value: object) -> None:
        if self._database:
            with suppress(*_TROUBLES):
                written = _as_json(type(value)).dump_json(value, exclude_computed_fields=True)
                row = (f"{type(value).__name__} {dialogue_id}", stamp, written)
                self._database.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", row)
                if self._database.total_changes % _BETWEEN_COMMITS == 0:
                    self._database.commit()


def made_by(run: Run, scoring: Scoring) -> str:
    """Changes with all that a tally depends on, apart from its dialogue and its verdict."""
    return digest([_counting_code(), run.manifest.model_dump_json(), scoring.model_dump(include=_CHANGE_A_TALLY)])


def _connect(path: Path, dialogues: int) -> sqlite3.Connection | None:
    if dialogues < WORTH_KEEPING or path.is_symlink() or path.parent.is_symlink():
        return None
    with suppress(*_TROUBLES):
        path.parent.mkdir(exist_ok=True)
        database = sqlite3.connect(path, timeout=0)
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS kept (id TEXT PRIMARY KEY, stamp TEXT, value BLOB)")
        return database
    return None


def _file_stamp(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116, as building a Path would take as long again
    except FileNotFoundError:
        return "none"
    return f"{status.st_mtime_ns}:{status.st_size}"


@cache
def _as_json(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@cache
def _counting_code() -> str:
    root = Path(__file__).parents[2]
    packages = ("metrics", "values", "domains", "simulator/language", "simulator/records")
    folders = [file.parent for package in packages for file in sorted((root / package).rglob("__init__.py"))]
    return digest([source_digest(*folders), [file.read_text("utf-8") for file in sorted(root.glob("values/*/*.toml"))]])
