"""JSON files of any size, read one object at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError
from .files import MAX_BYTES, MEGABYTE, check_size, open_text

_SPACE = re.compile(r"\s*")
_SEPARATORS = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def read_values(path: Path, without: str = "") -> Iterator[tuple[str, Any, int]]:
    """Each value of a file, and each item of those that are lists, with its place and its number there, or 0.

    The list under an object's key `without` comes back empty, so it may be of any size. `read_list` gives its items.
    """
    with open_text(path) as file:
        cursor = _Cursor(file, path)
        while first := cursor.peek(_SEPARATORS):
            if first == "[":
                for number, (place, item) in enumerate(cursor.items(), 1):
                    yield place, item, number
            elif first == "{":
                yield cursor.place, _object_without(cursor, without), 0
            else:
                yield cursor.place, cursor.value(), 0


def read_list(path: Path, key: str) -> Iterator[tuple[str, Any]]:
    """Each item of the list under one key of the file's object, with its place."""
    with open_text(path) as file:
        cursor = _Cursor(file, path)
        cursor.peek()
        for name in cursor.keys():  # noqa: SIM118
            if name == key and cursor.peek() == "[":
                yield from cursor.items()
            else:
                cursor.value()


def _object_without(cursor: "_Cursor", without: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name in cursor.keys():  # noqa: SIM118
        if name == without and cursor.peek() == "[":
            for _ in cursor.items():
                pass
            found[name] = []
        else:
            found[name] = cursor.value()
    return found


class _Cursor:
    """A place in a file, with only the text that follows it in memory."""

    def __init__(self, file: TextIO, path: Path) -> None:
        self._file = file
        self._path = path
        self._text = ""
        self._at = 0
        self._line = 1

    @property
    def place(self) -> str:
        return f"{self._path}, line {self._line}"

    def peek(self, skipping: re.Pattern[str] = _SPACE) -> str:
        """The next character that counts. Empty at the end of the file."""
        while True:
            skipped = skipping.match(self._text, self._at)
            assert skipped
            self._move_to(skipped.end())
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_within_text = "\n" in self._text[error.pos :]  # no token of JSON spans lines
                if is_within_text or not self._read_on():
                    raise self._not_json(error.msg) from None
            except (ValueError, RecursionError):
                raise self._not_json("nested too deeply or too large") from None
            else:
                may_go_on = len(self._text) - end < len("e+1")  # as a number may
                if not may_go_on or not self._read_on():
                    check_size(value, self.place)
                    self._move_to(end)
                    return value

    def items(self) -> Iterator[tuple[str, Any]]:
        for number, _ in enumerate(self._until("]"), 1):
            yield f"{self.place}, entry {number}", self.value()

    def keys(self) -> Iterator[str]:
        """The caller reads each key's value."""
        for _ in self._until("}"):
            name = self.value()
            if not isinstance(name, str) or self.peek() != ":":
                raise self._not_json("a key in quotes and a colon are due")
            self._move_to(self._at + 1)
            yield name

    def _until(self, closing: str) -> Iterator[None]:
        opened = self.place
        self._move_to(self._at + 1)
        while (following := self.peek(_SEPARATORS)) != closing:
            if not following:
                raise InputError(f"{opened}: not valid JSON: the file ends before its {closing}. Copy all of it.")
            yield
        self._move_to(self._at + 1)

    def _move_to(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end

    def _read_on(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_BYTES:
            raise InputError(f"{self.place}: one entry is larger than the limit of {MAX_BYTES // MEGABYTE} MB.")
        more = self._file.read(max(held, MEGABYTE))
        if more:
            self._text = self._text[self._at :] + more
            self._at = 0
        return bool(more)

    def _not_json(self, reason: str) -> InputError:
        return InputError(f"{self.place}: not valid JSON: {reason}.")
