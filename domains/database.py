"""A database that thousands of dialogues share without copying it or seeing each other's writes.

Loaded records are never written. A tool works on a `Database`, which copies each record that it touches.
If the tool returns, the world keeps the copies that changed; if it fails, they are dropped.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from datetime import datetime
from functools import cached_property
from typing import Any, cast

from ..values.equality import same_text
from .tools import ToolError

Record = dict[str, Any]
Writes = dict[str, dict[str, Any]]
"""Changed records, by table and key."""
DELETED: Any = object()


def copy_json(value: Any) -> Any:
    """A deep copy, several times faster than `copy.deepcopy`."""
    if type(value) is dict:
        return {key: copy_json(item) for key, item in cast(Record, value).items()}
    if type(value) is list:
        return [copy_json(item) for item in cast(list[Any], value)]
    return value


def loose_id(identifier: str) -> str:
    """An identifier without its letter case and punctuation."""
    return re.sub(r"[\W_]", "", identifier.casefold())


class Data:
    """The tables as loaded. A table that is a list in the data file is keyed by the field in `keys`."""

    def __init__(self, sides: Mapping[str, Mapping[str, Any]], keys: Mapping[str, str] | None = None) -> None:
        self.keys = keys or {}
        self.side_of: dict[str, str] = {}
        self.tables: dict[str, Record] = {}
        for side, tables in sides.items():
            for name, table in tables.items():
                self.side_of[name] = side
                if name in self.keys:
                    self.tables[name] = {record[self.keys[name]]: record for record in table}
                else:
                    self.tables[name] = table

    @cached_property
    def loose_keys(self) -> dict[str, dict[str, list[str]]]:
        """For each table, its keys grouped by their `loose_id`."""
        index: dict[str, dict[str, list[str]]] = {name: {} for name in self.tables}
        for name, table in self.tables.items():
            for key in table:
                index[name].setdefault(loose_id(key), []).append(key)
        return index


class Table(MutableMapping[str, Any]):
    """Records by key. Change them in place."""

    def __init__(self, name: str, data: Data, written: Record, strict_ids: bool) -> None:
        self._name = name
        self._data = data
        self._strict_ids = strict_ids
        self._loaded = data.tables[name]
        self._written = written
        self._touched: Record = {}

    def lookup(self, identifier: str, what: str = "record") -> Any:
        """The record with this key, whatever its letter case and punctuation. Else a tool error."""
        if identifier in self:
            return self[identifier]
        if not self._strict_ids:
            loose = loose_id(identifier)
            keys = {*self._data.loose_keys[self._name].get(loose, ()), *self._written, *self._touched}
            matches = [key for key in keys if loose_id(key) == loose and key in self]
            matches = [key for key in matches if same_text(key, identifier)]
            if len(matches) == 1:
                return self[matches[0]]
        raise ToolError(f"There is no {what} {identifier!r}.")

    def where(self, test: Callable[[Any], object]) -> list[Any]:
        """The records that pass `test`, which must only read. Copies no others, unlike `values()`."""
        return [self[key] for key, record in self._current().items() if test(record)]

    def changed(self) -> Record:
        """The records that this tool call added, changed or deleted."""
        return {key: record for key, record in self._touched.items() if record != self._stored(key)}

    def _stored(self, key: str) -> Any:
        if key in self._written:
            return self._written[key]
        return self._loaded.get(key, DELETED)

    def _current(self) -> Record:
        merged = self._loaded | self._written | self._touched
        return {key: record for key, record in merged.items() if record is not DELETED}

    def __getitem__(self, key: str) -> Any:
        if key not in self._touched:
            self._touched[key] = copy_json(self._stored(key))
        if self._touched[key] is DELETED:
            raise KeyError(key)
        return self._touched[key]

    def __setitem__(self, key: str, record: Any) -> None:
        self._touched[key] = record

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._touched[key] = DELETED

    def __iter__(self) -> Iterator[str]:
        return iter(self._current())

    def __len__(self) -> int:
        return len(self._current())


class Database:
    """What a tool is handed: `db["orders"]` is a table."""

    def __init__(self, data: Data, writes: Writes, generated_ids: list[str], strict_ids: bool, now: datetime) -> None:
        self._now = now
        self._data = data
        self._writes = writes
        self._tables: dict[str, Table] = {}
        self.generated_ids = list(generated_ids)
        self.strict_ids = strict_ids

    def __getitem__(self, name: str) -> Table:
        if name not in self._tables:
            self._tables[name] = Table(name, self._data, self._writes.get(name, {}), self.strict_ids)
        return self._tables[name]

    def now(self) -> datetime:
        """The time of the dialogue. It stands still, and is the same when the expected actions are made."""
        return self._now

    def new_id(self, prefix: str = "") -> str:
        """An id for a new record. It is the same in every run, and never decides whether a task passes."""
        digest = hashlib.sha256(f"{prefix}/{len(self.generated_ids)}".encode()).hexdigest()
        number = int(digest, 16) % 10**8
        identifier = f"{prefix}{number:08}"
        self.generated_ids.append(identifier)
        return identifier

    def same_id(self, given: str, stored: str) -> bool:
        """Whether an identifier that a player gave means the stored one."""
        return given == stored or (
            not self.strict_ids and loose_id(given) == loose_id(stored) and same_text(given, stored)
        )

    def changed(self) -> list[Any]:
        """The records that this tool call added or changed."""
        records = (record for table in self._tables.values() for record in table.changed().values())
        return [record for record in records if record is not DELETED]

    def writes(self) -> Writes:
        """All that was written before, and by this tool call."""
        writes = dict(self._writes)
        for name, table in self._tables.items():
            if changed := table.changed():
                writes[name] = self._writes.get(name, {}) | changed
        return writes
