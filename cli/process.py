"""Keeping a user's code from ending the command early, or from keeping it alive."""

import asyncio
import atexit
import os
import sys
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
SECONDS_TO_END = 2.0
_MOST_THREADS = 4096


class _UnawaitedThreads(ThreadPoolExecutor):
    """For `asyncio.to_thread`. A job that hangs neither takes another's place nor holds the report back."""

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=False, cancel_futures=cancel_futures)


def run_async(work: Coroutine[Any, Any, T], needs_selector_loop: bool = False) -> T:
    """As `asyncio.run`, except that `sys.exit` in a task only fails that task."""

    async def result(task: asyncio.Task[T]) -> T:
        return await task

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop if needs_selector_loop else None) as runner:
        loop = runner.get_loop()
        loop.set_default_executor(_UnawaitedThreads(_MOST_THREADS))
        task = loop.create_task(work)
        while not task.done():
            with suppress(SystemExit):
                runner.run(result(task))
    if isinstance(task.exception(), SystemExit):
        raise RuntimeError("sys.exit was called before the work was done.") from task.exception()
    return task.result()


def end_despite_threads(status: int) -> None:
    """Python waits at its end for every thread that is no daemon. If one is still there after a while, go anyway."""
    is_ending = threading.Event()

    def end() -> None:
        is_ending.wait()
        time.sleep(SECONDS_TO_END)
        if _lasting_threads():
            atexit._run_exitfuncs()  # pyright: ignore[reportPrivateUsage]
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            os._exit(status)

    if _lasting_threads():
        threading.Thread(target=end, daemon=True).start()
        # Unlike `atexit`, this hook comes before the wait.
        threading._register_atexit(is_ending.set)  # pyright: ignore


def _lasting_threads() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if not thread.daemon and thread is not threading.main_thread()]
