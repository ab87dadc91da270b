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
_DECIMAL_COMMA = re.compile(r"-?(?:\d{1,3}(?:\.\d{3})+|\d+),\d\d?")
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"-?\d(?:[.,]\d+)?E[+-]\d\d")
Row = tuple[str, dict[str, Any]]
"""Where the row is, for messages, and its values by column."""


def read_rows(path: Path, required: Collection[str]) -> Iterator[Row]:
    """Reads the rows of a CSV or JSON lines file. Column names come in lower case, and blank cells are left out."""
    is_json = path.suffix.lower() in (".jsonl", ".ndjson")
    rows = read_json_lines(path) if is_json else _read_csv(path, required)
    for place, row in rows:
        tidy = {_column(name): _stripped(value) for name, value in row.items()}
        if is_json:
            missing = [name for name in required if name not in tidy]
            if missing:
                raise InputError(f"{place}: has no {missing[0]!r}. Each line needs {', '.join(required)}.")
        filled = {name: value for name, value in tidy.items() if value not in ("", None)}
        if filled:
            yield place, filled


def with_plain_numbers(place: str, row: dict[str, Any]) -> dict[str, Any]:
    """Undoes what a spreadsheet does to numbers: `1.250,5` is `1250.5`. Its `1.23E+15` has lost digits."""
    plain = dict(row)
    for column, cell in row.items():
        if isinstance(cell, str) and _DECIMAL_COMMA.fullmatch(cell):
            plain[column] = cell.replace(".", "").replace(",", ".")
        elif isinstance(cell, str) and _ROUNDED_BY_A_SPREADSHEET.fullmatch(cell):
            raise InputError(f"{place}: {column} is {cell}, in a spreadsheet's short form. Save the column as text.")
    return plain


def read_json_lines(path: Path, max_bytes: int = MAX_BYTES) -> Iterator[Row]:
    """Reads a file that has one JSON object on each line."""
    for number, line in enumerate(read_text(path, max_bytes).split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = _why_not_json(error)
            raise InputError(f"{place}: not valid JSON: {reason}. Put one whole object on each line.") from None
        check_size(row, place)
        if not isinstance(row, dict):
            raise InputError(f"{place}: is not a JSON object. Put one whole object on each line.")
        yield place, cast(dict[str, Any], row)


def read_entries(path: Path, within: str | None = None, max_bytes: int = MAX_BYTES) -> Iterator[Row]:
    """The objects of a JSON array, of JSON lines under any name, or of YAML. `within` is a key that may hold them."""
    if path.suffix.lower() in (".yaml", ".yml"):
        found = [(str(path), read_data(path))]
    else:
        found = _json_values(path, read_text(path, max_bytes))
    for place, value in found:
        for where, entry in _entries_by_place(value, within, place).items():
            if not isinstance(entry, dict):
                raise InputError(f"{where}: is not an object of names and values.")
            yield where, cast(dict[str, Any], entry)


def _entries_by_place(value: Any, within: str | None, place: str) -> dict[str, Any]:
    """The items of a list, or of the list under the key `within`. Any other value is one entry."""
    held: Any = value
    if isinstance(value, dict):
        held = cast(dict[Any, Any], value).get(within)
    if isinstance(held, list):
        return {f"{place}, entry {number}": entry for number, entry in enumerate(cast(list[Any], held), 1)}
    return {place: value}


def _json_values(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """The values of a JSON array or of JSON lines, each with the line that it starts on."""
    in_array = text.lstrip().startswith("[")
    first = text.index("[") + 1 if in_array else 0
    start = _skip_separators(text, first)
    counted_up_to = 0
    line = 1
    while start < len(text):
        if in_array and text[start] == "]" and not text[start + 1 :].strip():
            return
        line += text.count("\n", counted_up_to, start)
        counted_up_to = start
        place = f"{path}, line {line}"
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: what starts here is not valid JSON: {_why_not_json(error)}.") from None
        check_size(value, place)
        yield place, value
        start = _skip_separators(text, end)
    if in_array:
        raise InputError(f"{path}: ends before its closing bracket. Copy the whole file.")


def _skip_separators(text: str, position: int) -> int:
    return _BETWEEN_VALUES.match(text, position).end()  # pyright: ignore[reportOptionalMemberAccess]


def _why_not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg
    return "nested too deeply or too large"


def _read_csv(path: Path, required: Collection[str]) -> Iterator[Row]:
    text = read_text(path)
    start, delimiter = _find_header(path, text, required)
    from_header = text.split("\n", start)[-1]
    rows = csv.reader(io.StringIO(from_header), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        names = [_column(name) for name in next(rows)]
        if twice := [name for name in required if names.count(name) > 1]:
            raise InputError(f"{path}: has two columns called {twice[0]}. Keep one.")
        for cells in rows:
            place = f"{path}, line {start + rows.line_num}"
            if any(cell.strip() for cell in cells[len(names) :]):
                raise InputError(f"{place}: has more cells than the header. Put text with {delimiter!r} in quotes.")
            repeats_header = [_column(cell) for cell in cells] == names
            if not repeats_header:
                yield place, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{path}, line {start + rows.line_num}: not valid CSV: {error}.") from None


def _find_header(path: Path, text: str, required: Collection[str]) -> tuple[int, str]:
    """The index of the first line that has the required columns, and the delimiter that shows them."""
    top = text.split("\n", ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER]
    for index, line in enumerate(top):
        for delimiter in ",;\t|":
            columns = {_column(name) for name in line.split(delimiter)}
            if columns.issuperset(required):
                return index, delimiter
    raise InputError(f"{path}: has no header row with the columns {', '.join(required)}. Add one.")


def _stripped(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip("\"'").strip().lower())
