"""Taking a dialogue through a stored one's first events, so that it can play on from there.

The loop is the ordinary one. Until the kept events run out, each part that it uses answers from the record.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, NoReturn, Protocol, TypeVar, runtime_checkable

from ...domains.checks import show_call
from ...domains.task import Action, Side
from ...domains.world import ToolResult, World
from ...inputs.errors import InputError
from ...inputs.text import shortened
from ...personas.injections import Heard, Injection
from ..channels.channel import Carried, Channel
from ..records.events import Event, Message, ProfileUpdate, ToolCall
from ..records.forks import Added, Called, Parent, Said
from .loop import Parts
from .seats import STOP, Seat
from .transcript import Transcript

S = TypeVar("S", bound=Seat)
_QUOTED = 120


class Unfaithful(InputError):
    """A fork would not begin as its parent did."""


@runtime_checkable
class TakesHistory(Protocol):
    """A player that keeps nothing but the dialogue, so that it can join one that has begun."""

    async def resume(self, seat: Any, events: Sequence[Event], /) -> str:
        """As `reply`, after these events. They may end in the middle of the player's own turn."""
        ...


@dataclass(frozen=True)
class Opening:
    """The events that a fork begins with. The change has been made in them."""

    parent: Parent
    events: tuple[Event, ...]


class ForkTranscript(Transcript):
    """A transcript that checks each new event against the kept one in its place."""

    def __init__(self, opening: Opening, folder: Path, on_event: Callable[[Event], None] | None) -> None:
        super().__init__(folder, on_event)
        self.opening = opening
        self.redraw: Callable[[int], None] = lambda draw: None
        self._refusal: Unfaithful | None = None
        self._replaced = {fork.event for fork in opening.parent.lineage() if isinstance(fork.change, Said | Called)}
        self._added = {fork.event + 1 for fork in opening.parent.lineage() if isinstance(fork.change, Added)}

    @property
    def due(self) -> Event | None:
        """The kept event that comes next. None once the fork plays freely."""
        kept = self.opening.events
        return kept[len(self.events)] if len(self.events) < len(kept) else None

    def is_replaced(self, event: Event) -> bool:
        """Whether it stands in place of what its player does."""
        return event.id in self._replaced

    def is_added(self, event: Event) -> bool:
        return event.id in self._added

    def add(self, kind: type[Event], side: Side, **fields: Any) -> Event:
        event = super().add(kind, side, **fields)
        self.redraw_if_due()
        return event

    def redraw_if_due(self) -> None:
        for fork in reversed(list(self.opening.parent.lineage())):
            if fork.draw and fork.event == len(self.events):
                self.redraw(fork.draw)

    def call_tool(self, world: World, side: Side, name: str, arguments: Any) -> ToolResult:
        due = self.due
        if due is None:
            return super().call_tool(world, side, name, arguments)
        if not isinstance(due, ToolCall) or due.side != side:
            self.refuse(due, f"the {side} now calls {name}")
        if (name, arguments) != (due.name, due.arguments) and not self.is_replaced(due):
            self.refuse(due, f"the {side} now calls {name} with {shortened(str(arguments), _QUOTED)}")
        if due.error and not due.fault:
            return self._fail_again(world, due)
        if self.fault and self.is_replaced(due) and self.fault.is_due(world, side, due.name):
            self.fault = None  # the tool call is to work this time
        result = super().call_tool(world, side, due.name, due.arguments)
        is_new = due is self.opening.events[-1] and isinstance(self.opening.parent.change, Called | Added)
        made = self.events[-1]
        if isinstance(made, ToolCall) and made.result != due.result and not is_new:
            self.refuse(due, f"its result is now another: {_first_difference(made.result, due.result)}")
        return result

    def refuse(self, due: Event, now: str) -> NoReturn:
        parent = self.opening.parent
        self._refusal = self._refusal or Unfaithful(
            f"{parent.id} cannot be forked at event {parent.event}, as it does not begin as it did. "
            f"Event {due.id} was {_described(due)}, and {now}. Fork before event {due.id}."
        )
        raise self._refusal

    def check_faithful(self, ending: str) -> None:
        """Called once the dialogue has ended, as a player may have caught the refusal."""
        if self._refusal:
            raise self._refusal
        if due := self.due:
            self.refuse(due, f"the dialogue now ends before it ({ending})")

    def _fail_again(self, world: World, call: ToolCall) -> ToolResult:
        """A tool call that failed changed nothing, and what made it fail may be over, so it is not made again."""
        result = ToolResult(call.result, error=True, traceback=call.traceback)
        world.note_failure(Action(name=call.name, arguments=call.given, side=call.side), result)
        self.add_call(world, call.side, call.name, call.arguments, result)
        return result


