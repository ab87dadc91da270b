"""Time limits that charge nobody for an event loop which someone else has blocked.

A blocking call in a user's `async def` stops every dialogue. The others' clocks stop with it. Its own runs on, and when
its time is up, a signal breaks the call off. That takes the main thread, and a system with signals.
"""

import asyncio
import inspect
import signal
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from types import TracebackType
from typing import Any, Self
from weakref import WeakKeyDictionary

from ..inputs.threads import in_own_thread

SECONDS_BETWEEN_LOOKS = 0.1
"""A loop that is later than this counts as blocked."""


class _BrokenOff(BaseException):
    """Raised inside a blocking call whose time is up. It is no Exception, so that a retry does not swallow it."""


class _LoopWatch:
    """Adds up how long one event loop has been blocked, while any limit needs to know."""

    def __init__(self) -> None:
        self.limits = 0
        self._blocked = 0.0
        self._due: float | None = None

    def blocked_seconds(self) -> float:
        return self._blocked + self.lateness()

    def lateness(self) -> float:
        due = self._due
        late = 0.0 if due is None else time.monotonic() - due
        return late if late > SECONDS_BETWEEN_LOOKS else 0.0

    def start(self) -> None:
        self.limits += 1
        if self._due is None:
            self._look()

    def _look(self) -> None:
        self._blocked += self.lateness()
        self._due = None
        if self.limits:
            self._due = time.monotonic() + SECONDS_BETWEEN_LOOKS
            asyncio.get_running_loop().call_later(SECONDS_BETWEEN_LOOKS, self._look)


_watches = WeakKeyDictionary[asyncio.AbstractEventLoop, _LoopWatch]()
_users_limits: set["TimeLimit"] = set()
_running_under = ContextVar["TimeLimit | None"]("running_under", default=None)


class TimeLimit:
    """As `asyncio.timeout`. With `is_users`, the block runs a user's code, which may itself block the loop."""

    def __init__(self, seconds: float | None, is_users: bool = False) -> None:
        self._seconds = seconds
        self._is_users = is_users
        self._timer: asyncio.TimerHandle | None = None
        self._own_blocking = 0.0
        self._timeout = asyncio.timeout(None)
        self.expired = False
        self.watch = _watches.setdefault(asyncio.get_running_loop(), _LoopWatch())

    async def __aenter__(self) -> Self:
        await self._timeout.__aenter__()
        self.watch.start()
        self._started = time.monotonic()
        self._blocked_at_start = self.watch.blocked_seconds()
        self._check()
        if self._is_users:
            self._token = _running_under.set(self)
            if threading.current_thread() is threading.main_thread():
                _watch_main_thread()
                _users_limits.add(self)
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, frames: TracebackType | None
    ) -> None:
        if self._is_users:
            _users_limits.discard(self)
            _running_under.reset(self._token)
        if self._timer:
            self._timer.cancel()
        self.watch.limits -= 1
        await self._timeout.__aexit__(kind, error, frames)
        if self.expired and kind is not asyncio.CancelledError and self._own_blocking:
            raise TimeoutError from None

    @property
    def blocked_the_loop(self) -> bool:
        return self._own_blocking > 0

    def note_blocking(self) -> None:
        """Called from inside the blocking call."""
        self._own_blocking += SECONDS_BETWEEN_LOOKS
        if self in _users_limits and self._seconds_left() <= 0:
            self.expired = True
            raise _BrokenOff

    def _seconds_left(self) -> float:
        if self._seconds is None:
            return float("inf")
        by_others = max(0, self.watch.blocked_seconds() - self._blocked_at_start - self._own_blocking)
        return self._seconds - (time.monotonic() - self._started - by_others)

    def _check(self) -> None:
        if self._seconds is None:
            return
        loop = asyncio.get_running_loop()
        left = self._seconds_left()
        if left > 0:
            self._timer = loop.call_later(left, self._check)
        else:
            self.expired = True
            self._timeout.reschedule(loop.time())


@cache
def _watch_main_thread() -> None:
    """SIGURG is ignored by default, and hardly ever used. A handler runs in the context of the code it interrupts."""
    if not hasattr(signal, "pthread_kill") or signal.getsignal(signal.SIGURG) != signal.SIG_DFL:
        return
    main = threading.get_ident()

    def on_signal(*_: object) -> None:
        limit = _running_under.get()
        if limit and limit.watch.lateness():
            limit.note_blocking()

    def watch() -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            if any(limit.watch.lateness() for limit in _users_limits.copy()):
                signal.pthread_kill(main, signal.SIGURG)

    signal.signal(signal.SIGURG, on_signal)
    threading.Thread(target=watch, daemon=True).start()


async def result_of(job: Callable[[], Any]) -> Any:
    """Runs a user's function: an async one on this loop, and any other in a thread of its own."""
    returned = job() if inspect.iscoroutinefunction(job) else await in_own_thread(job)
    return await returned if inspect.isawaitable(returned) else returned


async def result_within(seconds: float | None, job: Callable[[], Any]) -> Any:
    """`result_of`, or a TimeoutError."""
    limit = TimeLimit(seconds, is_users=True)
    try:
        async with limit:
            return await result_of(job)
    except TimeoutError:
        if limit.expired:
            raise TimeoutError(f"no answer within {seconds:g} s") from None
        raise
