"""Noticing a server that cuts a long prompt without a word, as Ollama does."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from .messages import ChatMessage, TextMessage

_SMALLEST_CONTEXT = 1500
_MOST_CHARACTERS_A_TOKEN = 6
SMALLEST_CACHED_PROMPT = 100


def looks_cut(messages: Sequence[ChatMessage], tokens_read: int, more_than: int, counts_are_sound: bool) -> bool:
    """Whether the server seems to have read only part of the prompt.

    A cut shows as a prompt that has stopped growing, or as too few tokens for its text.
    """
    if not tokens_read or not (counts_are_sound or tokens_read >= _SMALLEST_CONTEXT):
        return False
    if counts_are_sound and tokens_read <= more_than:
        return True
    most = _MOST_CHARACTERS_A_TOKEN * tokens_read
    if sum(len(message.text) for message in messages) <= most:
        return False
    return sum(len(" ".join(message.text.split())) for message in messages) > most


def uncacheable(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """The same prompt with an opening that no cache holds, so that all of it has to be counted."""
    first = messages[0]
    first = replace(first, text=f"{uuid.uuid4().hex[:8]}\n{first.text}")
    if isinstance(first, TextMessage):
        first = replace(first, cache_points=())
    return [first, *messages[1:]]
