"""Rows from CSV, from JSON lines, or from a list in JSON or YAML."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, cast

from .errors import InputError
from .files import MAX_BYTES, check_size, read_data, read_text

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
ROWS_ABOVE_HEADER = 20
_BETWEEN_VALUES = re.compile(r"[\s,]*")
Row = tuple[str, dict[str, Any]]
"""Where the row is, for messages, and its values by column."""


def read_rows(path: Path, required: Collection[str]) -> Iterator[Row]:
    """Column names come in lower case, and blank cells are left out."""
    is_json = path.suffix.lower() in (".jsonl", ".ndjson")
    for place, row in read_json_lines(path) if is_json else _read_csv(path, required):
        tidy = {_column(name): value.strip() if isinstance(value, str) else value for name, value in row.items()}
        if is_json and (missing := [name for name in required if name not in tidy]):
            raise InputError(f"{place}: has no {missing[0]!r}. Each line needs {', '.join(required)}.")
        if filled := {name: value for name, value in tidy.items() if value not in ("", None)}:
            yield place, filled


def read_json_lines(path: Path, max_bytes: int = MAX_BYTES) -> Iterator[Row]:
    for number, line in enumerate(read_text(path, max_bytes).split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else "nested too deeply or too large"
            raise InputError(f"{place}: not valid JSON: {reason}. Put one whole object on each line.") from None
        check_size(row, place)
        if not isinstance(row, dict):
            raise InputError(f"{place}: is not a JSON object. Put one whole object on each line.")
        yield place, cast(dict[str, Any], row)


def read_entries(path: Path, within: str | None = None, max_bytes: int = MAX_BYTES) -> Iterator[Row]:
    """The objects of a JSON array, of JSON lines under any name, or of YAML. `within` is a key that may hold them."""
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    found = [(str(path), read_data(path))] if is_yaml else _json_values(path, read_text(path, max_bytes))
    for place, value in found:
        held: Any = cast(dict[Any, Any], value).get(within) if isinstance(value, dict) else value
        entries = {place: cast(Any, value)}
        if isinstance(held, list):
            entries = {f"{place}, entry {number}": entry for number, entry in enumerate(cast(list[Any], held), 1)}
        for where, entry in entries.items():
            if not isinstance(entry, dict):
                raise InputError(f"{where}: is not an object of names and values.")
            yield where, cast(dict[str, Any], entry)


def _json_values(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """Each with the line that it starts on."""
    in_array = text.lstrip().startswith("[")
    at = text.index("[") + 1 if in_array else 0
    counted = 0
    line = 1
    while (start := _BETWEEN_VALUES.match(text, at).end()) < len(text):  # pyright: ignore[reportOptionalMemberAccess]
        if in_array and text[start] == "]" and not text[start + 1 :].strip():
            return
        line = line + text.count("\n", counted, start)
        counted = start
        try:
            value, at = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else "nested too deeply or too large"
            raise InputError(f"{path}, line {line}: what starts here is not valid JSON: {reason}.") from None
        check_size(value, f"{path}, line {line}")
        yield f"{path}, line {line}", value
    if in_array:
        raise InputError(f"{path}: ends before its closing bracket. Copy the whole file.")


def _read_csv(path: Path, required: Collection[str]) -> Iterator[Row]:
    """The header is the first row that has the required columns, under whichever delimiter shows them."""
    text = read_text(path)
    top = text.split("\n", ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER]
    headers = (
        (start, delimiter)
        for start, line in enumerate(top)
        for delimiter in ",;\t|"
        if {_column(name) for name in line.split(delimiter)}.issuperset(required)
    )
    if not (found := next(headers, None)):
        raise InputError(f"{path}: has no header row with the columns {', '.join(required)}. Add one.")
    start, delimiter = found
    rows = csv.reader(io.StringIO(text.split("\n", start)[-1]), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        names = [_column(name) for name in next(rows)]
        if twice := [name for name in required if names.count(name) > 1]:
            raise InputError(f"{path}: has two columns called {twice[0]}. Keep one.")
        for cells in rows:
            place = f"{path}, line {start + rows.line_num}"
            if any(cell.strip() for cell in cells[len(names) :]):
                raise InputError(f"{place}: has more cells than the header. Put text with {delimiter!r} in quotes.")
            if [_column(cell) for cell in cells] != names:
                yield place, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{path}, line {start + rows.line_num}: not valid CSV: {error}.") from None


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip("\"'").strip().lower())
