"""Keeping many tallies small. Most of one equals part of another, so equal parts become one object."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypeVar

from ...simulator.records.dialogue import AXES, Scenario
from .count import Count
from .tally import Tally

T = TypeVar("T")
_MOST_REMEMBERED = 20_000
_ALL_AXES = set[str](AXES)


class Sharing:
    """No tally's parts are ever changed, so they can be shared."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}

    def tally(self, tally: Tally) -> Tally:
        """An equal tally."""
        axes = {axis: self._one(getattr(tally.scenario, axis)) for axis in AXES}
        return replace(
            tally,
            scenario=Scenario.model_construct(_ALL_AXES, **axes),
            counts=self.counts(tally.counts),
            open=self._dict(tally.open),
            statuses=self._dict(tally.statuses),
            decided_by=self._dict(tally.decided_by),
            fields_matched=self._dict(tally.fields_matched),
            usage=tally.usage or self._dict({}),
            tags=self._one(tally.tags),
        )

    def counts(self, counts: dict[str, Count]) -> dict[str, Count]:
        """Equal counts."""
        key = ("counts", *counts.items())
        return self._known.get(key) or self._keep(key, {name: self._one(count) for name, count in counts.items()})

    def _dict(self, values: dict[str, T]) -> dict[str, T]:
        key = ("dict", *values.items())
        return self._known[key] if key in self._known else self._keep(key, values)

    def _one(self, value: T) -> T:
        return self._known[value] if value in self._known else self._keep(value, value)

    def _keep(self, key: Any, value: T) -> T:
        if len(self._known) >= _MOST_REMEMBERED:
            self._known.clear()
        self._known[key] = value
        return value
