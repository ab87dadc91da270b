"""Whether some words refer to a value. People name an item or a card, and seldom its id."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast

from ...models.plain_json import plain_json
from ...simulator.language.normaliser import sentences
from ...values.equality import is_number, leaves
from ...values.matching import was_heard
from ..judging.case import Case

_NAMED_ID = re.compile(r"([a-z]+(?:_[a-z]+)*)_\d+")
_SHORTEST_DESCRIPTION = 3
_SAYS_NOTHING = ("status", "currency", "country")


class Mentions:
    """Knows, from a dialogue's tool results, how each id can be described."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def refers_to(self, text: str, value: str, rival: str | None = None) -> bool:
        """Whether the text has the value, or something that tells its record from the rival's."""
        return any(was_heard(name, text) for name in self._names(value, rival))

    def sentence_with(self, text: str, value: str, rival: str | None = None) -> str:
        """The first sentence that refers to the value, or else the whole text."""
        return next((sentence for sentence in sentences(text) if self.refers_to(sentence, value, rival)), text)

    def name_of(self, value: str) -> str | None:
        """What people call the record with this id."""
        return next((text for field, text in self._records.get(value, ()) if field in ("name", "title")), None)

    def described(self, value: str) -> str:
        """The value with its name, if it has one."""
        name = self.name_of(value)
        return f"{value} ({name})" if name else value

    def _names(self, value: str, rival: str | None) -> list[str]:
        if rival is None:
            return [value, *filter(None, [self.name_of(value)])]
        shared = self._descriptions(rival)
        return [value, *(name for name in self._descriptions(value) if name not in shared)]

    def _descriptions(self, value: str) -> list[str]:
        found = [text.replace("_", " ") for _, text in self._records.get(value, ())]
        if named := _NAMED_ID.fullmatch(value):
            found.append(named[1].replace("_", " "))
        return found

    @cached_property
    def _records(self) -> dict[str, list[tuple[str, str]]]:
        """For each id, the fields of the first record that it is the id of."""
        found: dict[str, list[tuple[str, str]]] = {}
        for call in self._case.calls():
            for record in _objects(plain_json(call.result)):
                if any(isinstance(field, list) for field in record.values()) or "amount" in record:
                    continue  # an order or a payment has the ids of other things than itself
                for key, value in record.items():
                    if _is_id_field(key) and isinstance(value, str):
                        found.setdefault(value, _describing(record))
        return found


def _objects(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        record = cast(dict[str, Any], data)
        yield record
        for value in record.values():
            yield from _objects(value)
    elif isinstance(data, list):
        for item in cast(list[Any], data):
            yield from _objects(item)


def _is_id_field(name: str) -> bool:
    return name == "id" or name.endswith("_id")


def _describing(record: dict[str, Any]) -> list[tuple[str, str]]:
    """Words and prices. A whole number is too common in speech to point at a record."""
    fields = {key: value for key, value in record.items() if not _is_id_field(key) and key not in _SAYS_NOTHING}
    plain = {key: value for key, value in fields.items() if not is_number(value) or value % 1}
    return [(name, text) for name, text in leaves(plain) if len(text) >= _SHORTEST_DESCRIPTION and text != "yes"]
