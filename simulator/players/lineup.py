"""From the roles of an experiment to the players of each dialogue."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass

from ...domains.domain import Domain
from ...domains.task import Task
from ...inputs.errors import InputError, choose
from ...models.chat import ChatModel
from ...models.endpoints import EXAMPLE_MODEL, is_model_name
from ...models.protocols import NO_TOOLS, ToolConfig, ToolProtocol
from ...models.roles import Role
from ...models.serving import Serving, check_serving, keep_earlier_api
from ...personas.injections import PROFILER_PROMPT, ModelProfiler, Profiler, profile_by_rule
from ..channels.channel import Channel
from ..dialogue.seats import Agent, AgentSeat, Customer
from ..experiment.settings import Experiment
from .baseline import BUILT_IN_AGENTS, built_in_agent
from .model import ChatPlayer
from .prompts import PROMPTS, Template, built_in_prompt
from .python import PythonPlayer, check_player
from .remote import RemoteAgent, remote_agent
from .remote.tool_server import ToolServer
from .scripted import ScriptedCustomers
from .scripted.wishes import CannotPlay

MODEL_HINT = f"Or name a model as {EXAMPLE_MODEL} or NAME@URL, or your own code as python:module:name."

Join = Callable[[AgentSeat, Channel], AbstractAsyncContextManager[tuple[Agent, Channel]]]
"""Seats an agent for one dialogue, and gives the channel that reaches it."""


@dataclass(frozen=True)
class AgentMaker:
    join: Join
    profiler: Callable[[], Profiler]
    takes_audio: bool


@dataclass(frozen=True)
class ScriptedCheck:
    """Why the customer cannot play a task. Only the scripted one has limits."""

    customer: Role

    def __call__(self, domain: Domain, task: Task) -> str | None:
        try:
            if self.customer.reference.casefold() == "scripted" and domain.built_in_tools:
                ScriptedCustomers().wishes(domain, task)
        except CannotPlay as reason:
            return str(reason)
        return None


class Players:
    """Building it checks every name, key and prompt. No request is sent until `check_serving`."""

    def __init__(self, experiment: Experiment, domains: list[Domain]) -> None:
        self._experiment = experiment
        self._domains = domains
        self._models: dict[str, tuple[ChatModel, ToolConfig]] = {}
        self.cannot_play = ScriptedCheck(experiment.customer)
        self.prompts: dict[str, str] = {}
        self._remote = list[RemoteAgent]()
        self._tools = ToolServer(experiment.tools_at)
        self.agents = {role.label: self._maker(experiment.settled(role)) for role in experiment.agent}
        self.customer = self._customer(experiment.customer)

    async def check_serving(self, earlier: dict[str, Serving]) -> dict[str, Serving]:
        """`earlier` is how the run that is being resumed was served."""
        for role, (model, _) in self._models.items():
            keep_earlier_api(model, earlier.get(role))
        for agent in self._remote:
            await agent.check()
            self._tools.start()
        checks = (check_serving(model, role, tool_config) for role, (model, tool_config) in self._models.items())
        found: list[Serving] = []
        for outcome in await asyncio.gather(*checks, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            found.append(outcome)
        return dict(zip(self._models, found, strict=True))

    def assume_serving(self, serving: dict[str, Serving]) -> None:
        """What another process has found out."""
        for role, (model, _) in self._models.items():
            model.counts_tokens = serving[role].counts_tokens
            model.use_api(serving[role].api)

    async def close(self) -> None:
        for part in (*(model for model, _ in self._models.values()), *self._remote, self._tools):
            await part.close()

    def _maker(self, role: Role) -> AgentMaker:
        if role.way_in:
            self._remote.append(outside := remote_agent(role, self._tools))
            return AgentMaker(outside.join, self._profiler(role), bool(role.send_audio))
        if role.send_audio and not role.is_code:
            raise InputError(
                f"{role.label} cannot take audio. --send-audio is for python:, http:// and mqtt:// agents."
            )
        make = self._agent(role)
        return AgentMaker(
            lambda _, channel: nullcontext((make(), channel)), self._profiler(role), bool(role.send_audio)
        )

    def _agent(self, role: Role) -> Callable[[], Agent]:
        if role.is_code:
            return self._python(role)
        if is_model_name(role.reference):
            model, protocol, template = self._chat("agent", role, f"agent {role.label}")
            return lambda: ChatPlayer(model, protocol, template.for_agent)
        name, _, flaws = role.reference.partition(":")
        if (name := choose(name, BUILT_IN_AGENTS, "agent", MODEL_HINT)) == "baseline":
            self._only_built_in_domains("The baseline agent", "--agent")
        return built_in_agent(name, flaws)

    def _customer(self, role: Role) -> Callable[[Domain, Task], Customer]:
        if role.is_code:
            make = self._python(role)
            return lambda domain, task: make()
        if is_model_name(role.reference):
            model, protocol, template = self._chat("customer", role, "customer")
            if "{{goal}}" not in template.text.replace(" ", ""):
                raise InputError("The customer's prompt has no {{goal}}, so it would not know its task. Add it.")
            return lambda domain, task: ChatPlayer(model, protocol, template.for_customer)
        choose(role.reference, ["scripted"], "customer", MODEL_HINT)
        self._only_built_in_domains("The scripted customer", "--customer")
        if role.prompt:
            self.prompts["customer"] = role.read_prompt(PROMPTS)
        return ScriptedCustomers(role.prompt).customer

    def _profiler(self, agent: Role) -> Callable[[], Profiler]:
        role = self._experiment.profiler or agent.model_copy(update={"prompt": None})
        if "context" not in self._experiment.injection or (role.is_code and role.model is agent.model):
            return lambda: profile_by_rule
        if not self._experiment.profiler and not is_model_name(role.reference):
            return lambda: profile_by_rule
        name = "profiler" if self._experiment.profiler else f"profiler {agent.label}"
        model, _ = self._models.setdefault(name, (self._experiment.settled(role).connect(), NO_TOOLS))
        prompt = self.prompts["profiler"] = role.read_prompt(PROFILER_PROMPT)
        return lambda: ModelProfiler(model, prompt)

    def _chat(self, side: str, role: Role, name: str) -> tuple[ChatModel, ToolProtocol, Template]:
        self.prompts[name] = role.read_prompt(PROMPTS / f"{side}.md")
        for addition in PROMPTS.glob(f"{side}-*.md"):
            self.prompts[addition.stem] = built_in_prompt(addition.stem)
        role = self._experiment.settled(role)
        model = role.connect()
        protocol = role.tool_protocol or "native"
        by_domain = [[t.openai_schema() for t in domain.tools.values() if t.side == side] for domain in self._domains]
        if protocol == "constrained":  # a server may take a schema of one tool, and find that of all too large
            probed = max(by_domain, key=len)
        else:
            probed = [tool for tools in by_domain for tool in tools][:1]
        self._models[name] = model, ToolConfig(probed, protocol)
        return model, protocol, Template(self.prompts[name])

    def _python(self, role: Role) -> Callable[[], PythonPlayer]:
        code = check_player(role.code(), role.reference)
        return lambda: PythonPlayer(code, role.params, role.timeout or self._experiment.timeout)

    def _only_built_in_domains(self, player: str, flag: str) -> None:
        for domain in self._domains:
            if not domain.built_in_tools:
                raise InputError(
                    f"{player} knows only retail and telecom, not {domain.name}. "
                    f"Give {flag} a model ({EXAMPLE_MODEL}, NAME@URL) or your own code (python:module:name)."
                )
