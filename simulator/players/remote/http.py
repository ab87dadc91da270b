"""An agent behind HTTP: one POST for each request."""

import asyncio
import ssl
from contextlib import suppress
from functools import cached_property
from typing import Any

import aiohttp

from ....inputs.errors import InputError
from ....models.connection import ATTEMPTS, LONGEST_RETRY_AFTER, wait_before
from ....models.errors import ServerError
from ....models.network import CONNECT_SECONDS, unreachable
from ....models.pacing import Pacer, pacer_for
from ....models.rate_limits import LONGEST_ASKED_WAIT, asked_wait
from ....models.time_limits import TimeLimit
from ...dialogue.seats import DialogueOver
from .address import MAX_MESSAGE_BYTES
from .turns import Stopwatch, TurnByTurn

_BUSY = (429, 502, 503, 504)
_NOT_REACHED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)


class HttpAgent(TurnByTurn):
    """What the agent does with a request is its own fault. A request that never reached it is not."""

    async def check_address(self) -> None:
        await super().check_address()
        if not self.address.proxy:
            return
        with suppress(aiohttp.ClientError, TimeoutError):  # it was reached, whatever it makes of a HEAD
            try:
                async with asyncio.timeout(2 * CONNECT_SECONDS):
                    await self._session.head(self.address.url)
            except _NOT_REACHED as error:
                raise InputError(str(self._not_reached(error))) from None

    async def exchange(self, request: dict[str, Any], stopwatch: Stopwatch) -> bytes:
        place = self._pacer.place()
        failures = 0
        while True:
            admission = await self._pacer.admit(place, tokens=0)
            stopwatch.restart()
            try:
                status, body, asked = await self._post(request)
            except _NOT_REACHED as error:
                failure = self._not_reached(error)
                asked = None
            except TimeoutError:
                raise DialogueOver("agent_timeout", f"no answer within {self.seconds:g} s") from None
            except aiohttp.ClientError as error:
                raise DialogueOver("agent_crashed", f"it broke off its answer ({type(error).__name__})") from None
            else:
                if 200 <= status < 300:
                    self._pacer.answered(admission, tokens=0, headers={})
                    return body
                failure = self._refusal(status, body)
            if failure.fault == "rate_limited":
                if (asked or 0) > LONGEST_ASKED_WAIT or not self._pacer.refused(admission, asked, {}, limit=None):
                    raise failure
                continue
            failures += 1
            if not failure.may_pass or failures == ATTEMPTS or (asked or 0) > LONGEST_RETRY_AFTER:
                raise failure
            await asyncio.sleep(wait_before(failures, asked))

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    async def _post(self, request: dict[str, Any]) -> tuple[int, bytes, float | None]:
        async with (
            TimeLimit(self.seconds),
            self._session.post(self.address.url, json=request, allow_redirects=False) as response,
        ):
            body = b""
            while len(body) <= MAX_MESSAGE_BYTES and (more := await response.content.readany()):
                body += more
            return response.status, body, asked_wait(response.headers)

    def _refusal(self, status: int, body: bytes) -> ServerError:
        """Raises DialogueOver if the agent itself is at fault."""
        said = f"{self.address.url} answered {status}: "
        said += self.address.without_key(body.decode(errors="replace"))[:300]
        if status in _BUSY:
            return ServerError("rate_limited" if status == 429 else "server_unreachable", said)
        if status >= 500:
            raise DialogueOver("agent_crashed", said)
        return ServerError("server_rejected", said)

    def _not_reached(self, error: Exception) -> ServerError:
        return unreachable(self.address.url, error, self.address.proxy)

    @cached_property
    def _pacer(self) -> Pacer:
        return pacer_for(self.address.url, self.address.key)

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        # A kept connection that the server had closed would look like a crash.
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True, ssl=ssl.create_default_context()),
            proxy=self.address.proxy,
            headers=self.address.headers,
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
