"""A LiveKit `AgentSession` as the agent, with no room."""

from ....models.machine import import_extra
from ..player import Player, Setup
from .framework import Bridge, FrameworkMaker


class LiveKitAgent(FrameworkMaker):
    """LiveKit gives keys to a room and not to a session, so they are played as tones."""

    def __init__(self, player: Player, setup: Setup) -> None:
        import_extra("livekit.agents", "livekit")
        from .livekit_session import run_session

        self._run_session = run_session
        super().__init__(player, setup)

    async def run_agent(self, bridge: Bridge) -> None:
        await self._run_session(bridge)
