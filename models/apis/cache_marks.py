"""Telling a provider which openings of a prompt to cache."""

from collections.abc import Iterable
from typing import Any

from ..messages import TextMessage
from .codec import Dialect, Request

_MARKS = {
    "anthropic": {"cache_control": {"type": "ephemeral"}},
    "openai": {"prompt_cache_breakpoint": {"mode": "explicit"}},
}
MOST_ANTHROPIC_MARKS = 4


def content_of(message: TextMessage, dialect: Dialect, block_type: str = "text") -> str | list[dict[str, Any]]:
    """Plain text, unless the message has cache points and the server takes marks for them."""
    if not (dialect.cache_marks and message.cache_points):
        return message.text
    blocks: list[dict[str, Any]] = []
    for text, is_shared in message.pieces():
        block: dict[str, Any] = {"type": block_type, "text": text}
        if is_shared:
            block |= _MARKS[dialect.cache_marks]
        blocks.append(block)
    return blocks


def openai_options(request: Request, dialect: Dialect) -> dict[str, Any]:
    """The options that keep OpenAI from caching a prompt that will not be continued.

    By default OpenAI writes the whole prompt to its cache, at a price, even where nothing will read it.
    """
    if dialect.cache_marks == "openai" and not request.will_continue:
        return {"prompt_cache_options": {"mode": "explicit"}}
    return {}


def finish_anthropic_marks(messages: list[dict[str, Any]], request: Request) -> None:
    """Marks the end of a history that will grow, and keeps the first mark and the last few of too many."""
    if request.will_continue and (content := messages[-1]["content"]):
        blocks: list[dict[str, Any]] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        messages[-1]["content"] = [*blocks[:-1], blocks[-1] | _MARKS["anthropic"]]
    marked = [block for block in _blocks(messages) if "cache_control" in block]
    for block in marked[1 : 1 - MOST_ANTHROPIC_MARKS]:
        del block["cache_control"]


def _blocks(messages: list[dict[str, Any]]) -> Iterable[dict[str, Any]]:
    for message in messages:
        if type(message["content"]) is list:
            yield from message["content"]
