"""A user's function or class in either seat."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ...domains.tools import BackendDown, DomainFailed
from ...inputs.crashes import describe_exception, traceback_of
from ...inputs.errors import InputError
from ...inputs.keys import read_key
from ...inputs.threads import in_own_thread
from ...models.plain_json import storable
from ...models.time_limits import TimeLimit, result_of
from ...models.usage import Usage
from ..dialogue.seats import MAX_REPLY_CHARACTERS, DialogueOver, Seat, unusable
from .player import Abilities, InProcessMaker, Player, Setup


class PythonMaker(InProcessMaker):
    """Loads a user's code once, and makes a player of it for each dialogue."""

    abilities = Abilities(takes_audio=True)

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        if player.role.key_env:
            read_key(player.role.key_env)  # so that no crash shows it
        self._code = player.role.code()
        is_function = callable(self._code) and not inspect.isclass(self._code)
        if not is_function and not hasattr(self._code, "reply"):
            raise InputError(
                f"{player.role.reference}: should be a function of one `seat`, or a class with a `reply` method."
            )

    def make(self, seat: Seat) -> "PythonPlayer":
        role = self.player.role
        return PythonPlayer(self._code, role.params, role.timeout)


class PythonPlayer:
    """`code(seat) -> str`, or a class with such a `reply` method, made anew for each dialogue. Sync or async."""

    def __init__(self, code: Any, params: dict[str, Any], seconds: float | None) -> None:
        self._code = code
        self._params = params
        self._seconds = seconds
        self._reply: Callable[[Seat], Any] | None = None

    async def reply(self, seat: Seat) -> str:
        started = time.perf_counter()
        try:
            said = await guarded(self._ask(seat), self._seconds)
        except DialogueOver as over:
            if seat.side == "customer":
                over.ending = "customer_unusable"
            raise
        finally:
            seat.usage += Usage(calls=1, seconds=time.perf_counter() - started, cost=None)
        if not isinstance(said, str) or not said.strip():
            raise unusable(seat, f"returned {said!r:.80}, where some text was due")
        if len(said) > MAX_REPLY_CHARACTERS:
            raise unusable(seat, f"returned over {MAX_REPLY_CHARACTERS:,} characters")
        return storable(said)

    async def _ask(self, seat: Seat) -> Any:
        if self._reply is None:
            self._reply = await self._function()
        return await result_of(partial(self._reply, seat))

    async def _function(self) -> Callable[[Seat], Any]:
        """A class takes the role's parameters as it is made, and anything else with each seat."""
        if not inspect.isclass(self._code):
            return partial(getattr(self._code, "reply", self._code), **self._params)
        player_class: Any = self._code
        make: Callable[[], Any] = partial(player_class, **self._params)
        # An async class may need the event loop as it is made. Any other could block it.
        if inspect.iscoroutinefunction(player_class.reply):
            return make().reply
        return (await in_own_thread(make)).reply


async def guarded(work: Awaitable[Any], seconds: float | None) -> Any:
    """What a user's code returns. If it crashes or hangs, that ends its dialogue, as the agent's fault."""
    limit = TimeLimit(seconds, is_users=True)
    try:
        async with limit:
            return await work
    except (DialogueOver, BackendDown, DomainFailed):
        raise
    except (Exception, SystemExit, BaseExceptionGroup, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise  # the run is being stopped
        if limit.expired:
            hint = "; it blocked the event loop, so make it a plain `def`" if limit.blocked_the_loop else ""
            raise DialogueOver("agent_timeout", f"no reply within {seconds:g} s{hint}") from None
        raise DialogueOver("agent_crashed", describe_exception(error), traceback_of(error)) from error
