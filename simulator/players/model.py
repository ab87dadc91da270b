"""A language model in either seat."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from ...models.chat import ChatModel
from ...models.errors import ServerError
from ...models.messages import AssistantMessage, ChatMessage, SystemMessage, UserMessage
from ...models.protocols import ToolConfig, ToolProtocol
from ...models.replies import NOTHING_TO_USE, Reply
from ...models.usage import Usage
from ..dialogue.seats import DialogueOver, Seat

S = TypeVar("S", bound=Seat)
ATTEMPTS = 3
PICKED_UP = "(The support agent is ready. Begin.)"
NOTHING_HEARD = "(Nothing could be heard.)"
NOTHING_SAID = "(You have said nothing since the tool's result. Go on.)"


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
        tool_config = self._tool_config = self._tool_config or ToolConfig(seat.tools, self._protocol)
        self._update_prompt(seat, tool_config)
        opening = seat.side == "customer" and not self._history
        self._history.append(UserMessage(seat.heard or (PICKED_UP if opening else NOTHING_HEARD)))
        said: list[str] = []  # words that come with a tool call are said too
        unusable = 0
        just_gave_results = False
        while True:
            reply = await self._ask(seat, tool_config)
            if reply.outcome not in NOTHING_TO_USE:
                self._keep(reply)
                said += filter(None, [reply.text])
                if not reply.calls:
                    return "\n".join(said)
                results = [(call.id, (await seat.acall(call.name, call.arguments)).content) for call in reply.calls]
                self._history += tool_config.results(results)
                just_gave_results = True
                continue
            if reply.outcome == "empty" and said:
                return "\n".join(said)
            unusable += 1
            if unusable == ATTEMPTS:
                ending = "agent_unusable" if seat.side == "agent" else "customer_unusable"
                raise DialogueOver(ending, f"{ATTEMPTS} replies were unusable: {reply.outcome.replace('_', ' ')}")
            if reply.outcome == "empty" and just_gave_results:
                # The model holds its turn to be over, so the same request would get the same silence.
                self._history.append(UserMessage(NOTHING_SAID))
                just_gave_results = False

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


def _without_reasoning(message: ChatMessage) -> ChatMessage:
    return replace(message, original=None) if isinstance(message, AssistantMessage) else message
