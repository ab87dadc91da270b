"""Whether two worlds ended the same."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, cast

from ..values.equality import is_number, same_items, same_number, same_values
from .marks import Marks, Path, mark_on
from .world import ChangedRecord, World

ANY_TEXT = "anyfreetext"
"""Given to a tool as free text, it shows where the tool stores that."""
_TIME_STAMP = re.compile(
    r"(?:\d{4}[-/]\d\d[-/]\d\d[t ]\d\d:\d\d(?::\d\d)?|\d\d:\d\d:\d\d)(?:\.\d+)?(?:z|[+-]\d\d:?\d\d)?"
)
_WHOLE_DECIMAL = re.compile(r"(?<![\d.])(\d+)\.0+(?!\.?\d)")
_A_MINUTE = 60
_MILLISECONDS = 1000


def end_the_same(played: World, expected: World) -> bool:
    """Whether the tool calls of both worlds changed the same records in the same way."""
    return first_difference(played, expected) is None


def first_difference(played: World, expected: World) -> str | None:
    """The table and key of a record that differs, if one does."""
    marks = played.mechanics.marks
    earliest = min(played.started_at, expected.started_at) - _A_MINUTE
    comparer = _Comparer(marks, (*played.generated_ids, *expected.generated_ids), (earliest, time.time() + 1))
    unmatched = comparer.real_changes(played)
    for due in comparer.real_changes(expected):
        match = next((record for record in unmatched if comparer.same_record(due, record)), None)
        if match is None:
            return f"{due.table}/{due.key}"
        unmatched.remove(match)
    return f"{unmatched[0].table}/{unmatched[0].key}" if unmatched else None


@dataclass(frozen=True)
class _Comparer:
    marks: Marks
    generated_ids: tuple[str, ...]
    while_playing: tuple[float, float]
    """A time between these two is one that a tool read off the machine's clock."""

    def real_changes(self, world: World) -> list[ChangedRecord]:
        """Without those that only reorder a list or renew a time stamp. New free text is a change."""
        strict = _Comparer(self.marks.model_copy(update={"free_text": ()}), (), (0, 0))
        changed = world.changed_records()
        return [record for record in changed if not strict.same(record.was, record.now, (record.table, record.key))]

    def same_record(self, expected: ChangedRecord, played: ChangedRecord) -> bool:
        if expected.table != played.table or self._plain(expected.key) != self._plain(played.key):
            return False
        return self.same(expected.now, played.now, (expected.table, expected.key))

    def same(self, expected: Any, played: Any, path: Path) -> bool:
        if isinstance(expected, dict) and isinstance(played, dict):
            return self._same_fields(cast(dict[Any, Any], expected), cast(dict[Any, Any], played), path)
        if isinstance(expected, list | tuple | set) and isinstance(played, list | tuple | set):
            ours = list(cast(list[Any], expected))
            theirs = list(cast(list[Any], played))
            is_ordered = bool(mark_on(path, self.marks.ordered))
            return same_items(ours, theirs, lambda one, other: self.same(one, other, path), is_ordered)
        return self._same_leaf(expected, played, path)

    def _same_fields(self, expected: dict[Any, Any], played: dict[Any, Any], path: Path) -> bool:
        """A field that is null is as one that is left out."""
        if expected.keys() != played.keys():
            ours, theirs = (
                [pair for pair in fields.items() if self._counts(*pair, path)] for fields in (expected, played)
            )
            return same_items(ours, theirs, lambda one, other: self._same_field(one, other, path), is_ordered=False)
        return all(self.same(value, played[name], (*path, str(name))) for name, value in expected.items())

    def _counts(self, name: Any, value: Any, path: Path) -> bool:
        return value is not None and not mark_on((*path, str(name)), (*self.marks.free_text, *self.marks.time_stamps))

    def _same_field(self, expected: tuple[Any, Any], played: tuple[Any, Any], path: Path) -> bool:
        name = str(expected[0])
        return self._plain(name) == self._plain(str(played[0])) and self.same(expected[1], played[1], (*path, name))

    def _same_leaf(self, expected: Any, played: Any, path: Path) -> bool:
        if type(expected) is type(played) and expected == played:
            return True
        if mark_on(path, (*self.marks.free_text, *self.marks.time_stamps)):
            return True
        if is_number(expected) and is_number(played):
            return self._same_number(expected, played, path)
        if isinstance(expected, datetime) and isinstance(played, datetime):
            return self._same_text(expected.isoformat(), played.isoformat())
        if isinstance(expected, str) and (isinstance(played, str) or played is None):
            return self._same_text(expected, played)
        return False

    def _same_number(self, expected: float, played: float, path: Path) -> bool:
        if mark := mark_on(path, self.marks.decimals):
            return round(expected, self.marks.decimals[mark]) == round(played, self.marks.decimals[mark])
        earliest, latest = self.while_playing
        for unit in (1, _MILLISECONDS):
            if earliest and all(earliest * unit <= number <= latest * unit for number in (expected, played)):
                return True
        return same_number(expected, played)

    def _same_text(self, expected: str, played: str | None) -> bool:
        wanted = self._plain(expected)
        if ANY_TEXT in wanted:
            return _fits(wanted.split(ANY_TEXT), self._plain(played or ""))
        return played is not None and (wanted == self._plain(played) or same_values(expected, played))

    def _plain(self, text: str) -> str:
        for generated in self.generated_ids:
            text = text.replace(generated, "<generated>")
        text = _TIME_STAMP.sub(self._without_present_time, " ".join(text.casefold().split()))
        return _WHOLE_DECIMAL.sub(r"\1", text)

    def _without_present_time(self, stamp: re.Match[str]) -> str:
        written = stamp[0].upper().replace("/", "-")
        earliest, latest = self.while_playing
        for zone in (None, UTC):
            with suppress(ValueError, OverflowError, OSError):
                day = "" if "-" in written[:5] else f"{datetime.now(zone):%Y-%m-%d}T"
                moment = datetime.fromisoformat(day + written)
                if earliest <= moment.replace(tzinfo=moment.tzinfo or zone).timestamp() <= latest:
                    return "<now>"
        return stamp[0]


def _fits(parts: list[str], text: str) -> bool:
    """Whether the text is these parts in order, with anything between them."""
    first, *middle, last = (part.strip() for part in parts)
    if not text.startswith(first):
        return False
    place = len(first)
    for part in middle:
        place = text.find(part, place)
        if place < 0:
            return False
        place += len(part)
    return text[place:].endswith(last)