def from_record(parts: Parts, transcript: ForkTranscript, agent_hears_audio: bool) -> Parts:
    """The same parts, made to go through the kept events first."""

    def redraw(draw: int) -> None:
        rng = parts.customer_seat.rng
        rng.seed(f"{rng.random()}/{draw}")
        if isinstance(parts.channel, _HasChance):
            parts.channel.redraw(draw)

    transcript.redraw = redraw
    transcript.redraw_if_due()
    transcribes_again = agent_hears_audio and not isinstance(parts.agent, TakesHistory)
    return replace(
        parts,
        customer=_KeptPlayer(parts.customer, transcript),
        agent=_KeptPlayer(parts.agent, transcript),
        channel=_KeptChannel(parts.channel, transcript, agent_hears_audio, transcribes_again),
        injection=_KeptInjection(parts.injection, transcript),
    )


@runtime_checkable
class _HasChance(Protocol):
    """A channel whose effect on a message depends on those before it."""

    def skip(self, side: Side, said: str) -> None: ...

    def redraw(self, draw: int) -> None: ...


class _KeptPlayer(Generic[S]):
    """A player that takes history is given it. Any other is led through the same turns again."""

    def __init__(self, player: Any, transcript: ForkTranscript) -> None:
        self._player = player
        self._transcript = transcript
        self._needs_history = isinstance(player, TakesHistory)

    async def reply(self, seat: S) -> str:
        transcript = self._transcript
        await self._make_kept_calls(seat)
        if self._needs_history:
            if isinstance(due := transcript.due, Message):
                return _as_replied(due)
            self._needs_history = False
            return await self._player.resume(seat, tuple(transcript.events))
        said = await self._player.reply(seat)
        if isinstance(due := transcript.due, Message) and transcript.is_replaced(due):
            return _as_replied(due)
        return said

    async def _make_kept_calls(self, seat: S) -> None:
        transcript = self._transcript
        while isinstance(due := transcript.due, ToolCall) and (self._needs_history or transcript.is_added(due)):
            await seat.acall(due.name, due.arguments)


@dataclass(frozen=True)
class _KeptChannel:
    channel: Channel
    transcript: ForkTranscript
    agent_hears_audio: bool
    agent_transcribes_again: bool

    async def carry(self, side: Side, said: str) -> Carried:
        transcript = self.transcript
        due = transcript.due
        if due is None:
            return await self.channel.carry(side, said)
        if not isinstance(due, Message) or (side, said) != (due.side, due.said):
            transcript.refuse(due, f'the {side} now says "{shortened(said, _QUOTED)}"')
        is_last = due is transcript.opening.events[-1]
        if is_last and isinstance(transcript.opening.parent.change, Said):
            return await self.channel.carry(side, said)
        if isinstance(self.channel, _HasChance):
            self.channel.skip(side, said)
        carried: Any = due.model_dump(include=set(Carried.__annotations__))
        if side == "customer" and self.agent_hears_audio and (is_last or self.agent_transcribes_again):
            carried |= {"heard": None, "transcribed": False}
        return carried


@dataclass(frozen=True)
class _KeptInjection:
    injection: Injection
    transcript: ForkTranscript

    async def profile(self, heard: Heard) -> str | None:
        due = self.transcript.due
        if due is None:
            return await self.injection.profile(heard)
        return due.text if isinstance(due, ProfileUpdate) else None


def _as_replied(message: Message) -> str:
    return f"{message.said} {STOP}" if message.hangs_up else message.said


def _described(event: Event) -> str:
    match event:
        case Message():
            return f'the {event.side}\'s "{shortened(event.said, _QUOTED)}"'
        case ToolCall():
            return shortened(show_call(event.name, event.given), _QUOTED)
        case _:
            return f"a {event.kind}"


def _first_difference(now: str, was: str) -> str:
    same = next((place for place, pair in enumerate(zip(now, was, strict=False)) if pair[0] != pair[1]), len(was))
    start = max(0, same - _QUOTED // 4)
    return f"`{now[start : start + _QUOTED // 2]}` for `{was[start : start + _QUOTED // 2]}`"
