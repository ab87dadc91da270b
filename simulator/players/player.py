"""A player as a value, and what each kind of player must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from ...domains.domain import Domain
from ...domains.task import Side, Task
from ...inputs.errors import InputError
from ...models.chat import ChatModel
from ...models.endpoints import EXAMPLE_MODEL
from ...models.protocols import ToolConfig
from ...models.roles import Role
from ..channels.channel import Channel
from ..dialogue.seats import Agent, AgentSeat, Seat
from .prompts import LIVE_CUSTOMER_PROMPT, built_in_prompt
from .remote.tool_server import ToolServer

if TYPE_CHECKING:
    from ..calls.endpoint import Endpoint, Receiver

MODEL_HINT = f"Or name a model as {EXAMPLE_MODEL} or NAME@URL, or your own code as python:module:name."


@dataclass(frozen=True)
class Abilities:
    """What a kind of player can do. The rest of mmtau asks these, and never which kind it is."""

    takes_text: bool = True
    takes_audio: bool = False
    is_real_time: bool = False
    has_price: bool = False
    """It is a language model that mmtau sends requests to."""
    needs_selector_loop: bool = False
    """It cannot work on Windows's usual event loop."""


@dataclass(frozen=True)
class Player:
    """A role, once its kind is known. Parsing one reads no key and no file."""

    role: Role
    side: Side
    kind: "type[Maker]"

    @property
    def label(self) -> str:
        return self.role.label

    @property
    def title(self) -> str:
        """Its name among all the roles of a run."""
        return f"agent {self.label}" if self.side == "agent" else "customer"

    @property
    def abilities(self) -> Abilities:
        return self.kind.abilities

    @property
    def is_sent_audio(self) -> bool:
        """Whether it gets the customer's sound, and does its own recognition."""
        return bool(self.role.send_audio) or self.abilities.is_real_time


@dataclass(frozen=True)
class Setup:
    """What all the players of a run share."""

    domains: Sequence[Domain]
    tool_server: ToolServer


class Maker(ABC):
    """Provides one role's player for each dialogue. Each kind of player is a subclass, listed in `registry.py`.

    Building one checks its names, keys and prompts, and sends no request.
    """

    abilities: ClassVar[Abilities] = Abilities()

    def __init__(self, player: Player, setup: Setup) -> None:
        self.player = player
        self.setup = setup
        self.prompts: dict[str, str] = {}
        """Those that the run is to record, by name."""
        self.model: tuple[ChatModel, ToolConfig] | None = None
        """The model that it asks, and the tools to try its server with."""

    @abstractmethod
    def join(self, seat: AgentSeat, channel: Channel) -> AbstractAsyncContextManager[tuple[Agent, Channel]]:
        """The agent for one dialogue, and the channel that reaches it."""

    async def check(self) -> None:  # noqa: B027
        """Raises InputError if the player cannot be reached."""

    async def close(self) -> None:  # noqa: B027
        """Frees what was kept between dialogues."""

    @classmethod
    def cannot_play(cls, domain: Domain, task: Task) -> str | None:
        """Why a customer of this kind cannot play a task, if it cannot."""
        return None

    @classmethod
    def knows_only_english(cls, role: Role, task: Task) -> bool:
        """Whether a player of this kind cannot play the task in any other language."""
        return False

    @classmethod
    def variables(cls, role: Role) -> Sequence[str]:
        """The environment variables that it reads, which a cluster's workers must be sent."""
        return ()


class InProcessMaker(Maker):
    """For a player that is an object in this process. Only such a one can be the customer."""

    @abstractmethod
    def make(self, seat: Seat) -> Any:
        """A new object with `async def reply(seat) -> str`."""

    def join(self, seat: AgentSeat, channel: Channel) -> AbstractAsyncContextManager[tuple[Agent, Channel]]:
        return nullcontext((self.make(seat), channel))


class CallMaker(Maker):
    """For an agent that takes live calls, in real time."""

    abilities = Abilities(takes_text=False, takes_audio=True, is_real_time=True)

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        self.prompts[LIVE_CUSTOMER_PROMPT] = built_in_prompt(LIVE_CUSTOMER_PROMPT)

    @abstractmethod
    def dial(self, seat: AgentSeat, receiver: "Receiver") -> "AbstractAsyncContextManager[Endpoint]":
        """Opens one call. All that comes from the agent goes to `receiver`."""

    def join(self, seat: AgentSeat, channel: Channel) -> AbstractAsyncContextManager[tuple[Agent, Channel]]:
        raise NotImplementedError("its text twins are borrowed from another run")


def check_built_in_domains(domains: Sequence[Domain], player: str, flag: str) -> None:
    """Refuses a user's own domain, for a player that is written for retail and telecom."""
    for domain in domains:
        if not domain.built_in_tools:
            raise InputError(
                f"{player} knows only retail and telecom, not {domain.name}. "
                f"Give {flag} a model ({EXAMPLE_MODEL}, NAME@URL) or your own code (python:module:name)."
            )
