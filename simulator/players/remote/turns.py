"""The request and the answer that HTTP and MQTT both carry."""

import base64
import json
import time
import uuid
from abc import abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from ....inputs.forms import describe_problems
from ....models.apis.chat_completions import read_call
from ....models.messages import RequestedCall
from ....models.usage import Usage
from ...channels.channel import Channel
from ...dialogue.seats import MAX_REPLY_CHARACTERS, Agent, AgentSeat, DialogueOver
from ...records.events import Event, Message, ToolCall
from .address import MAX_MESSAGE_BYTES
from .maker import RemoteMaker
from .tool_server import ToolSession

PROTOCOL = 1


class Stopwatch:
    """Times one answer. It restarts when a request is sent again, as waiting to be let in is not the agent's time."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._started = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started


Exchange = Callable[[dict[str, Any], Stopwatch], Awaitable[bytes]]


class Answer(BaseModel, defer_build=True):
    """What the agent sends back for one request."""

    text: str | None = Field(default=None, max_length=MAX_REPLY_CHARACTERS)
    tool_calls: list[dict[str, Any]] | None = None
    heard: str | None = Field(default=None, max_length=MAX_REPLY_CHARACTERS)


class TurnTaker:
    """Each request holds the whole dialogue so far, so the agent need keep nothing."""

    def __init__(self, exchange: Exchange, session: ToolSession, params: dict[str, Any]) -> None:
        self._exchange = exchange
        self._session = session
        self._params = params
        self._dialogue = uuid.uuid4().hex  # a scenario's id would give the task away
        self._history: list[dict[str, Any]] = []

    async def reply(self, seat: AgentSeat) -> str:
        self._history.append({"role": "user", "content": seat.heard})
        return await self._answer(seat)

    async def resume(self, seat: AgentSeat, events: Sequence[Event]) -> str:
        for event in events:
            if isinstance(event, Message) and event.side == "agent":
                self._history.append({"role": "assistant", "content": event.said})
            elif isinstance(event, Message):
                self._history.append({"role": "user", "content": event.heard or ""})
            elif isinstance(event, ToolCall) and event.side == "agent":
                call = RequestedCall(f"kept{event.id:05}", event.name, event.arguments)
                self._history.append({"role": "assistant", "content": None, "tool_calls": [_as_written(call)]})
                self._history.append({"role": "tool", "tool_call_id": call.id, "content": event.result})
        return await self._answer(seat)

    async def _answer(self, seat: AgentSeat) -> str:
        latest = self._history[-1]
        said: list[str] = []
        sound = None
        if latest["role"] == "user" and (audio := seat.audio):
            sound = {"format": "wav", "data": base64.b64encode(audio.encode("wav")).decode()}
        while True:
            answer = await self._ask(seat, sound)
            if sound and answer.heard is not None:
                seat.note_heard(answer.heard)
                latest["content"] = answer.heard
            if words := (answer.text or "").strip():
                said.append(words)
            sound = None  # only the first request of a turn has it
            self._history.append({"role": "assistant", "content": answer.text})
            if answer.tool_calls:
                await self._run(seat, answer.tool_calls)
            elif said:
                return "\n".join(said)
            else:
                raise DialogueOver("agent_unusable", "its answer has neither `text` nor `tool_calls`")

    async def _ask(self, seat: AgentSeat, audio: dict[str, str] | None) -> Answer:
        request = {
            "protocol": PROTOCOL,
            "id": f"{self._dialogue}-{len(self._history)}",
            "dialogue": self._dialogue,
            "domain": seat.domain,
            "channel": seat.channel,
            "policy": seat.policy,
            "profile": seat.profile,
            "tools": seat.tools,
            "mcp": {"url": self._session.url, "token": self._session.token},
            "params": self._params,
            "messages": self._history,
            "audio": audio,
        }
        stopwatch = Stopwatch()
        try:
            answered = await self._exchange(request, stopwatch)
        finally:
            seat.usage += Usage(calls=1, seconds=stopwatch.seconds, cost=None)
            self._session.raise_if_over()
        if len(answered) > MAX_MESSAGE_BYTES:
            raise DialogueOver("agent_unusable", f"its answer is over {MAX_MESSAGE_BYTES:,} bytes")
        try:
            return Answer.model_validate_json(answered)
        except ValidationError as error:
            raise DialogueOver("agent_unusable", f"its answer cannot be read: {describe_problems(error)}") from None

    async def _run(self, seat: AgentSeat, written: list[dict[str, Any]]) -> None:
        """A call is `{name, arguments}`, or as OpenAI writes it."""
        made: list[dict[str, Any]] = []
        self._history[-1]["tool_calls"] = made
        for raw in written:
            whole = raw if isinstance(raw.get("function"), dict) else raw | {"function": raw}
            call = read_call(whole, f"call_{len(self._history)}")
            made.append(_as_written(call))
            result = await seat.acall(call.name, call.arguments)
            self._history.append({"role": "tool", "tool_call_id": call.id, "content": result.content})


def _as_written(call: RequestedCall) -> dict[str, Any]:
    arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


class TurnByTurn(RemoteMaker):
    """A remote agent that answers one request at a time. A subclass says how the request travels."""

    @property
    def seconds(self) -> float | None:
        """How long one answer may take."""
        return self.player.role.timeout

    @abstractmethod
    async def exchange(self, request: dict[str, Any], stopwatch: Stopwatch) -> bytes: ...

    @asynccontextmanager
    async def join(self, seat: AgentSeat, channel: Channel) -> AsyncGenerator[tuple[Agent, Channel]]:
        async with self.setup.tool_server.session(seat) as session:
            yield TurnTaker(self.exchange, session, self.player.role.params), channel
