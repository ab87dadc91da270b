"""Keeping a batch within a sum of money."""

import asyncio
from collections.abc import Awaitable, Callable


class Budget:
    """Stops starting work when a sum of money may not cover it.

    Work starts only if the money would cover it and all that is under way, each at the dearest cost so far.
    So that the first few cannot overshoot together, no more are ever under way than have finished.
    """

    def __init__(self, dollars: float, spent: float = 0) -> None:
        self.dollars = dollars
        self.spent = spent
        self.is_used_up = False
        self._met_unknown_cost = False
        self._dearest = 0.0
        self._under_way = 0
        self._finished = 0
        self._changed = asyncio.Condition()
        self._in_order = asyncio.Lock()

    @property
    def why_used_up(self) -> str:
        if self._met_unknown_cost:
            return (
                "--max-cost cannot be kept, as the cost of a dialogue is unknown: it was played or judged without "
                "a price, or its server did not count all its tokens. Leave --max-cost out to go on."
            )
        return f"${self.spent:.2f} is spent, and more would risk going over --max-cost."

    async def spend_on(self, work: Callable[[], Awaitable[float | None]]) -> None:
        """`work` returns what it cost. If that is unknown, nothing more is started."""
        async with self._in_order, self._changed:
            await self._changed.wait_for(lambda: self._has_room() or not self._under_way)
            self.is_used_up = not self._has_room()
            if self.is_used_up:
                return
            self._under_way += 1
        cost = await work()
        async with self._changed:
            self._under_way -= 1
            if cost is None:
                self._met_unknown_cost = True
                self.is_used_up = True
            elif cost:  # what was free, as a cached dialogue is, says nothing of what the next will cost
                self._finished += 1
                self.spent += cost
                self._dearest = max(self._dearest, cost)
            self._changed.notify_all()

    def _has_room(self) -> bool:
        expected = self.spent + (self._under_way + 1) * self._dearest
        affordable = self.spent < self.dollars and expected <= self.dollars
        return affordable and not self.is_used_up and self._under_way < max(1, self._finished)
