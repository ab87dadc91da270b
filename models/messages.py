"""What players and judges say to a model and hear back, in a form that belongs to no API."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

Api = Literal["chat", "responses", "messages"]


@dataclass(frozen=True, slots=True)
class RequestedCall:
    """A tool call that a model asked for."""

    id: str
    name: str
    arguments: Any
    """A dict, or what the model wrote when that is no JSON object."""

    @property
    def is_readable(self) -> bool:
        return isinstance(self.arguments, dict)

    def repaired(self) -> "RequestedCall":
        """Servers refuse a history with a broken call, which would turn the model's fault into theirs."""
        return RequestedCall(self.id, self.name or "unnamed", self.arguments if self.is_readable else {})


@dataclass(frozen=True, slots=True)
class TextMessage:
    """A message that is only text, parts of which a provider may cache."""

    text: str
    cache_points: tuple[int, ...] = ()
    """Places in the text. Up to each, other requests have the same prompt, so a provider may cache that much."""

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text cut at its cache points, and whether each piece ends at one."""
        start = 0
        for end in self.cache_points:
            if self.text[end:].isspace():  # a piece of nothing but white space would be refused
                end = len(self.text)
            if self.text[start:end].strip():
                yield self.text[start:end], True
                start = end
        if start < len(self.text):
            yield self.text[start:], False


@dataclass(frozen=True, slots=True)
class SystemMessage(TextMessage):
    """The instructions that open a conversation."""


@dataclass(frozen=True, slots=True)
class UserMessage(TextMessage):
    """What is said to the model."""


@dataclass(frozen=True, slots=True)
class Original:
    """A reply as its API gave it. Reasoning in it is signed, so it goes back unchanged, and only to that API."""

    api: Api
    content: Any


@dataclass(frozen=True, slots=True)
class AssistantMessage:
    """What the model said, and the tool calls that it asked for."""

    text: str
    calls: tuple[RequestedCall, ...] = ()
    original: Original | None = None

    def original_in(self, api: Api) -> Any:
        """None unless the reply came through this API."""
        if self.original and self.original.api == api:
            return self.original.content
        return None


@dataclass(frozen=True, slots=True)
class ToolResultMessage:
    """The result of one tool call, as it goes back to the model."""

    call_id: str
    text: str


ChatMessage = SystemMessage | UserMessage | AssistantMessage | ToolResultMessage
