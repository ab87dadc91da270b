"""A call's time: seconds since it began, in frames of 20 ms."""

import asyncio
import threading
import time
from collections.abc import Callable
from itertools import count
from typing import Protocol

from ..channels.voice_activity import FRAME_SECONDS

OnFrame = Callable[[float], None]
"""Is given the time at which the frame was due."""


class Clock(Protocol):
    """Tells the time, and paces the frames."""

    @property
    def now(self) -> float: ...

    def start_frames(self, on_frame: OnFrame) -> None: ...

    def stop_frames(self) -> None: ...

    async def next_frame(self) -> None:
        """Lets about one frame's time pass."""
        ...


class RealClock:
    """Its frames run in a thread, so that a busy event loop never shifts them."""

    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._stopped = threading.Event()

    @property
    def now(self) -> float:
        return time.perf_counter() - self._began

    def start_frames(self, on_frame: OnFrame) -> None:
        threading.Thread(target=self._pace, args=(on_frame, self.now), daemon=True).start()

    def stop_frames(self) -> None:
        self._stopped.set()

    async def next_frame(self) -> None:
        await asyncio.sleep(FRAME_SECONDS)

    def _pace(self, on_frame: OnFrame, first: float) -> None:
        for frame in count(1):
            due = first + frame * FRAME_SECONDS
            if self._stopped.wait(max(0, due - self.now)):
                return
            on_frame(due)


class VirtualClock:
    """Time passes only while the call waits for it, so all work takes none, and every run gives the same times."""

    def __init__(self) -> None:
        self._frames = 0
        self._on_frame: OnFrame | None = None

    @property
    def now(self) -> float:
        return self._frames * FRAME_SECONDS

    def start_frames(self, on_frame: OnFrame) -> None:
        self._on_frame = on_frame

    def stop_frames(self) -> None:
        self._on_frame = None

    async def next_frame(self) -> None:
        self._frames += 1
        if self._on_frame:
            self._on_frame(self.now)
        await asyncio.sleep(0)
