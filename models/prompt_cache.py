"""Ordering requests so that a provider's prompt cache can serve them."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import asynccontextmanager

from .messages import ChatMessage, TextMessage

_OPENINGS_REMEMBERED = 4096


class SharedOpenings:
    """Holds back requests that open alike until the first of them is answered.

    A cache holds a prompt only once it has been answered, so requests that are sent together each pay in full.
    """

    def __init__(self) -> None:
        self._answered = OrderedDict[int, asyncio.Event]()

    @asynccontextmanager
    async def after_the_first(self, messages: Sequence[ChatMessage]) -> AsyncGenerator[None]:
        """Enters when the first request with each of these messages' openings has been answered, or is this one."""
        own = asyncio.Event()
        firsts: list[asyncio.Event] = []
        for opening in _openings(messages):
            firsts.append(self._answered.setdefault(opening, own))
            self._answered.move_to_end(opening)
        while len(self._answered) > _OPENINGS_REMEMBERED:
            self._answered.popitem(last=False)
        try:
            for first in firsts:
                if first is not own:
                    await first.wait()
            yield
        finally:
            own.set()


def _openings(messages: Sequence[ChatMessage]) -> Iterator[int]:
    """A hash of the prompt up to each of its cache points."""
    before = 0
    for message in messages:
        if isinstance(message, TextMessage):
            yield from (hash((before, message.text[:point])) for point in message.cache_points)
        before = hash((before, message.text))
