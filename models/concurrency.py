"""How many requests a server gets at once: as many as it will take."""

import asyncio
import math
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

_BACK_OFF_TO = 0.7


class ConcurrencyLimiter:
    """Limits how many requests are under way at once, to what a server can take.

    There is no limit at first. Each sign of overload lowers it, and every limit's worth of successes raises it by one.
    """

    def __init__(self) -> None:
        self.limit = math.inf
        self._under_way = 0
        self._times_lowered = 0
        self._room = asyncio.Condition()

    @asynccontextmanager
    async def slot(self) -> AsyncGenerator[int]:
        """Waits until there is room for one more request. Yields a ticket for `overloaded`."""
        if not self._has_room():
            async with self._room:
                await self._room.wait_for(self._has_room)
        self._under_way += 1
        try:
            yield self._times_lowered
        finally:
            self._under_way -= 1
            if self.limit < math.inf:
                async with self._room:
                    self._room.notify_all()

    def succeeded(self) -> None:
        self.limit += 1 / self.limit

    def overloaded(self, ticket: int) -> None:
        """Lowers the limit, unless it has been lowered since this request was sent."""
        if ticket == self._times_lowered:
            self.limit = max(1, _BACK_OFF_TO * min(self.limit, self._under_way))
            self._times_lowered += 1

    def _has_room(self) -> bool:
        return self._under_way + 1 <= self.limit


_LIMITERS = WeakValueDictionary[tuple[object, str, str], ConcurrencyLimiter]()


def limiter_for(url: str, model: str) -> ConcurrencyLimiter:
    """The limiter that all roles share when they use one model on one server."""
    return _LIMITERS.setdefault((asyncio.get_running_loop(), url, model), ConcurrencyLimiter())
