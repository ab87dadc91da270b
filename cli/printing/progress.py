"""How far a long job is, what holds it back, and how long it will take."""

import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from ...inputs.text import harmless
from ...models.pacing import Slowdown, slowdowns
from .terminal import tell

_SECONDS_BETWEEN_LINES = 15
_SECONDS_BETWEEN_LOOKS = 0.25
ExpectedTokens = Callable[[], dict[str, int]]
"""A guess at the tokens that the job will send to each model."""


@dataclass
class _Job:
    total: int
    free: int
    """How many of the items take no time."""
    expected_tokens: ExpectedTokens
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self) -> None:
        self.done += 1

    def remark(self, limits: list[Slowdown]) -> str:
        parts = [_limit_in_words(limit) for limit in limits]
        if (left := self._seconds_left(limits)) is not None:
            left = max([left, *(limit.seconds_to_next for limit in limits)])
            parts.insert(0, f"about {_duration(left)} left")
        return "; ".join(parts)

    def _seconds_left(self, limits: list[Slowdown]) -> float | None:
        """Under a limit, all that is under way ends at about the same time, so tokens say more than items do."""
        guesses: list[float] = []
        for limit in limits:
            to_send = self.expected_tokens().get(limit.model, 0) - limit.tokens_answered
            if to_send > 0 and limit.tokens_a_second:
                guesses.append(to_send / limit.tokens_a_second)
        worked = self.done - self.free
        if worked > 0 and (not guesses or worked >= self.total - self.done):
            return (time.monotonic() - self.started) * (self.total - self.done) / worked
        return max(guesses, default=None)


@contextmanager
def progress(
    what: str, total: int, free: int = 0, expected_tokens: ExpectedTokens = dict[str, int]
) -> Generator[Callable[[], None]]:
    """A bar on a terminal, and a line now and then in a log. Yields the function to call after each item."""
    job = _Job(total, free, expected_tokens)
    show = _show_bar if sys.stderr.isatty() else _log_lines
    with _in_background(partial(show, what, job)):
        yield job.advance


def telling_of_limits() -> AbstractContextManager[None]:
    """For requests that have no progress bar, so that a wait for a rate limit does not look like a hang."""
    return _in_background(_tell_limits)


@contextmanager
def _in_background(watch: Callable[[threading.Event], None]) -> Generator[None]:
    over = threading.Event()
    watcher = threading.Thread(target=watch, args=(over,), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()


def _tell_limits(over: threading.Event) -> None:
    told: set[str] = set()
    while not over.wait(_SECONDS_BETWEEN_LOOKS):
        for limit in slowdowns():
            if limit.model not in told:
                told.add(limit.model)
                tell(_limit_in_words(limit))


def _show_bar(what: str, job: _Job, over: threading.Event) -> None:
    remark = TextColumn("{task.description}", markup=False)
    columns = (what, BarColumn(bar_width=20), MofNCompleteColumn(), remark)
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=job.total)
        while not over.wait(_SECONDS_BETWEEN_LOOKS):
            bar.update(task, completed=job.done, description=harmless(job.remark(slowdowns())), refresh=True)


def _log_lines(what: str, job: _Job, over: threading.Event) -> None:
    """A limit is told as soon as it is met."""
    last = time.monotonic()
    told: set[tuple[str, str | None]] = set()
    while not over.wait(_SECONDS_BETWEEN_LOOKS):
        limits = slowdowns()
        new = {(limit.model, limit.limit) for limit in limits} - told
        if new or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            told |= new
            tell("; ".join(filter(None, [f"{what}: {job.done} of {job.total}", job.remark(limits)])))


def _limit_in_words(limit: Slowdown) -> str:
    size = f" of {limit.limit}" if limit.limit else ""
    wait = f", next request in {_duration(limit.seconds_to_next)}" if limit.seconds_to_next >= 1 else ""
    return f"{limit.model} is at its rate limit{size}{wait}"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"
