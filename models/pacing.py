"""Keeping the requests to one model within its rate limit, so that a limit slows a batch and loses nothing."""

import asyncio
import heapq
import time
from collections import deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import count
from weakref import WeakValueDictionary

from .errors import ServerError
from .rate_limits import LONGEST_ASKED_WAIT, Allowance, Unit, allowances_in

PATIENCE_SECONDS = 120.0
"""A limit by the minute has made room twice over in this time."""
FEWEST_REFUSALS_TO_GIVE_UP = 5
MOST_WRONG_WAITS = 100
SHORTEST_PAUSE = 0.05
LONGEST_PAUSE = 10.0
_LONGEST_ROUND_TRIP = 0.25
_REPLIES_REMEMBERED = 32
_GAP_OVER_SPACING = 0.9
_GAP_AFTER_REPLY = 0.95


@dataclass(frozen=True, slots=True)
class Admission:
    """When a request was let through, and how much had been by then, itself included."""

    at: float
    requests: int
    tokens: int
    pauses: int

    def total(self, unit: Unit) -> int:
        return self.tokens if unit == "tokens" else self.requests


@dataclass(frozen=True)
class Slowdown:
    """A limit that is holding requests back, for showing progress."""

    model: str
    limit: str | None
    seconds_to_next: float
    tokens_answered: int
    tokens_a_second: float | None


@dataclass
class _Stall:
    """From a refusal to the next reply."""

    since: float
    until: float = 0
    """The end of the latest pause."""
    refusals: int = 0


