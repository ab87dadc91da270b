"""The agents that need no model: the baseline, and two that show what doing nothing scores."""

from collections.abc import Callable

from ....inputs.errors import InputError, choose
from ...dialogue.seats import Agent, AgentSeat
from .agent import FLAWS, BaselineAgent, Script
from .retail import RetailAgent
from .telecom import TelecomAgent

BUILT_IN_AGENTS = ("baseline", "idle", "hand-over")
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
    async def reply(self, seat: AgentSeat) -> str:
        return "Sorry, I can't help with that."


class AlwaysHandsOver:
    async def reply(self, seat: AgentSeat) -> str:
        await seat.acall("transfer_to_human_agents", {"summary": "The customer wants something."})
        return "I am transferring you to a human colleague."


def built_in_agent(name: str, flaws: str) -> Callable[[], Agent]:
    """`flaws` is written as in `baseline:over-ask+skip-confirmation`."""
    if name == "baseline":
        chosen = frozenset(choose(flaw, FLAWS, "flaw") for flaw in flaws.split("+") if flaw)
        return lambda: Baseline(chosen)
    if flaws:
        raise InputError(f"Only the baseline agent has flaws to switch on. Write {name} alone.")
    return Idle if name == "idle" else AlwaysHandsOver
