"""Agents that run somewhere else: behind HTTP, on an MQTT broker, or at the end of a phone call."""

from contextlib import AbstractAsyncContextManager
from importlib import import_module
from typing import Protocol

from ....models.roles import Role
from ...channels.channel import Channel
from ...dialogue.seats import Agent, AgentSeat
from .address import Address
from .tool_server import ToolServer

_WAYS_IN = {"http": "http:HttpAgent", "mqtt": "mqtt:MqttAgent", "ws": "phone.call:PhoneAgent"}


class RemoteAgent(Protocol):
    async def check(self) -> None:
        """Raises InputError if nothing answers at its address."""
        ...

    def join(self, seat: AgentSeat, channel: Channel, /) -> AbstractAsyncContextManager[tuple[Agent, Channel]]:
        """The agent for one dialogue, and the channel that reaches it."""
        ...

    async def close(self) -> None: ...


def remote_agent(role: Role, tools: ToolServer) -> RemoteAgent:
    address = Address.of(role)
    module, _, name = _WAYS_IN[address.scheme].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), name)(role, address, tools)
