"""An agent on an MQTT broker: requests on PREFIX/DIALOGUE/request, answers on PREFIX/DIALOGUE/answer, at QoS 1."""

import asyncio
import json
import logging
import math
import os
import socket
import ssl
import time
from contextlib import suppress
from typing import Any

import aiomqtt

from ....inputs.errors import InputError
from ....models.errors import ServerError
from ....models.network import CONNECT_SECONDS
from ....models.time_limits import TimeLimit
from ...dialogue.seats import DialogueOver
from ..player import Abilities, Player, Setup
from .address import AGENT_KEY, MAX_MESSAGE_BYTES, MQTT_USERNAME
from .turns import Stopwatch, TurnByTurn

RECONNECT_SECONDS = 0.5
RESEND_SECONDS = 2.0
LONGEST_RESEND_SECONDS = 15.0

_QUIET = logging.getLogger(__name__)
_QUIET.disabled = True  # aiomqtt warns of every tenth request in flight


class MqttAgent(TurnByTurn):
    """One connection to the broker serves every dialogue, and is made again whenever it is lost."""

    abilities = Abilities(takes_audio=True, needs_selector_loop=True)

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        address = self.address
        if not address.path or any(sign in address.url for sign in "+#"):
            raise InputError(f"{address.url}: end it in the topics' prefix, with no + or #: mqtt://host/support.")
        self._waiting: dict[str, tuple[str, asyncio.Future[bytes]]] = {}
        self._client: aiomqtt.Client | None = None
        self._listening: asyncio.Task[None] | None = None
        self._last_down = -math.inf
        self._has_answered = False
        self._agent_back_at = -math.inf
        """When the first answer came after the last outage. What was sent before then may have reached nobody."""

    async def check_address(self) -> None:
        try:
            async with self._connection():
                pass
        except aiomqtt.MqttError as error:
            raise InputError(
                f"The broker at {self.address.url} cannot be used: {error}. Check that it runs, that its "
                f"certificate is trusted, and the login in {MQTT_USERNAME} and {AGENT_KEY}."
            ) from None

    async def exchange(self, request: dict[str, Any], stopwatch: Stopwatch) -> bytes:
        self._listening = self._listening or asyncio.create_task(self._listen())
        topic = f"{self.address.path}/{request['dialogue']}"
        answer = asyncio.Future[bytes]()
        self._waiting[f"{topic}/answer"] = request["id"], answer
        payload = json.dumps(request | {"reply_to": f"{topic}/answer"})
        started = time.monotonic()
        try:
            async with TimeLimit(self.seconds):
                await self._send_until(answer, f"{topic}/request", payload)
            return answer.result()
        except TimeoutError:
            if self._client and self._has_answered and self._last_down < started:
                raise DialogueOver("agent_timeout", f"no answer within {self.seconds:g} s") from None
            why = "the broker was down meanwhile" if self._last_down >= started else "no agent has answered at all"
            raise ServerError("server_unreachable", f"no answer on {self.address.url}, and {why}") from None
        finally:
            del self._waiting[f"{topic}/answer"]

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])

    async def _send_until(self, answer: asyncio.Future[bytes], topic: str, payload: str) -> None:
        """A broker that restarts forgets its messages and its subscribers, so around an outage it is sent again."""
        sent_at = None
        gap = RESEND_SECONDS
        while not answer.done():
            if self._client and (sent_at is None or sent_at < self._agent_back_at):
                sent_at = time.monotonic()
                sending = asyncio.create_task(self._publish(self._client, topic, payload))
                await asyncio.wait([answer], timeout=gap)
                sending.cancel()
                gap = min(2 * gap, LONGEST_RESEND_SECONDS)
            else:
                await asyncio.wait([answer], timeout=RECONNECT_SECONDS if self._client else 0.05)

    async def _publish(self, client: aiomqtt.Client, topic: str, payload: str) -> None:
        with suppress(aiomqtt.MqttError):
            await client.publish(topic, payload, qos=1)

    async def _listen(self) -> None:
        while True:
            with suppress(aiomqtt.MqttError):
                async with self._connection() as client:
                    await client.subscribe(f"{self.address.path}/+/answer", qos=1)
                    self._client = client
                    async for message in client.messages:
                        self._deliver(message.topic.value, message.payload)
            self._client = None
            self._last_down = time.monotonic()
            self._agent_back_at = math.inf
            await asyncio.sleep(RECONNECT_SECONDS)

    def _deliver(self, topic: str, payload: bytes) -> None:
        """An answer to an earlier request is a duplicate. What has no id that can be read goes on, to be refused."""
        wanted, answer = self._waiting.get(topic, ("", None))
        if answer is None or answer.done():
            return
        self._has_answered = True
        self._agent_back_at = min(self._agent_back_at, time.monotonic())
        try:
            if len(payload) > MAX_MESSAGE_BYTES or json.loads(payload)["id"] == wanted:
                answer.set_result(payload)
        except (ValueError, LookupError, TypeError, RecursionError):
            answer.set_exception(
                DialogueOver("agent_unusable", "its answer is not a JSON object with the request's id")
            )

    def _connection(self) -> aiomqtt.Client:
        address = self.address
        return aiomqtt.Client(
            address.host,
            address.port,
            username=os.environ.get(MQTT_USERNAME) or None,
            password=address.key,
            tls_context=ssl.create_default_context() if address.is_secure else None,
            timeout=CONNECT_SECONDS,
            logger=_QUIET,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
