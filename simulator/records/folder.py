"""The run folder: plain files, each written whole and renamed into place."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ...inputs.errors import InputError, suggest
from ...inputs.forms import describe_problems
from ...models.machine import cache_folder
from .dialogue import Dialogue
from .manifest import FORMAT, Manifest

T = TypeVar("T", bound=BaseModel)
MANIFEST = "run.json"
LOCK = ".lock"
LATER = ".later"
"""The ending of the note that stands for a clip which has yet to be made."""
_ID = re.compile(r"[a-z0-9-]+-[0-9a-f]{8}")


@dataclass(frozen=True)
class Run:
    """A run folder: its manifest, and its dialogues, which are read when asked for."""

    folder: Path
    manifest: Manifest
    path: Path = field(init=False, repr=False, compare=False)
    """The folder's absolute path, which stays right if a user's code changes the working folder."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", Path(self.folder).absolute())

    @classmethod
    def open(cls, folder: str | Path) -> "Run":
        path = Path(folder) / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder}: not a run folder, as it has no {MANIFEST}. Give what --out was given.")
        try:
            found = json.loads(path.read_bytes())["format"]
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path}: is damaged. Restore it, or start a new run.") from None
        if found != FORMAT:
            raise InputError(f"{path}: has format {found}, and this mmtau reads {FORMAT}. Upgrade mmtau.")
        return cls(Path(folder), read_stored(Manifest, path))

    def ids(self) -> list[str]:
        return sorted(self.each_id())

    def each_id(self) -> Iterator[str]:
        """In no order, and without holding them all."""
        return filter(_ID.fullmatch, self._file_names())

    def strays(self, held: Iterable[str]) -> list[str]:
        """The files among the dialogues that are none of these, such as a copy under another name."""
        return sorted(f"{name}.json" for name in set(self._file_names()).difference(held))

    def has(self, dialogue_id: str) -> bool:
        """An id can come from a URL, so it may name nothing outside the folder."""
        return bool(re.fullmatch(r"\w[\w. ()-]{0,200}", dialogue_id)) and self._holds(self._path(dialogue_id))

    def dialogue(self, dialogue_id: str) -> Dialogue:
        if not self.has(dialogue_id):
            raise InputError(f"{self.folder}: has no dialogue {dialogue_id!r}.")
        return read_stored(Dialogue, self._path(dialogue_id))

    def dialogues(self) -> Iterator[Dialogue]:
        """One at a time, in the order of their ids."""
        for name in self.ids():
            dialogue = self.dialogue(name)
            if dialogue.id == name:  # a copy under another name must not count again
                yield dialogue

    def find(self, part: str) -> Dialogue:
        """By its id, or by any part of it that no other has."""
        ids = [part] if self.has(part) else self.ids()
        found = [part] if part in ids else [other for other in ids if part.lower() in other]
        if len(found) != 1:
            how_many = f"{len(found)} dialogues have" if found else "No dialogue has"
            raise InputError(f"{how_many} {part!r} in the id. {suggest('' if found else part, found or ids)}")
        return self.dialogue(found[0])

    def save(self, dialogue: Dialogue) -> None:
        """An earlier, unscored attempt moves to `attempts/`."""
        path = self._path(dialogue.id)
        if path.exists():
            earlier = path.read_bytes()
            write_whole(self.path / "attempts" / f"{dialogue.id}.{uuid.uuid4().hex[:8]}.json", earlier)
        write_stored(path, dialogue)

    def attempts(self) -> Iterator[Dialogue]:
        """The unscored dialogues that were played again."""
        return (read_stored(Dialogue, path) for path in (self.path / "attempts").glob("[!.]*.json"))

    def sweep(self) -> None:
        """Remove the drafts that a killed run left, and set aside the verdicts on dialogues that were deleted."""
        present = set(self.ids())
        for verdict in self.path.glob("verdicts/*/[!.]*.*.json"):
            if verdict.name.rsplit(".", 2)[0] not in present:
                write_whole(self.path / "attempts" / verdict.relative_to(self.path), verdict.read_bytes())
                verdict.unlink()
        for folder in ("dialogues", "attempts", "audio/*", "verdicts/*"):
            for draft in self.path.glob(f"{folder}/.*.tmp"):
                draft.unlink()

    def audio(self, reference: str, tts: str | None = None) -> Path:
        """The clip's file, which is made now if it was left for later. `tts` is needed for a user's own engine."""
        path = self.path / reference
        if self._holds(path):
            return path
        if not self.is_left_for_later(reference):
            raise InputError(f"{self.folder}: the audio file {reference} is missing. Copy the whole run folder.")
        from .later_audio import LaterClip

        note = self.path / f"{reference}{LATER}"
        elsewhere = cache_folder() / "clips" / f"{hashlib.sha256(note.read_bytes()).hexdigest()}.opus"
        if elsewhere.is_file() and not os.access(path.parent, os.W_OK):
            return elsewhere
        clip = read_stored(LaterClip, note).made(note, tts)
        try:
            write_whole(path, clip)
        except OSError:  # the folder is read-only
            write_whole(elsewhere, clip)
            return elsewhere
        return path

    def is_left_for_later(self, reference: str) -> bool:
        """Whether the clip has yet to be made."""
        return not self._holds(self.path / reference) and self._holds(self.path / f"{reference}{LATER}")

    def left_for_later(self) -> list[str]:
        """All the clips that have yet to be made."""
        notes = (note.relative_to(self.path).as_posix() for note in self.path.glob(f"audio/*/*{LATER}"))
        return sorted(filter(self.is_left_for_later, (note.removesuffix(LATER) for note in notes)))

    def copy_audio(self, reference: str, folder: Path) -> None:
        """Into another run folder, made or not."""
        if self.is_left_for_later(reference):
            reference += LATER
        write_whole(folder / reference, self.audio(reference).read_bytes())

    def _file_names(self) -> Iterator[str]:
        if not (self.path / "dialogues").is_dir():
            return
        with os.scandir(self.path / "dialogues") as files:
            for file in files:
                if file.name.endswith(".json") and not file.name.startswith("."):
                    yield file.name.removesuffix(".json")

    def _holds(self, path: Path) -> bool:
        return path.is_file() and path.resolve().is_relative_to(self.path.resolve())

    def _path(self, dialogue_id: str) -> Path:
        return self.path / "dialogues" / f"{dialogue_id}.json"


def audio_reference(content: bytes, suffix: str) -> str:
    """A clip's path in a run folder. It is named by its content, so that what is said twice is stored once."""
    name = hashlib.sha256(content).hexdigest()[:24]
    return f"audio/{name[:2]}/{name[2:]}{suffix}"


def check_unused(folder: Path) -> None:
    """Refuses a folder that holds anything but hidden files."""
    if folder.is_file() or (folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir())):
        raise InputError(f"{folder}: is in use. Give --out a new or empty folder.")


def read_stored(shape: type[T], path: Path) -> T:
    """Reads one record. A damaged file raises InputError."""
    try:
        return shape.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(
            f"{path}: is damaged: {describe_problems(error)} Delete it, and run the same command again to remake it."
        ) from None


def write_stored(path: Path, record: BaseModel) -> None:
    """Writes one record as JSON, whole or not at all."""
    write_whole(path, record.model_dump_json(indent=1).encode())


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, whatever happens meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def sole_writer(folder: Path) -> Generator[None]:
    """The system frees the lock when its process dies, so a killed run leaves none behind."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder.absolute() / LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another mmtau is writing here. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}). Choose another --out.") from None
    try:
        yield
    finally:
        lock.release()
