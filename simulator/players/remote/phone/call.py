"""A live call. To the dialogue loop it is both the agent and the channel."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from .....domains.task import Side
from .....inputs.crashes import describe_exception
from .....models.errors import ServerError
from .....models.network import CONNECT_SECONDS
from ....channels.channel import Carried, Channel
from ....channels.voice import VoiceChannel
from ....channels.voice_activity import Span, without_silence
from ....dialogue.seats import Agent, AgentSeat, DialogueOver, transcript_of
from ....records.dialogue import messages
from ....records.events import Message
from ...player import Abilities
from ..address import MAX_MESSAGE_BYTES
from ..maker import RemoteMaker
from ..tool_server import ToolSession
from .asides import Asides
from .stream import FRAME_SECONDS, Stream, Utterance
from .voice_activity import VoiceActivity

GREETING_SECONDS = 3.0
END_OF_TURN_SECONDS = 1.2
PATIENCE_SECONDS = 15.0
"""After this much silence the customer speaks again, and after two such silences gives up."""

_MARGIN = 0.1


class PhoneAgent(RemoteMaker):
    """A bot that answers the phone. Each dialogue is a call of its own."""

    abilities = Abilities(takes_text=False, takes_audio=True, is_real_time=True)

    @asynccontextmanager
    async def join(self, seat: AgentSeat, channel: Channel) -> AsyncGenerator[tuple[Agent, Channel]]:
        assert isinstance(channel, VoiceChannel)
        asides = await Asides.prepared(channel)
        role = self.player.role
        async with self.setup.tool_server.session(seat) as session, AsyncExitStack() as line:
            own = {key: _as_text(value) for key, value in role.params.items()}
            ours = {"mcp_url": session.url, "mcp_token": session.token, "domain": seat.domain, "policy": seat.policy}
            socket = await asyncio.to_thread(self._dial, line)
            stream = Stream(socket, own | ours)
            try:
                call = LiveCall(stream, channel, asides, session, role.timeout or PATIENCE_SECONDS)
                await call.hear_greeting()
                yield call, call
            finally:
                transcript_of(seat).timing.lateness = round(stream.worst_lateness, 3)
                await asyncio.to_thread(stream.hang_up)

    def _dial(self, line: AsyncExitStack) -> ClientConnection:
        address = self.address
        try:
            socket = connect(
                address.url,
                additional_headers=address.headers,
                compression=None,
                ping_interval=None,
                open_timeout=CONNECT_SECONDS,
                close_timeout=1,
                max_size=MAX_MESSAGE_BYTES,
            )
            return line.enter_context(socket)
        except (OSError, WebSocketException) as error:
            fault = "server_rejected" if isinstance(error, InvalidStatus) else "server_unreachable"
            raise ServerError(
                fault, f"{address.url} took no call: {address.without_key(describe_exception(error))}"
            ) from None


class LiveCall:
    """The line stays open while mmtau transcribes, thinks and synthesises, and none of that time is measured."""

    def __init__(
        self, stream: Stream, voice: VoiceChannel, asides: Asides, session: ToolSession, seconds: float
    ) -> None:
        self._stream = stream
        self._voice = voice
        self._asides = asides
        self._session = session
        self._seconds = seconds
        self._activity = VoiceActivity(stream)
        self._transcript = transcript_of(session.seat)
        self._heard_until = 0.0
        self._silences = 0
        self._unheard = ""
        """What the agent said while the customer was already preparing to speak."""
        self._utterance: Utterance | None = None
        self._answer: Carried = {"said": "", "heard": ""}

    async def hear_greeting(self) -> None:
        if greeting := await self._hear(GREETING_SECONDS):
            self._transcript.add(Message, "agent", **greeting[0])

    async def carry(self, side: Side, said: str) -> Carried:
        if side == "agent":
            return self._answer
        carried, sound = await self._voice.utter(side, said, without_silence)
        if afterthought := await self._hear(0):
            self._transcript.add(Message, "agent", **afterthought[0])
            self._unheard = afterthought[0]["heard"] or ""
        self._utterance = self._stream.say(sound)
        return carried

    async def reply(self, seat: AgentSeat) -> str:
        utterance = self._utterance
        message = messages(self._transcript.events)[-1]
        stream = self._stream
        assert utterance
        due = stream.now + len(utterance.frames) * FRAME_SECONDS + PATIENCE_SECONDS
        await self._until(lambda: utterance.end is not None or bool(stream.ended) or stream.now > due)
        if utterance.end is None and not stream.ended:
            raise DialogueOver("agent_timeout", "it stopped reading the call's audio")
        start = utterance.start or stream.now
        end = utterance.end or stream.now
        self._transcript.amend(message.id, start=round(start, 3), end=round(end, 3))
        patience = min(self._seconds, PATIENCE_SECONDS)
        answer, spans = await self._hear(patience, after=end, may_cut_in=not message.hangs_up) or (None, [])
        if stream.reported.heard:
            seat.note_heard(" ".join(_taken(stream.reported.heard)))
        if utterance.end:
            self._transcript.timing.add_turn((start, end), spans, wants_answer=not message.hangs_up)
        self._silences = 0 if answer else self._silences + 1
        if not answer and stream.ended:
            raise stream.ended
        if self._silences == 2:
            raise DialogueOver("agent_timeout", f"it said nothing for {patience:g} s, twice in a row")
        self._answer = answer or {"said": "", "heard": ""}
        self._answer["heard"] = f"{self._unheard} {self._answer['heard']}".strip()
        self._unheard = ""
        return self._answer["said"]

    async def _hear(
        self, patience: float, after: float = 0, may_cut_in: bool = False
    ) -> tuple[Carried, list[Span]] | None:
        """All that the agent says from now until it falls silent. None if it has not begun within `patience`."""
        stream = self._stream
        began = self._stream.now
        cutting_in = None
        if may_cut_in:
            cutting_in = self._asides.for_turn(stream, self._activity, self._transcript, after)

        def has_finished() -> bool:
            spans = self._activity.spans(self._heard_until)
            now = stream.now
            if spans and spans[-1][1] - began > self._seconds:
                raise DialogueOver("agent_timeout", f"it was still talking after {self._seconds:g} s")
            if cutting_in and now - began < self._seconds and cutting_in.is_under_way(spans):
                return False
            if spans and now - spans[-1][1] < END_OF_TURN_SECONDS:
                return False
            if cutting_in and cutting_in.awaits_answer(spans, patience) and not stream.ended:
                return False
            if spans and spans[-1][1] > after:
                return True
            is_starting = now - stream.last_arrival < 0.2 and now - began < patience + 0.2
            return not is_starting and (bool(stream.ended) or now - began >= patience)

        while True:
            await self._until(has_finished)
            if not (spans := self._activity.spans(self._heard_until)):
                return None
            start = max(0, spans[0][0] - _MARGIN)
            end = spans[-1][1] + _MARGIN
            carried = await self._voice.overhear(stream.agent_audio(start, end))
            if self._activity.spans(self._heard_until)[-1:] == spans[-1:]:  # or it had only paused
                break
        self._heard_until = end
        carried["said"] = " ".join(_taken(stream.reported.said)) or carried["said"]
        return {**carried, "start": round(start, 3), "end": round(end, 3)}, spans

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._session.raise_if_over()
            await asyncio.sleep(2 * FRAME_SECONDS)
        self._session.raise_if_over()


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _taken(texts: list[str]) -> list[str]:
    """Another thread may be adding to them."""
    return [texts.pop(0) for _ in range(len(texts))]
