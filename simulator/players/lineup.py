"""All the players of a run: as its settings name them, and made ready to play."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from ...domains.domain import Domain
from ...inputs.errors import InputError
from ...models.chat import ChatModel
from ...models.protocols import NO_TOOLS, ToolConfig
from ...models.roles import Role
from ...models.serving import Serving, check_serving, keep_earlier_api
from ...personas.injections import PROFILER_PROMPT, ModelProfiler, Profiler, profile_by_rule
from .player import InProcessMaker, Maker, Player, Setup
from .remote.tool_server import ToolServer


@dataclass(frozen=True)
class Lineup:
    """The settings that say who plays."""

    agents: tuple[Player, ...]
    customer: Player
    uses_profiles: bool
    """Whether any scenario has context injection."""
    profiler: Role | None
    tools_at: str

    @property
    def players(self) -> tuple[Player, ...]:
        return (*self.agents, self.customer)

    def profiler_of(self, agent: Player) -> Role | None:
        """The model that writes this agent's profiles of the caller. None where rules do, or nobody."""
        if not self.uses_profiles:
            return None
        if self.profiler:
            return self.profiler
        if agent.abilities.has_price:
            return agent.role.model_copy(update={"prompt": None})
        return None


class Players:
    """A lineup that is ready to play. Building it checks every name, key and prompt, and sends no request."""

    def __init__(self, lineup: Lineup, domains: Sequence[Domain]) -> None:
        self.prompts: dict[str, str] = {}
        self._setup = Setup(domains, ToolServer(lineup.tools_at))
        self._models: dict[str, tuple[ChatModel, ToolConfig]] = {}
        self._profilers: dict[str, tuple[ChatModel, str]] = {}
        self.agents: dict[str, Maker] = {}
        for agent in lineup.agents:
            _check_takes_audio(agent)
            self.agents[agent.label] = self._add(agent)
            if role := lineup.profiler_of(agent):
                title = "profiler" if lineup.profiler else f"profiler {agent.label}"
                self._add_profiler(agent, role, title)
        customer = self._add(lineup.customer)
        assert isinstance(customer, InProcessMaker)
        self.customer = customer

    def new_profiler(self, agent: str) -> Profiler:
        """For one dialogue of this agent's."""
        if agent in self._profilers:
            return ModelProfiler(*self._profilers[agent])
        return profile_by_rule

    async def check_serving(self, earlier: dict[str, Serving]) -> dict[str, Serving]:
        """Tries every server, and says how each model is served. `earlier` is that of a run being resumed."""
        for title, (model, _) in self._models.items():
            keep_earlier_api(model, earlier.get(title))
        for maker in self._makers:
            await maker.check()
        checks = (check_serving(model, title, tools) for title, (model, tools) in self._models.items())
        found: list[Serving] = []
        for outcome in await asyncio.gather(*checks, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            found.append(outcome)
        return dict(zip(self._models, found, strict=True))

    def assume_serving(self, serving: dict[str, Serving]) -> None:
        """Takes over what `check_serving` has found in another process."""
        for title, (model, _) in self._models.items():
            model.counts_tokens = serving[title].counts_tokens
            model.use_api(serving[title].api)

    async def close(self) -> None:
        for model, _ in self._models.values():
            await model.close()
        for maker in self._makers:
            await maker.close()
        await self._setup.tool_server.close()

    @property
    def _makers(self) -> list[Maker]:
        return [*self.agents.values(), self.customer]

    def _add(self, player: Player) -> Maker:
        maker = player.kind(player, self._setup)
        self.prompts |= maker.prompts
        if maker.model:
            self._models[player.title] = maker.model
        return maker

    def _add_profiler(self, agent: Player, role: Role, title: str) -> None:
        model, _ = self._models.setdefault(title, (role.connect(), NO_TOOLS))
        prompt = role.read_prompt(PROFILER_PROMPT)
        self.prompts["profiler"] = prompt
        self._profilers[agent.label] = (model, prompt)


def _check_takes_audio(agent: Player) -> None:
    if agent.is_sent_audio and not agent.abilities.takes_audio:
        raise InputError(f"{agent.label} cannot take audio. --send-audio is for python:, http:// and mqtt:// agents.")
