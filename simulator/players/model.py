"""A language model in either seat."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from ...domains.domain import Domain
from ...domains.task import Side
from ...inputs.errors import InputError
from ...models.chat import ChatModel
from ...models.endpoints import variables_of
from ...models.errors import ServerError
from ...models.messages import AssistantMessage, ChatMessage, RequestedCall, SystemMessage, UserMessage
from ...models.protocols import ToolConfig, ToolProtocol
from ...models.replies import NOTHING_TO_USE, Reply
from ...models.roles import Role
from ...models.usage import Usage
from ..dialogue.seats import MAX_REPLY_CHARACTERS, AgentSeat, CustomerSeat, Seat, unusable
from ..records.events import Event, Message, ToolCall
from .player import Abilities, InProcessMaker, Player, Setup
from .prompts import PROMPTS, Template, built_in_prompt

S = TypeVar("S", bound=Seat)
ATTEMPTS = 3
PICKED_UP = "(The support agent is ready. Begin.)"
NOTHING_HEARD = "(Nothing could be heard.)"
NOTHING_SAID = "(You have said nothing since the tool's result. Go on.)"


class ModelMaker(InProcessMaker):
    """Connects to a role's model once, and makes a player of it for each dialogue."""

    abilities = Abilities(has_price=True)

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        role = player.role
        self._template = Template(role.read_prompt(PROMPTS / f"{player.side}.md"))
        self.prompts[player.title] = self._template.text
        for addition in PROMPTS.glob(f"{player.side}-*.md"):
            self.prompts[addition.stem] = built_in_prompt(addition.stem)
        self._chat = role.connect()
        self._protocol: ToolProtocol = role.tool_protocol or "native"
        self.model = (self._chat, _tools_to_try(setup.domains, player.side, self._protocol))
        if player.side == "customer" and "{{goal}}" not in self._template.text.replace(" ", ""):
            raise InputError("The customer's prompt has no {{goal}}, so it would not know its task. Add it.")

    def make(self, seat: Seat) -> "ChatPlayer[AgentSeat] | ChatPlayer[CustomerSeat]":
        if seat.side == "agent":
            return ChatPlayer(self._chat, self._protocol, self._template.for_agent)
        return ChatPlayer(self._chat, self._protocol, self._template.for_customer)

    @classmethod
    def variables(cls, role: Role) -> Sequence[str]:
        return variables_of(role.reference)


class ChatPlayer(Generic[S]):
    """Keeps the model's own view of the dialogue, with its tool calls and reasoning."""

    def __init__(self, model: ChatModel, protocol: ToolProtocol, system_prompt: Callable[[S], SystemMessage]) -> None:
        self._model = model
        self._system_prompt = system_prompt
        self._protocol: ToolProtocol = protocol
        self._tool_config: ToolConfig | None = None
        self._system = SystemMessage("")
        self._history: list[ChatMessage] = []
        self._reasons = False
        self._tokens_so_far = 0
        """Of a prompt that the next one only adds to."""

    async def reply(self, seat: S) -> str:
        self._history.append(UserMessage(self._incoming(seat)))
        return await self._answer(seat)

    async def resume(self, seat: S, events: Sequence[Event]) -> str:
        """The record has no reasoning, so the model goes on without what it had thought."""
        tool_config = self._tools(seat)
        self._history = []
        self._tokens_so_far = 0
        if seat.side == "customer":
            self._history.append(UserMessage(PICKED_UP))
        for event in events:
            if isinstance(event, Message) and event.side == seat.side:
                self._history.append(tool_config.speech(event.said))
            elif isinstance(event, Message):
                self._history.append(UserMessage(event.heard or NOTHING_HEARD))
            elif isinstance(event, ToolCall) and event.side == seat.side:
                call = RequestedCall(f"kept{event.id:05}", event.name, event.arguments).repaired()
                self._history += [tool_config.request(call), *tool_config.results([(call.id, event.result)])]
        return await self._answer(seat)

    def _tools(self, seat: S) -> ToolConfig:
        self._tool_config = self._tool_config or ToolConfig(seat.tools, self._protocol)
        return self._tool_config

    async def _answer(self, seat: S) -> str:
        tool_config = self._tools(seat)
        self._update_prompt(seat, tool_config)
        said: list[str] = []  # words that come with a tool call are said too
        failures = 0
        just_gave_results = False
        while True:
            reply = await self._ask(seat, tool_config)
            if reply.outcome == "too_long" or len(reply.text) > MAX_REPLY_CHARACTERS:
                raise unusable(seat, f"replied with over {MAX_REPLY_CHARACTERS:,} characters")
            if reply.outcome not in NOTHING_TO_USE:
                self._keep(reply)
                if reply.text:
                    said.append(reply.text)
                if not reply.calls:
                    return "\n".join(said)
                results = [(call.id, (await seat.acall(call.name, call.arguments)).content) for call in reply.calls]
                self._history += tool_config.results(results)
                just_gave_results = True
                continue
            if reply.outcome == "empty" and said:
                return "\n".join(said)
            failures += 1
            if failures == ATTEMPTS:
                raise unusable(seat, f"{ATTEMPTS} replies were unusable: {reply.outcome.replace('_', ' ')}")
            if reply.outcome == "empty" and just_gave_results:
                # The model holds its turn to be over, so the same request would get the same silence.
                self._history.append(UserMessage(NOTHING_SAID))
                just_gave_results = False

    def _incoming(self, seat: S) -> str:
        if seat.heard:
            return seat.heard
        is_opening = seat.side == "customer" and not self._history
        return PICKED_UP if is_opening else NOTHING_HEARD

    def _update_prompt(self, seat: S, tool_config: ToolConfig) -> None:
        written = self._system_prompt(seat)
        text = tool_config.system_prompt(written.text)
        if text != self._system.text:
            seat.note_prompt(text)
            self._system = SystemMessage(text, (*written.cache_points, len(text)))
            self._tokens_so_far = 0

    async def _ask(self, seat: S, tool_config: ToolConfig) -> Reply:
        try:
            return await self._complete(seat, tool_config)
        except ServerError as error:
            if error.cause != "stale_reasoning":
                raise
        # Anthropic ties thinking to the prompt, which a new profile changes, and OpenAI to the deployment that did it.
        self._history = [_without_reasoning(message) for message in self._history]
        seat.usage += Usage(reasoning_resets=1)
        return await self._complete(seat, tool_config)

    async def _complete(self, seat: S, tool_config: ToolConfig) -> Reply:
        messages = [self._system, *self._history]
        return await self._model.complete(
            messages, seat, tool_config, will_continue=True, more_tokens_than=self._tokens_so_far
        )

    def _keep(self, reply: Reply) -> None:
        """Templates drop old reasoning, so a prompt that holds some may rightly shrink."""
        self._history.append(reply.message)
        self._reasons = self._reasons or reply.has_reasoning
        self._tokens_so_far = 0 if self._reasons else reply.tokens.input


def _tools_to_try(domains: Sequence[Domain], side: Side, protocol: ToolProtocol) -> ToolConfig:
    by_domain: list[list[dict[str, Any]]] = []
    for domain in domains:
        by_domain.append([tool.openai_schema() for tool in domain.tools.values() if tool.side == side])
    if protocol == "constrained":  # a server may take a schema of one tool, and find that of all too large
        return ToolConfig(max(by_domain, key=len), protocol)
    every = [tool for tools in by_domain for tool in tools]
    return ToolConfig(every[:1], protocol)


def _without_reasoning(message: ChatMessage) -> ChatMessage:
    return replace(message, original=None) if isinstance(message, AssistantMessage) else message
