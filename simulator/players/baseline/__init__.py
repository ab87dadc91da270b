"""The agents that need no model: the baseline, and two that show what doing nothing scores."""

from ....domains.task import Task
from ....inputs.errors import InputError, choose
from ....models.roles import Role
from ...dialogue.seats import Agent, AgentSeat, Seat
from ...records.manifest import BUILT_IN_AGENTS
from ..player import MODEL_HINT, InProcessMaker, Player, Setup, check_built_in_domains
from .agent import FLAWS, BaselineAgent, Script
from .retail import RetailAgent
from .telecom import TelecomAgent

_AGENTS: dict[str, type[BaselineAgent]] = {"retail": RetailAgent, "telecom": TelecomAgent}


class Baseline:
    """Follows the policy by rule. It knows only what it hears and what its tools return."""

    def __init__(self, flaws: frozenset[str] = frozenset()) -> None:
        self._flaws = flaws
        self._script: Script[None] | None = None

    async def reply(self, seat: AgentSeat) -> str:
        if self._script is None:
            self._script = _AGENTS[seat.domain](seat, self._flaws).serve()
        return next(self._script)


class Idle:
    """Does nothing, which shows how many tasks that passes."""

    async def reply(self, seat: AgentSeat) -> str:
        return "Sorry, I can't help with that."


class AlwaysHandsOver:
    """Passes every customer on to a human."""

    async def reply(self, seat: AgentSeat) -> str:
        await seat.acall("transfer_to_human_agents", {"summary": "The customer wants something."})
        return "I am transferring you to a human colleague."


class BuiltInAgents(InProcessMaker):
    """Makes one of those three. The baseline's flaws are written as in `baseline:over-ask+skip-confirmation`."""

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        name, _, flaws = player.role.reference.partition(":")
        self._name = choose(name, BUILT_IN_AGENTS, "agent", MODEL_HINT)
        if self._name == "baseline":
            check_built_in_domains(setup.domains, "The baseline agent", "--agent")
        elif flaws:
            raise InputError(f"Only the baseline agent has flaws to switch on. Write {self._name} alone.")
        self._flaws = frozenset(choose(flaw, FLAWS, "flaw") for flaw in flaws.split("+") if flaw)

    @classmethod
    def knows_only_english(cls, role: Role, task: Task) -> bool:
        return role.reference.lower().startswith("baseline")

    def make(self, seat: Seat) -> Agent:
        if self._name == "baseline":
            return Baseline(self._flaws)
        if self._name == "idle":
            return Idle()
        return AlwaysHandsOver()
