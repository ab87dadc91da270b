"""A speech-to-speech model as the agent: it is given the policy and the tools, and is called or typed to."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import ClassVar

from websockets.exceptions import InvalidStatus

from ....inputs.crashes import describe_exception
from ....inputs.files import MEGABYTE
from ....models.errors import ServerError
from ....models.network import CONNECT_SECONDS
from ....models.refusals import Refusal
from ....models.roles import Role
from ....models.speech_models import SpeechModelName
from ....models.usage import CallOutcome, Tokens, Usage
from ...calls.clock import RealClock
from ...calls.endpoint import Endpoint, Receiver
from ...channels.channel import Channel
from ...dialogue.seats import Agent, AgentSeat, unusable
from ..player import Abilities, CallMaker, Player, Setup
from ..prompts import PROMPTS, Template, built_in_prompt
from ..remote.tool_server import ToolSession
from .connection import Connection, connected
from .session import Host, Instructions, Session
from .tool_runner import ToolRunner

_ON_A_CALL = "live-agent"
_MAX_MESSAGE_BYTES = 16 * MEGABYTE
_SECONDS_FOR_LATE_WORDS = 10


class SpeechModelMaker(CallMaker):
    """Each dialogue has a session of its own. In the text channel, the same model is typed to."""

    abilities = Abilities(takes_audio=True, is_real_time=True, has_price=True)
    session: ClassVar[type[Session]]

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        role = player.role
        self._server = SpeechModelName.parse(role.reference).endpoint(role.key_env)
        self._price = role.known_price()
        self._template = Template(role.read_prompt(PROMPTS / "agent.md"))
        self.prompts |= {player.title: self._template.text, _ON_A_CALL: built_in_prompt(_ON_A_CALL)}

    @classmethod
    def variables(cls, role: Role) -> Sequence[str]:
        return SpeechModelName.parse(role.reference).variables

    @asynccontextmanager
    async def dial(self, seat: AgentSeat, receiver: Receiver) -> AsyncGenerator[Endpoint]:
        async with self._session(seat, receiver, is_typed=False) as (session, _):
            yield session

    @asynccontextmanager
    async def join(self, seat: AgentSeat, channel: Channel) -> AsyncGenerator[tuple[Agent, Channel]]:
        async with self._session(seat, Receiver(RealClock()), is_typed=True) as (session, tools):
            yield _TypedTo(session, tools, self.player.role.timeout), channel

    @asynccontextmanager
    async def _session(
        self, seat: AgentSeat, receiver: Receiver, is_typed: bool
    ) -> AsyncGenerator[tuple[Session, ToolRunner]]:
        prompt = self._template.for_agent(seat, _ON_A_CALL).text
        seat.note_prompt(prompt)
        instructions = Instructions(
            prompt, [tool["function"] for tool in seat.tools], self.player.role.params, is_typed
        )
        tools = ToolRunner(ToolSession("", "", seat, on_ending=receiver.fail))
        host = Host(self._server, receiver, tools.request, partial(self._charge, seat))
        url, headers = self.session.address(self._server)
        async with connected(url, headers, _MAX_MESSAGE_BYTES, self._took_no_session) as connection:
            session = self.session(connection.send, host, instructions)
            await _opened(session, connection)
            running = asyncio.create_task(tools.serve(session))
            try:
                yield session, tools
            finally:
                running.cancel()

    def _charge(self, seat: AgentSeat, tokens: Tokens, outcome: CallOutcome) -> None:
        price = self._price
        has_audio = tokens.audio_input or tokens.audio_output
        is_known = price and (price.has_audio or not has_audio) and tokens.input
        seat.usage += Usage(
            calls=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            reasoning_tokens=tokens.reasoning,
            audio_input_tokens=tokens.audio_input,
            audio_output_tokens=tokens.audio_output,
            cost=price.of(tokens) if price and is_known else None,
            outcomes={outcome: 1},
        )

    def _took_no_session(self, error: Exception) -> ServerError:
        if isinstance(error, InvalidStatus):
            response = error.response
            body = bytes(response.body).decode(errors="replace") or response.reason_phrase
            return Refusal.read(response.status_code, body, {}).explain(self._server)
        reason = self._server.without_key(describe_exception(error))
        return ServerError("server_unreachable", f"{self._server.url} could not be reached: {reason}")


class _TypedTo:
    """The model as an agent of the text channel."""

    def __init__(self, session: Session, tools: ToolRunner, seconds: float | None) -> None:
        self._session = session
        self._tools = tools
        self._seconds = seconds

    async def reply(self, seat: AgentSeat) -> str:
        session = self._session
        receiver = session.host.receiver
        session.has_ended_turn = False
        answered = self._tools.answered
        await asyncio.to_thread(session.send_text, seat.heard)
        await session.wait_until(lambda: session.has_ended_turn and not self._tools.is_busy, self._seconds, "reply")
        if self._tools.answered > answered and not session.has_spoken_since_results:
            # Some models end one turn with the tool call, and answer its result in another.
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_FOR_LATE_WORDS):
                    await session.wait_until(self._has_answered, None, "reply")
        receiver.drop_queued()
        if said := receiver.said.take():
            return said
        raise unusable(seat, "ended its turn without a word")

    def _has_answered(self) -> bool:
        session = self._session
        return session.has_spoken_since_results and session.has_ended_turn and not self._tools.is_busy


async def _opened(session: Session, connection: Connection) -> None:
    connection.read(session.take, session.end)
    await asyncio.to_thread(session.open)
    await session.wait_until(lambda: session.is_ready, 2 * CONNECT_SECONDS, "accept the session")
