"""What the agent is told about the caller. No injection is ever handed the task."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from ..models.chat import ChatModel
from ..models.messages import SystemMessage, UserMessage
from ..models.usage import Usage

InjectionName = Literal["none", "persona", "context"]
PROFILER_PROMPT = Path(__file__).with_name("profiler.md")
EVERY_NTH_MESSAGE = 3
MESSAGES_READ = 16
_DOUBT = r"not sure|n't know|n't understand|thing\b|i guess|i think|mean\?"

Heard = Sequence[tuple[str, str]]
"""Who spoke and what the agent heard, for each message so far."""


class Injection(Protocol):
    """A way of telling the agent what kind of customer it is talking to."""

    async def profile(self, heard: Heard) -> str | None:
        """Called after each customer message. A new profile, or None to keep the last."""
        ...


class Profiler(Protocol):
    """Describes a customer from what has been said so far."""

    async def __call__(self, heard: Heard, /) -> str: ...


class NoInjection:
    """Tells the agent nothing."""

    async def profile(self, heard: Heard) -> str | None:
        return None


@dataclass(frozen=True)
class PersonaInjection:
    """Tells the agent the persona's description once, after the customer's first message."""

    description: str

    async def profile(self, heard: Heard) -> str | None:
        if _count_customer_messages(heard) == 1:
            return self.description
        return None


@dataclass(frozen=True)
class ContextInjection:
    """Tells the agent, every few messages, what a profiler makes of the customer."""

    profiler: Profiler

    async def profile(self, heard: Heard) -> str | None:
        if _count_customer_messages(heard) % EVERY_NTH_MESSAGE != 0:
            return None
        profile = await self.profiler(heard[-MESSAGES_READ:])
        return profile or None


@dataclass
class ModelProfiler:
    """A profiler that asks a model."""

    model: ChatModel
    prompt: str
    usage: Usage = field(default_factory=Usage)

    async def __call__(self, heard: Heard) -> str:
        record = json.dumps([{"from": side, "text": text} for side, text in heard], ensure_ascii=False)
        messages = [SystemMessage(self.prompt), UserMessage(record)]
        reply = await self.model.complete(messages, self)
        return reply.text


async def profile_by_rule(heard: Heard) -> str:
    """A profiler for agents with no model of their own: doubt marks a novice, and numbers given early an expert."""
    texts = [text.lower() for side, text in heard if side == "customer"]
    doubts = sum(1 for text in texts if re.search(_DOUBT, text))
    if doubts >= len(texts) / 3:
        return "Seems to be a novice: unsure and vague. Give directions with every step."
    if re.search(r"\d{3}", texts[0]):
        return "Seems to be an expert: gives exact details unasked. Keep it short."
    return "Seems to be an ordinary customer."


def _count_customer_messages(heard: Heard) -> int:
    return sum(side == "customer" for side, _ in heard)
