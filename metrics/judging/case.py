"""A dialogue as every judge gets it, with what its record already proves."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...domains.task import Action, CriticalField, Side, Task
from ...domains.tools import ToolSpec
from ...simulator.records.dialogue import Dialogue, Ending, calls, messages
from ...simulator.records.events import Event, Message, ToolCall
from ...simulator.records.manifest import Manifest
from ...values.matching import was_heard

_EMAIL = re.compile(r"\S+@\S+")


@dataclass(frozen=True)
class Hearing:
    """A critical field that was spoken and transcribed."""

    field: CriticalField
    message: Message
    exact: bool


@dataclass(frozen=True)
class Case:
    """One dialogue as a judge sees it.

    It holds neither the outcome of the pass check nor any player's private notes.
    """

    id: str
    task: Task
    policy: str
    tools: dict[str, ToolSpec]
    events: tuple[Event, ...]
    ending: Ending

    @classmethod
    def of(cls, dialogue: Dialogue, manifest: Manifest) -> "Case":
        domain = manifest.domains[dialogue.scenario.domain]
        tools = {tool.name: tool for tool in domain.tools}
        policy = domain.policy if dialogue.policy is None else dialogue.policy
        return cls(dialogue.id, dialogue.task, policy, tools, dialogue.events, dialogue.ending)

    def event(self, event_id: int) -> Event:
        return self.events[event_id - 1]

    def messages(self, side: Side | None = None) -> list[Message]:
        return messages(self.events, side)

    def calls(self, side: Side = "agent") -> list[ToolCall]:
        return calls(self.events, side)

    def tool(self, name: str) -> ToolSpec:
        """The tool of this name. A tool that the agent invented does nothing, so it passes for one that reads."""
        return self.tools.get(name) or ToolSpec(name=name, description="", parameters={})

    @cached_property
    def guarded(self) -> list[ToolCall]:
        """The tool calls that needed confirmation. An attempt counts even if the tool then failed."""
        return [call for call in self.calls() if self.tool(call.name).needs_confirmation]

    @cached_property
    def hand_over(self) -> ToolCall | None:
        """The tool call that passed the customer to a human, if one did."""
        for call in self.calls():
            if self.tool(call.name).effect == "hand_over" and not call.error:
                return call
        return None

    @cached_property
    def hearings(self) -> list[Hearing]:
        """Each time that a critical field was spoken and transcribed."""
        found: list[Hearing] = []
        for message in self.messages():
            if not message.transcribed:
                continue
            for field in self.task.critical_fields:
                if _states(message, field):
                    found.append(Hearing(field, message, was_heard(field.value, message.received)))
        return found

    @cached_property
    def errors(self) -> dict[int, str]:
        """The events that are errors whatever a judge thinks, and why."""
        found = {call.id: f"{call.name} failed" for call in self.calls() if call.error}
        for hearing in self.hearings:
            if not hearing.exact:
                found.setdefault(hearing.message.id, f"{hearing.field.name} was misheard")
        return dict(sorted(found.items()))

    @cached_property
    def fields(self) -> dict[CriticalField, int]:
        """Where each critical field came up: the customer said it, or the agent tried the tool that takes it."""
        found: dict[CriticalField, int] = {}
        for field in self.task.critical_fields:
            if event := self._where_field_came_up(field):
                found[field] = event
        return found

    def actions_with(self, field: CriticalField) -> list[Action]:
        """The expected changes that take this field."""
        changes = (action for action in self.task.actions if self.tool(action.name).writes)
        return [action for action in changes if field.value in as_texts(action.arguments.get(field.name))]

    def _where_field_came_up(self, field: CriticalField) -> int | None:
        for message in self.messages("customer"):
            if _states(message, field):
                return message.id
        tools_that_take_it = {action.name for action in self.actions_with(field)}
        return next((call.id for call in self.calls() if call.name in tools_that_take_it), None)


def subject_of(field: CriticalField) -> str:
    """How a label names the critical field that it is about."""
    return f"{field.name}: {field.value}"


def as_texts(argument: object) -> list[str]:
    """An argument's value, or each of them if it is a list."""
    match argument:
        case None:
            return []
        case [*items]:  # pyright: ignore[reportUnknownVariableType]
            return [str(item) for item in items]  # pyright: ignore
        case _:
            return [str(argument)]


def _states(message: Message, field: CriticalField) -> bool:
    """A name inside an e-mail address was not given as a name."""
    if "@" in field.value:
        return was_heard(field.value, message.said)
    return was_heard(field.value, _EMAIL.sub(" ", message.said))
