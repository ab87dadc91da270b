"""Running a user's blocking code in a thread of its own. In a pool, one that hangs would keep its place for ever."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from .crashes import describe_exception

T = TypeVar("T")


def start_thread(job: Callable[[], T]) -> Future[T]:
    """Starts the job. `sys.exit` in it becomes an ordinary exception."""
    done = Future[T]()

    def work() -> None:
        if not done.set_running_or_notify_cancel():
            return
        try:
            done.set_result(job())
        except BaseException as error:
            if isinstance(error, StopIteration) or not isinstance(error, Exception):  # a future can carry neither
                error = RuntimeError(describe_exception(error)).with_traceback(error.__traceback__)
            done.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return done


def in_own_thread(job: Callable[[], T]) -> asyncio.Future[T]:
    """`start_thread`, to be awaited."""
    return asyncio.wrap_future(start_thread(job))
