"""Loading a user's own Python."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, chdir
from pathlib import Path
from types import ModuleType
from typing import Any

from .crashes import describe_exception
from .errors import InputError, suggest

PYTHON_PREFIX = "python:"
CODE_PREFIXES = (PYTHON_PREFIX, "livekit:", "pipecat:")
"""Each is followed by `file.py:name` or `package.module:name`."""
DEFAULT_SECONDS = 300
"""How long one step of a user's code may take."""


def load_object(reference: str) -> Any:
    """What `python:pkg.mod:name` or `python:path/file.py:name` points at."""
    prefix, location, name = _parts(reference)
    if not location or not name:
        prefix = prefix or PYTHON_PREFIX
        raise InputError(f"{reference!r}: write it as {prefix}package.module:name or {prefix}file.py:name.")
    module = load_module(Path(location)) if location.endswith(".py") else _import(location, reference)
    if not hasattr(module, name):
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise InputError(f"{reference!r}: {location} has no {name!r}. {suggest(name, public)}")
    return getattr(module, name)


def code_moved(reference: str, move: Callable[[Path], Path]) -> str:
    """A `python:file.py:name` with its file passed through `move`. Anything else stays as it is."""
    prefix, file, name = _parts(reference)
    return f"{prefix}{move(Path(file))}:{name}" if prefix and file.endswith(".py") else reference


def load_module(path: Path) -> ModuleType:
    """Runs a user's Python file anew. A failure names its line."""
    name = f"mmtau_user_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"{path}: no such Python file. Check the path.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        with keeping_working_folder():
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == spec.origin]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{place}: fails on import: {describe_exception(error)}") from error
    return module


def keeping_working_folder() -> AbstractContextManager[None]:
    """Undoes any `os.chdir` at the end of the block, as the paths that the user gave start from here."""
    return chdir(Path.cwd())


def source_digest(*code: Any) -> str:
    """Changes when the files behind these functions, folders or `python:` references are edited."""
    files = dict.fromkeys(file for piece in code for file in _files_of(piece) if file.is_file())
    return hashlib.sha256(b"".join(file.read_bytes().replace(b"\r", b"") for file in files)).hexdigest()[:12]


def _parts(reference: str) -> tuple[str, str, str]:
    prefix = next((prefix for prefix in CODE_PREFIXES if reference.startswith(prefix)), "")
    location, _, name = reference.removeprefix(prefix).rpartition(":")
    return prefix, location, name


def _files_of(code: Any) -> list[Path]:
    if isinstance(code, Path):
        return sorted(code.glob("*.py"))
    if isinstance(code, str):
        _, location, _ = _parts(code)
        return [Path(location)] if location.endswith(".py") else _files_of(load_object(code))
    return [Path(getattr(inspect.getmodule(code), "__file__", None) or ".")]


def _import(module: str, reference: str) -> ModuleType:
    # Last on the path, so that a file in the working folder cannot shadow a library.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        with keeping_working_folder():
            return importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"{reference!r} fails on import: {describe_exception(error)}") from error
