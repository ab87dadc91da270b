"""What every agent that runs elsewhere has: an address, and the tools served to it over MCP."""

from collections.abc import Sequence

from ....models.roles import Role
from ..player import Abilities, Maker, Player, Setup
from .address import AGENT_KEY, MQTT_USERNAME, Address


class RemoteMaker(Maker):
    """A subclass says how the agent is reached."""

    abilities = Abilities(takes_audio=True)

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        self.address = Address.of(player.role)

    async def check(self) -> None:
        await self.check_address()
        self.setup.tool_server.start()

    async def check_address(self) -> None:
        """Raises InputError if nothing answers there."""
        await self.address.check_listening()

    @classmethod
    def variables(cls, role: Role) -> Sequence[str]:
        return (AGENT_KEY, MQTT_USERNAME)
