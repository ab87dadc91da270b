"""Giving freed memory back to the system."""

import ctypes
import sys
import time

_SECONDS_BETWEEN = 1.0


class Trimmer:
    """Gives freed memory back to the system, at most once a second.

    glibc keeps all that each thread has ever freed, which for speech models grows by a gigabyte over a batch.
    """

    def __init__(self) -> None:
        self._trim = None
        if sys.platform == "linux":
            self._trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
        self._last = 0.0

    def now_and_then(self) -> None:
        if self._trim and time.monotonic() - self._last > _SECONDS_BETWEEN:
            self._last = time.monotonic()
            self._trim(0)
