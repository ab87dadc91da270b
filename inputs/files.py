"""Text, JSON, YAML and TOML files, as people really save them."""

import codecs
import io
import json
import os
import re
import tomllib
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, cast

from .errors import InputError

MEGABYTE = 2**20
MAX_BYTES = 64 * MEGABYTE
MAX_YAML_BYTES = 2 * MEGABYTE  # YAML parses a hundred times slower than JSON
MAX_DEPTH = 40
MAX_COLLECTIONS = 2_000_000


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """Reads a text file as UTF-8 whatever the locale, or as UTF-16 with its mark. Line ends become `\\n`."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(raw) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes // MEGABYTE} MB. Split it.")
    try:
        text = raw.decode(_encoding_of(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text. Save the file as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


@contextmanager
def open_text(path: Path) -> Generator[TextIO]:
    """As `read_text`, for a file that is too large to hold."""
    try:
        with path.open("rb") as file:
            yield io.TextIOWrapper(file, _encoding_of(file.peek(2)))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save the file as UTF-8.") from None


def _encoding_of(start: bytes) -> str:
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_data(path: Path, max_bytes: int = MAX_BYTES) -> Any:
    """The contents of a `.json` or `.toml` file. Any other name is read as YAML."""
    try:
        data = _parse(path, max_bytes)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise InputError(f"{path}: cannot be parsed: {error}.") from None
    if data is None:
        raise InputError(f"{path}: is empty. Fill it in, or leave it out.")
    check_size(data, path)
    return data


def _parse(path: Path, max_bytes: int) -> Any:
    match path.suffix.lower():
        case ".json":
            return json.loads(read_text(path, max_bytes))
        case ".toml":
            # TOML has dates, which a world keeps as text.
            data = tomllib.loads(read_text(path, max_bytes))
            return json.loads(json.dumps(data, default=lambda moment: moment.isoformat()))
        case _:
            from .plain_yaml import parse_yaml

            return parse_yaml(read_text(path, MAX_YAML_BYTES), path)


def check_not_a_source(out: Path, sources: Iterable[str]) -> None:
    """Refuses an output path that would overwrite one of the inputs."""
    if out.exists() and any(os.path.realpath(source) == os.path.realpath(out) for source in sources):
        raise InputError(f"{out}: is one of the sources, and would be lost. Give --out another name.")


def check_size(data: Any, path: object) -> None:
    """Refuses data that is nested too deeply, or holds too many lists and mappings."""
    level: list[Any] = [[data]]
    budget = MAX_COLLECTIONS
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for node in level:
            values = cast(dict[str, Any], node).values() if isinstance(node, dict) else node
            below += [value for value in values if type(value) in (dict, list)]
            if len(below) > budget:
                raise InputError(f"{path}: holds over {MAX_COLLECTIONS:,} lists and mappings. Split it.")
        if not below:
            return
        level = below
        budget -= len(below)
    raise _too_deep(path)


def _too_deep(path: object) -> InputError:
    return InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
