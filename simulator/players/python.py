"""A user's function or class in either seat."""

import asyncio
import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from ...domains.tools import BackendDown
from ...inputs.errors import InputError
from ...inputs.user_code import describe_exception
from ...models.plain_json import storable
from ...models.usage import Usage
from ..dialogue.seats import MAX_REPLY_CHARACTERS, DialogueOver, Seat
from ..records.dialogue import AgentFault


class PythonPlayer:
    """`code(seat) -> str`, or a class with such a `reply` method, made anew for each dialogue. Sync or async."""

    def __init__(self, code: Any, params: dict[str, Any], seconds: float) -> None:
        self._code = code
        self._params = params
        self._seconds = seconds
        self._reply: Any = None

    async def reply(self, seat: Seat) -> str:
        started = time.perf_counter()
        try:
            said = await guarded(self._ask(seat), self._seconds)
        except DialogueOver as over:
            raise (over if seat.side == "agent" else DialogueOver("customer_unusable", str(over))) from over.__cause__
        finally:
            seat.usage += Usage(calls=1, seconds=time.perf_counter() - started, cost=None)
        if not isinstance(said, str) or not said.strip():
            raise _blame(seat, "agent_unusable", f"returned {said!r:.80}, where some text was due")
        if len(said) > MAX_REPLY_CHARACTERS:
            raise _blame(seat, "agent_unusable", f"returned over {MAX_REPLY_CHARACTERS:,} characters")
        return storable(said)

    async def _ask(self, seat: Seat) -> Any:
        if self._reply is None:
            code = self._code
            is_async = inspect.iscoroutinefunction(getattr(self._code, "reply", None))
            make = partial(code, **self._params)
            # An async class may need the event loop as it is made. Any other could block it.
            player = code if not inspect.isclass(code) else make() if is_async else await in_own_thread(make)
            self._reply = getattr(player, "reply", player)
        reply: Any = self._reply
        params = {} if inspect.isclass(self._code) else self._params
        if inspect.iscoroutinefunction(reply):
            return await reply(seat, **params)
        said = await in_own_thread(lambda: reply(seat, **params))
        return await said if inspect.isawaitable(said) else said


async def guarded(work: Awaitable[Any], seconds: float | None) -> Any:
    """What a user's code returns. If it crashes or hangs, that ends its dialogue, as the agent's fault."""
    limit = asyncio.timeout(seconds)
    try:
        async with limit:
            return await work
    except (DialogueOver, BackendDown):
        raise
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise  # the run is being stopped
        if limit.expired():
            raise DialogueOver("agent_timeout", f"no reply within {seconds:g} s") from None
        raise DialogueOver("agent_crashed", describe_exception(error)) from error


def check_player(code: Any, reference: str) -> Any:
    if not (hasattr(code, "reply") or (callable(code) and not inspect.isclass(code))):
        raise InputError(f"{reference}: should be a function of one `seat`, or a class with a `reply` method.")
    return code


def in_own_thread(job: Callable[[], Any]) -> asyncio.Future[Any]:
    """Not a pool's thread: a function that hangs would keep that from others, and the program from ending."""
    done = Future[Any]()

    def work() -> None:
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(job())
            except (Exception, SystemExit) as error:
                # A future can carry neither of these two.
                odd = isinstance(error, SystemExit | StopIteration)
                done.set_exception(RuntimeError(describe_exception(error)) if odd else error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(done)


def _blame(seat: Seat, fault: AgentFault, detail: str) -> DialogueOver:
    return DialogueOver(fault if seat.side == "agent" else "customer_unusable", detail)
