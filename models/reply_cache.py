"""An opt-in cache of model replies."""

import hashlib
import json
import uuid
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ReplyCache:
    """A folder of replies, each in a file that is named after its request."""

    folder: Path
    scope: str
    """Part of every key, and different for each trial, so that the cache never makes two trials the same."""

    def path(self, *request: Any) -> Path:
        key = hashlib.sha256(json.dumps([self.scope, *request], sort_keys=True).encode()).hexdigest()
        return self.folder / key[:2] / f"{key[2:32]}.json"


CACHE = ContextVar[ReplyCache | None]("the cache of the dialogue being played", default=None)


def recall(path: Path) -> Any:
    """The reply that is cached at a path. None if there is nothing, or nothing whole."""
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def remember(path: Path, answer: Any) -> None:
    """Caches a reply, so that a reader finds all of it or nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    draft.write_text(json.dumps(answer), "ascii")
    draft.replace(path)
