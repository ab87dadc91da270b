"""Task templates: one task with slots, filled from each of some rows."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from pydantic import Field, model_validator

from ..inputs.errors import InputError, choose, suggest
from ..inputs.forms import Form, validate
from ..inputs.tables import read_rows, with_plain_numbers
from ..values.equality import same_argument

MOST_TASKS = 10_000
_KEY = "for_each"
_SLOT = re.compile(r"\{\{\s*([^{}]+?)\s*\}\}")
Row = dict[str, Any]
Tables = Mapping[str, Mapping[Any, Any]]


class Source(Form):
    """Where a template's rows come from, and which of them are used."""

    table: str | None = None
    file: str | None = None
    rows: tuple[Row, ...] | None = None
    where: Row = Field(default_factory=Row)
    sample: int | None = Field(default=None, ge=1)
    seed: int = 0

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, written: Any) -> Any:
        if isinstance(written, str):
            return {"file" if Path(written).suffix else "table": written}
        if isinstance(written, list):
            return {"rows": cast(list[Any], written)}
        return written

    @model_validator(mode="after")
    def _has_one_source(self) -> "Source":
        if sum(source is not None for source in (self.table, self.file, self.rows)) != 1:
            raise ValueError("give one of table, file and rows.")
        return self


def expanded(written: Any, tables: Tables, path: Path) -> list[Any]:
    """The tasks that one entry of a task file stands for. One that is no template stands for itself."""
    entry = {_plain(key): value for key, value in cast(Row, written).items()} if isinstance(written, dict) else {}
    if _KEY not in entry:
        return [written]
    name = str(entry.get("id", ""))
    place = f"{path}, template {name!r}"
    source = validate(Source, entry.pop(_KEY), f"{place}: {_KEY}")
    needed = [slot.partition(".")[0] for slot in (*_SLOT.findall(json.dumps(entry, default=str)), *source.where)]
    rows = _chosen(_rows(source, tables, path, needed, place), source, _Filler(tables, place), name)
    if not rows:
        raise InputError(f"{place}: no row fits, so it makes no task. Check its `where`.")
    if len(rows) > MOST_TASKS:
        raise InputError(f"{place}: makes over {MOST_TASKS:,} tasks. Give it a `sample`.")
    filler = _Filler(tables, place)
    template = _SLOT.sub("", name).strip("-_ ") or name
    made: list[Any] = []
    for key, row in rows.items():
        task_id = filler.filled(name, row) if _SLOT.search(name) else f"{name}-{key}"
        made.append(filler.filled(entry, row) | {"id": task_id, "template": template})
    return made


def _rows(source: Source, tables: Tables, path: Path, needed: list[str], place: str) -> dict[str, Row]:
    """By a name that stays the same when other rows are added or moved."""
    if source.table:
        table = tables[choose(source.table, tables, f"table in {place}:")]
        return {str(key): {"key": key} | _as_row(record) for key, record in table.items()}
    rows = source.rows or ()
    if source.file:
        columns = list(dict.fromkeys(map(_plain, needed)))
        file = path.parent / source.file
        rows = [with_plain_numbers(*row) for row in read_rows(file, columns)]
        if not rows:
            raise InputError(f"{place}: {file} has no rows.")
    return {_digest([{_plain(key): str(value) for key, value in row.items()}])[:6]: row for row in rows}


def _chosen(rows: dict[str, Row], source: Source, filler: "_Filler", name: str) -> dict[str, Row]:
    def fits(row: Row) -> bool:
        for slot, wanted in source.where.items():
            options = cast(list[Any], wanted) if isinstance(wanted, list) else [wanted]
            if not any(same_argument(option, filler.find(slot, row)) for option in options):
                return False
        return True

    keys = [key for key, row in rows.items() if fits(row)]
    # By hash, so that a larger sample keeps the tasks of a smaller one.
    sampled = set(sorted(keys, key=lambda key: _digest([source.seed, name, key]))[: source.sample])
    return {key: rows[key] for key in keys if key in sampled}


class _Filler:
    """Puts a row's values into slots."""

    def __init__(self, tables: Tables, place: str) -> None:
        self._tables = tables
        self._place = place

    def filled(self, written: Any, row: Row) -> Any:
        if isinstance(written, dict):
            return {key: self.filled(value, row) for key, value in cast(Row, written).items()}
        if isinstance(written, list):
            return [self.filled(item, row) for item in cast(list[Any], written)]
        if not isinstance(written, str):
            return written
        if whole := _SLOT.fullmatch(written):
            return self._value(whole[1], row)
        return _SLOT.sub(lambda slot: _as_text(self._value(slot[1], row)), written)

    def find(self, slot: str, row: Row) -> Any:
        """`reader.name` is a field of the record under `reader`, or of the one whose key is there."""
        found: Any = row
        for step in slot.split("."):
            found = self._fields_of(found).get(_plain(step))
        return found

    def _value(self, slot: str, row: Row) -> Any:
        value = self.find(slot, row)
        if value is None:
            shown = json.dumps(row, default=str)
            raise InputError(
                f"{self._place}: the row {shown:.80} has no value for {slot!r}. {suggest(slot, map(str, row))}"
            )
        return value

    def _fields_of(self, value: Any) -> Row:
        if isinstance(value, list):
            return {str(place): item for place, item in enumerate(cast(list[Any], value))}
        if isinstance(value, str | int):
            holders = [table[str(value)] for table in self._tables.values() if str(value) in table]
            value = holders[0] if len(holders) == 1 else {}
        return {_plain(key): field for key, field in _as_row(value).items()}


def _as_row(record: Any) -> Row:
    return cast(Row, record) if isinstance(record, dict) else {"value": record}


def _as_text(value: Any) -> str:
    """An amount keeps its cents: 14.5 is 14.50."""
    if isinstance(value, float) and not value.is_integer() and round(value, 2) == value:
        return f"{value:.2f}"
    return ", ".join(map(_as_text, cast(list[Any], value))) if isinstance(value, list) else str(value)


def _plain(key: Any) -> str:
    return re.sub(r"[-\s]+", "_", str(key).strip().lower())


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
