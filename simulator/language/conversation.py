"""Phrases that steer a talk, and say nothing of its subject."""

import re

from ...values.language import folded, language_of

_SENTENCE_END = re.compile(r"[.!?;…]+")


def is_holding_phrase(text: str) -> bool:
    """Whether it only asks the listener to wait, as "Thanks. One moment while I check." does."""
    talk = language_of(text).talk
    sentences = [sentence for sentence in map(_bare, _SENTENCE_END.split(text)) if sentence]
    holding = [sentence for sentence in sentences if talk.holding.search(sentence)]
    rest = [sentence for sentence in sentences if sentence not in holding]
    return bool(holding) and "?" not in text and all(talk.courtesy.fullmatch(sentence) for sentence in rest)


def opens_with_holding_phrase(text: str) -> bool:
    """Whether its first sentences are one, whatever follows."""
    return any(is_holding_phrase(text[: end.end()]) for end in _SENTENCE_END.finditer(text))


def is_backchannel(text: str) -> bool:
    """Whether it only shows that the speaker is listening."""
    return bool(language_of(text).talk.backchannel.fullmatch(_bare(text)))


def is_yes(text: str) -> bool:
    """Whether it begins by agreeing."""
    return bool(language_of(text).talk.yes.match(_bare(text)))


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", folded(text).replace("’", "'")))