class Pacer:
    """Lets requests through in the order in which they were first made.

    Where headers state the limit, a request waits until the limit has room for it. A refusal pauses all of them,
    for the wait that it names or else a growing one. After it they are spaced a little closer than replies have
    been coming, and closer with each reply. A limit saves up a minute's worth, so waiting too long loses nothing.
    """

    def __init__(self, model: str) -> None:
        self.model = model
        self._places = count()
        self._queue: list[tuple[int, int, asyncio.Future[Admission]]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._latest = Admission(at=0, requests=0, tokens=0, pauses=0)
        self._stated: dict[Unit, tuple[Allowance, Admission]] = {}
        self._not_before = 0.0
        self._gap = 0.0
        self._pauses = 0
        self._stall: _Stall | None = None
        self._replies = deque[tuple[float, int]](maxlen=_REPLIES_REMEMBERED)
        self._tokens_answered = 0
        self._limit: str | None = None
        self.stopped_by: ServerError | None = None

    def place(self) -> int:
        """A request's place in the queue. It keeps it when it is refused, so that a large one is never starved."""
        return next(self._places)

    async def admit(self, place: int, tokens: int) -> Admission:
        """Waits until the request may be sent."""
        if self.stopped_by:
            raise self.stopped_by.again()
        if not self._queue and self._delay(tokens) <= 0:
            return self._let_through(tokens)
        turn: asyncio.Future[Admission] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (place, tokens, turn))
        self._release()
        return await turn

    def answered(self, admission: Admission, tokens: int, headers: Mapping[str, str]) -> None:
        """The request was within the limit."""
        now = time.monotonic()
        self._tokens_answered += tokens
        self._replies.append((now, self._tokens_answered))
        self._gap *= _GAP_AFTER_REPLY
        if self._stall:
            spacing = (now - self._replies[0][0]) / max(1, len(self._replies) - 1)
            paused = self._stall.until - self._stall.since
            self._gap = max(self._gap, min(self._gap + paused, _GAP_OVER_SPACING * spacing, LONGEST_PAUSE))
            self._stall = None
        self._note_limits(admission, headers)
        self._release()

    def refused(self, admission: Admission, asked: float | None, headers: Mapping[str, str], limit: str | None) -> bool:
        """The request was over the limit. Returns whether there is any point in sending it again."""
        now = time.monotonic()
        self._limit = limit or self._limit
        self._note_limits(admission, headers)
        if admission.pauses < self._pauses:  # it was on its way before the pause began, so it is no news
            return True
        if not self._stall:
            self._stall = _Stall(now)
        stall = self._stall
        stall.refusals += 1
        stalled = now - stall.since
        if stall.refusals >= FEWEST_REFUSALS_TO_GIVE_UP and stalled > PATIENCE_SECONDS:
            return False
        if asked and stall.refusals > MOST_WRONG_WAITS:
            return False
        if asked:
            pause = max(asked, min(stalled / 20, LONGEST_PAUSE))
        else:
            pause = min(max(SHORTEST_PAUSE, self._gap / 2, stalled / 2), LONGEST_PAUSE)
        self._pauses += 1
        stall.until = now + pause
        self._not_before = stall.until
        # So that the next refusal is back before another request follows it.
        self._gap = max(self._gap, min(now - admission.at, _LONGEST_ROUND_TRIP))
        return True

    def stop(self, error: ServerError) -> None:
        """Fails every request, waiting or yet to come, without sending it."""
        self.stopped_by = error
        for _, _, turn in self._queue:
            if not turn.done():
                turn.set_exception(error.again())
        self._queue.clear()

    def slowdown(self) -> Slowdown | None:
        """None while no request waits. Another thread may ask."""
        if not self._queue:
            return None
        replies = list(self._replies.copy())
        rate = None
        if len(replies) > 1:
            since, tokens_then = replies[0]
            rate = (self._tokens_answered - tokens_then) / (time.monotonic() - since)
        due = self._timer.when() - time.monotonic() if self._timer else 0
        return Slowdown(self.model, self._limit, max(0, due), self._tokens_answered, rate)

    def _note_limits(self, admission: Admission, headers: Mapping[str, str]) -> None:
        for allowance in allowances_in(headers):
            earlier = self._stated.get(allowance.unit)
            if not earlier or earlier[1].requests < admission.requests:
                self._stated[allowance.unit] = allowance, admission

    def _release(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while self._queue:
            _, tokens, turn = self._queue[0]
            if not turn.done():
                if (delay := self._delay(tokens)) > 0:
                    self._timer = asyncio.get_running_loop().call_later(delay, self._release)
                    return
                turn.set_result(self._let_through(tokens))
            heapq.heappop(self._queue)

    def _let_through(self, tokens: int) -> Admission:
        now = time.monotonic()
        self._not_before = now + self._gap
        self._latest = Admission(now, self._latest.requests + 1, self._latest.tokens + tokens, self._pauses)
        return self._latest

    def _delay(self, tokens: int) -> float:
        """The seconds until a request of this size may go."""
        ready_at = self._not_before
        for unit, (allowance, seen) in self._stated.items():
            # Our count of tokens is a guess, so waiting for a full bucket might be waiting for nothing.
            needed = min(tokens, allowance.limit / 2) if unit == "tokens" else 1
            taken_since = self._latest.total(unit) - seen.total(unit)
            room_at = seen.at + (needed + taken_since - allowance.remaining) / allowance.refill_a_second
            if room_at - seen.at > LONGEST_ASKED_WAIT:
                continue  # the service's refusal will say whether a quota is used up
            if room_at > max(ready_at, time.monotonic()):
                ready_at = room_at
                self._limit = str(allowance)
        return ready_at - time.monotonic()


_PACERS = WeakValueDictionary[Hashable, Pacer]()


def pacer_for(model: str, account: Hashable) -> Pacer:
    """The pacer that all roles share when they use one model on one account."""
    return _PACERS.setdefault((asyncio.get_running_loop(), model, account), Pacer(model))


def slowdowns() -> list[Slowdown]:
    """The limits that are holding requests back in this process."""
    pacers = (reference() for reference in _PACERS.valuerefs())
    found = [pacer.slowdown() for pacer in pacers if pacer]
    return [slowdown for slowdown in found if slowdown]
