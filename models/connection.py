"""Requests to one server: waiting for its limits, time limits, and trying again."""

import asyncio
import json
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..inputs.keys import HIDDEN, SHORTEST_KEY
from .apis.codec import Codec
from .concurrency import ConcurrencyLimiter, limiter_for
from .endpoints import Endpoint
from .errors import ServerError
from .messages import Api
from .network import CONNECT_SECONDS, proxy_for, unreachable
from .pacing import Admission, Pacer, pacer_for
from .rate_limits import limit_named_in
from .refusals import Refusal
from .sdks import async_client, sdk_module
from .time_limits import TimeLimit

ATTEMPTS = 6
ATTEMPTS_AFTER_SILENCE = 3
FIRST_WAIT = 0.5
LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 120.0
BYTES_A_TOKEN = 4
_OVERLOADED = (503, 529)
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)


@dataclass(frozen=True, slots=True)
class Answer:
    """The body that a server answered with, and what it took to get it."""

    body: Any
    seconds: float
    """Of the attempt that was answered."""
    retries: int


class _Failed(Exception):
    def __init__(self, error: ServerError, refusal: Refusal | None = None) -> None:
        self.error = error
        self.refusal = refusal


@dataclass
class _Attempts:
    """How often one request has failed in ways that count. A rate limit is none of them."""

    allowed: int
    failed: int = 0
    silent: int = 0

    def wait_after(self, failure: _Failed) -> float | None:
        """The seconds before the next attempt, or None if there is to be none."""
        self.failed += 1
        if failure.error.fault == "server_timeout":
            self.silent += 1
        asked = failure.refusal.wait if failure.refusal else None
        used_up = self.failed == self.allowed or self.silent == ATTEMPTS_AFTER_SILENCE
        if used_up or not failure.error.may_pass or (asked or 0) > LONGEST_RETRY_AFTER:
            return None
        return wait_before(self.failed, asked)


class Connection:
    """Sends one model's requests to its server, within the server's limits, and tries again when one fails."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._clients: dict[Api, Any] = {}

    @property
    def lost_access(self) -> ServerError | None:
        """Why no more requests are sent, if none are."""
        return self._pacer.stopped_by

    async def post(self, codec: Codec, body: Mapping[str, Any], seconds: float, attempts: int = ATTEMPTS) -> Answer:
        """Sends a request until it is answered.

        `seconds` limits each attempt, and no waiting counts in it. Raises ServerError when trying is pointless.
        """
        content = _ENCODER.encode(body).encode()
        tokens = len(content) // BYTES_A_TOKEN
        place = self._pacer.place()
        tried = _Attempts(attempts)
        retries = 0
        while True:
            admission = await self._pacer.admit(place, tokens)
            try:
                answer, headers, taken = await self._attempt(codec, content, seconds)
            except _Failed as failure:
                failure.error.retries = retries
                await self._wait_or_give_up(failure, admission, tried)
                retries += 1
            else:
                self._pacer.answered(admission, tokens, headers)
                return Answer(answer, taken, retries)

    async def look_up(self, codec: Codec, path: str) -> Any:
        """What the server says of itself, or None. A path that starts with `..` lies beside the API's."""
        url = path
        if path.startswith(".."):
            url = self.endpoint.url.removesuffix("/v1") + path.removeprefix("..")
        with suppress(sdk_module(codec.sdk).APIError, TimeoutError, ValueError):
            async with asyncio.timeout(CONNECT_SECONDS / 2):
                return await self._client(codec).get(url, cast_to=object)
        return None

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    async def _wait_or_give_up(self, failure: _Failed, admission: Admission, tried: _Attempts) -> None:
        error = failure.error
        refusal = failure.refusal
        if refusal and error.fault == "rate_limited" and error.may_pass:
            limit = limit_named_in(refusal.words, refusal.details)
            if self._pacer.refused(admission, refusal.wait, refusal.headers, limit):
                return
            error.fix = "It let no request through, however long it was given. This one may be larger than the limit."
        elif error.is_lost_access:
            self._pacer.stop(error)
        elif (wait := tried.wait_after(failure)) is not None:
            await asyncio.sleep(wait)
            return
        raise error from None

    async def _attempt(self, codec: Codec, content: bytes, seconds: float) -> tuple[Any, dict[str, str], float]:
        """The reply's body and headers, and the seconds that it took."""
        client = self._client(codec)
        async with self._limiter.slot() as ticket:
            started = time.perf_counter()
            try:
                answer, headers = await self._send(client, codec, content, seconds)
            except _Failed as failure:
                if failure.error.status in _OVERLOADED or failure.error.fault == "server_timeout":
                    self._limiter.overloaded(ticket)
                raise
            self._limiter.succeeded()
        return answer, headers, time.perf_counter() - started

    async def _send(self, client: Any, codec: Codec, content: bytes, seconds: float) -> tuple[Any, dict[str, str]]:
        import httpx2

        sdk = sdk_module(codec.sdk)
        endpoint = self.endpoint
        url = endpoint.for_api(codec.api).url + codec.path  # the SDK takes long to join them
        try:
            async with TimeLimit(seconds):
                # Bytes through `post` skip the SDK's two walks over the request, which take most of its CPU time.
                response = await client.post(url, content=content, cast_to=httpx2.Response)
        except TimeoutError:
            raise _Failed(ServerError("server_timeout", f"{endpoint.url} gave no reply in {seconds:g} s")) from None
        except sdk.APIStatusError as error:
            refusal = Refusal.read(error.status_code, error.response.text, dict(error.response.headers.items()))
            raise _Failed(refusal.explain(endpoint), refusal) from None
        except (sdk.APIError, ValueError) as error:
            raise _Failed(unreachable(endpoint.url, error, proxy_for(endpoint.url))) from None
        headers = dict(response.headers.items())
        return self._body_of(response, codec, headers), headers

    def _body_of(self, response: Any, codec: Codec, headers: dict[str, str]) -> Any:
        content: bytes = response.content
        key = self.endpoint.key
        if key and len(key) >= SHORTEST_KEY:  # a proxy, or a model that was shown it, may echo it
            content = content.replace(key.encode(), HIDDEN.encode())
        try:
            body = json.loads(content)
        except (ValueError, RecursionError):
            if "json" not in headers.get("content-type", ""):
                return response.text
            raise _Failed(ServerError("server_unreachable", f"{self.endpoint.url} broke off its reply", 502)) from None
        with suppress(LookupError, TypeError, AttributeError):  # reading it will say that it is no reply
            if error := codec.failure_in(body):
                refusal = Refusal.inside_200(error, headers)
                raise _Failed(refusal.explain(self.endpoint), refusal)
        return body

    def _client(self, codec: Codec) -> Any:
        if codec.api not in self._clients:
            self._clients[codec.api] = async_client(codec.sdk, self.endpoint.for_api(codec.api))
        return self._clients[codec.api]

    @cached_property
    def _limiter(self) -> ConcurrencyLimiter:
        return limiter_for(self.endpoint.url, self.endpoint.model)

    @cached_property
    def _pacer(self) -> Pacer:
        return pacer_for(self.endpoint.model, (self.endpoint.url, self.endpoint.key))


def wait_before(attempt: int, asked: float | None) -> float:
    """The seconds to wait before trying again.

    Never less than the server asked. The jitter keeps those who failed together from returning together.
    """
    if asked is not None:
        return asked * random.uniform(1, 1.25)
    return min(LONGEST_WAIT, FIRST_WAIT * 2 ** min(attempt - 1, 10)) * random.uniform(0.5, 1)
