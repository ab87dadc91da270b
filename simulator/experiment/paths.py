"""Every place where an experiment names a file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from ...inputs.user_code import CODE_PREFIXES, code_moved
from ...models.roles import Role
from ..channels.line import Line
from ..channels.voices import Voice


def with_paths(key: str, value: Any, move: Callable[[Path], Path]) -> Any:
    """The value of one setting, with each path in it passed through `move`."""
    match value:
        case tuple():
            return tuple(with_paths(key, item, move) for item in cast(tuple[Any, ...], value))
        case Path():
            return move(value.expanduser())
        case Line():
            return value.model_copy(update={"noise": with_paths("noise", value.noise, move)})
        case Voice() if value.recordings:
            return value.model_copy(update={"recordings": move(value.recordings.expanduser()).absolute()})
        case Voice() if value.voice and ".onnx" in value.voice:
            file, mark, speaker = value.voice.removeprefix("piper:").partition("#")
            move(Path(f"{file}.json"))  # a cluster's workers need it too
            return value.model_copy(update={"voice": f"{move(Path(file).expanduser())}{mark}{speaker}"})
        case Role():
            return value.with_paths(move)
        case str() if value.startswith(CODE_PREFIXES):
            return code_moved(value, move)
        case str() if key in ("domain", "persona", "noise", "language") and any(sign in value for sign in "/\\."):
            return str(move(Path(value).expanduser()).absolute())
        case _:
            return value
