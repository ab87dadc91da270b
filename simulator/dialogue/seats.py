"""What each side may see of a dialogue in progress, and do in it."""

import asyncio
import json
import reprlib
import time
from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, Protocol

from ...domains.domain import Domain
from ...domains.task import Side, Task
from ...domains.world import ToolResult, World
from ...inputs.threads import in_own_thread
from ...models.plain_json import plain_json, storable
from ...models.usage import Usage
from ...personas.persona import Persona
from ...values.language import dialogues_language
from ..records.dialogue import POLICY_SLOT, ChannelName, Ending, SentPrompt
from ..records.events import Message, ProfileUpdate
from . import tool_faults
from .transcript import Transcript

if TYPE_CHECKING:
    from ...models.speech.audio import Audio

STOP = "###STOP###"
MAX_CALLS_IN_A_TURN = 25
MAX_REPLY_CHARACTERS = 20_000


class DialogueOver(Exception):
    """The dialogue cannot go on."""

    def __init__(self, ending: Ending, detail: str, traceback: str | None = None) -> None:
        super().__init__(detail)
        self.ending: Ending = ending
        self.traceback = traceback


class Seat:
    """One side's place in a dialogue. It shows nothing of the other side's tools or calls."""

    side: Side

    def __init__(self, transcript: Transcript, domain: Domain, world: World, channel: ChannelName) -> None:
        self._transcript = transcript
        self._domain = domain
        self._world = world
        self._calls_by_turn = Counter[int]()
        self.domain = domain.name
        self.channel: ChannelName = channel
        self.usage = Usage()

    @property
    def tools(self) -> list[dict[str, Any]]:
        """This side's tools, as OpenAI function schemas."""
        return [spec.openai_schema() for spec in self._domain.tools.values() if spec.side == self.side]

    @property
    def messages(self) -> list[dict[str, str]]:
        """The talk so far as chat messages, in which this side is the `assistant`."""
        known = self._transcript.as_known_to(self.side)
        return [{"role": "assistant" if side == self.side else "user", "content": text} for side, text in known]

    @property
    def heard(self) -> str:
        """The other side's latest message, as it arrived. Empty when nothing did."""
        if self.side == "customer" and self._transcript.just_heard is not None:
            return self._transcript.just_heard
        if latest := self._latest():
            return latest.heard or ""
        return ""

    def call(self, name: str, arguments: Any = None) -> ToolResult:
        """Use a tool. `arguments` is a dict, or JSON text."""
        if self._is_slow(name) and not _is_on_event_loop():  # there it would hold up every other dialogue
            time.sleep(tool_faults.SLOW_SECONDS)
        with self._world.lock:  # so that the record has tool calls in the order in which they ran
            return self._call(name, arguments)

    def _is_slow(self, name: str) -> bool:
        fault = self._transcript.fault
        return bool(fault and fault.kind == "slow" and fault.is_due(self._world, self.side, name))

    def _call(self, name: str, arguments: Any) -> ToolResult:
        transcript = self._transcript
        self._calls_by_turn[transcript.turn] += 1
        if self._calls_by_turn[transcript.turn] > MAX_CALLS_IN_A_TURN or transcript.closed:
            ending = "call_limit" if self.side == "agent" else "customer_unusable"
            raise DialogueOver(ending, f"more than {MAX_CALLS_IN_A_TURN} tool calls in one turn")
        return transcript.call_tool(self._world, self.side, storable(str(name)), _as_sent(arguments))

    async def acall(self, name: str, arguments: Any = None) -> ToolResult:
        """`call` for async players: a tool that waits on a backend holds up no other dialogue."""
        if self._domain.built_in_tools and not self._is_slow(name):
            return self.call(name, arguments)
        return await in_own_thread(lambda: self.call(name, arguments))

    def note_prompt(self, text: str) -> None:
        """Record the system prompt in use, for `mmtau show --prompt`."""
        policy = self._domain.policy
        if policy.strip() and POLICY_SLOT not in text:
            text = text.replace(policy, POLICY_SLOT)
        self._transcript.prompts.append(SentPrompt(side=self.side, turn=self._transcript.turn, text=text))

    def _latest(self) -> Message | None:
        events = reversed(self._transcript.events)
        return next((e for e in events if isinstance(e, Message) and e.side != self.side), None)


def unusable(seat: Seat, detail: str) -> DialogueOver:
    """Ends a dialogue as the fault of this seat's player, whose reply could not be used."""
    return DialogueOver("agent_unusable" if seat.side == "agent" else "customer_unusable", detail)


def transcript_of(seat: Seat) -> Transcript:
    """For mmtau's own parts. It holds both sides, so a seat does not show it to its player."""
    return seat._transcript  # pyright: ignore[reportPrivateUsage]


class AgentSeat(Seat):
    """What an agent is given for each reply: what it heard, its policy and its tools."""

    side = "agent"

    @property
    def policy(self) -> str:
        return self._domain.policy

    @property
    def profile(self) -> str | None:
        """What the injection says of the caller, if anything."""
        return next((e.text for e in reversed(self._transcript.events) if isinstance(e, ProfileUpdate)), None)

    @property
    def audio(self) -> "Audio | None":
        """The customer's latest message as sound, for an agent that is sent that instead of a transcript."""
        latest = self._latest()
        if not latest or latest.heard is not None or not latest.audio:
            return None
        from ...models.speech.audio import Audio

        return Audio.decode(self._transcript.folder / latest.audio)

    def note_heard(self, text: str) -> None:
        """Record what your own recogniser made of `audio`. WER, ARGA and the clarification scores need it."""
        if (latest := self._latest()) and latest.heard is None:
            self._transcript.amend(latest.id, heard=storable(text), transcribed=True)


@dataclass(frozen=True)
class Brief:
    """What only the customer knows."""

    task: Task
    persona: Persona
    rng: Random


class CustomerSeat(Seat):
    """What a customer is given for each reply: what they heard, their task, persona and tools."""

    side = "customer"

    def __init__(
        self, transcript: Transcript, domain: Domain, world: World, channel: ChannelName, brief: Brief
    ) -> None:
        super().__init__(transcript, domain, world, channel)
        self.task = brief.task
        self.persona = brief.persona
        self.rng = brief.rng
        self.language = dialogues_language().code
        """The code of the one that they are to speak."""

    def note_not_understood(self) -> None:
        """Record that the agent's latest message could not be followed."""
        if latest := self._latest():
            self._transcript.not_understood.append(latest.id)


class Agent(Protocol):
    """Whatever plays the agent in one dialogue."""

    async def reply(self, seat: AgentSeat, /) -> str:
        """Answer `seat.heard`, after any number of tool calls. Each dialogue has an agent of its own."""
        ...


class Customer(Protocol):
    """Whatever plays the customer in one dialogue."""

    async def reply(self, seat: CustomerSeat, /) -> str:
        """Speak first, then answer `seat.heard`. `###STOP###` in the text hangs up."""
        ...


def _is_on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _as_sent(arguments: Any) -> Any:
    """Plain JSON that the caller can no longer change. What is not JSON stays text, and the tool refuses it."""
    text = _as_json(arguments)
    value = plain_json(text)
    return storable(text) if value is None else value


def _as_json(arguments: Any) -> str:
    if arguments is None:
        return "{}"
    if isinstance(arguments, str):
        return arguments or "{}"
    try:
        return json.dumps(arguments)
    except (TypeError, ValueError, RecursionError):
        return reprlib.repr(arguments)
