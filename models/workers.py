"""Running many jobs, a fixed number at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
SECONDS_BETWEEN_STARTS = 0.004
"""Workers that start together stay in step, and each then waits for all the others' share of the event loop."""


async def for_each(items: Iterable[T], job: Callable[[T], Awaitable[None]], concurrency: int) -> None:
    """Runs a job on each item, `concurrency` at a time.

    Draws items only as workers come free, so memory does not grow with their number.
    """
    remaining = iter(items)
    drained = asyncio.Event()

    async def work() -> None:
        for item in remaining:
            await job(item)
            await asyncio.sleep(0)  # a job that never waits would keep Ctrl-C out
        drained.set()

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(work())
                await asyncio.sleep(SECONDS_BETWEEN_STARTS)
                if drained.is_set():
                    break
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
