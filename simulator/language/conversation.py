"""Phrases that steer a talk, and say nothing of its subject."""

import re

from ...values.language import ENGLISH, Language

_SENTENCE_END = re.compile(r"[.!?;…]+")


def is_holding_phrase(text: str, language: Language = ENGLISH) -> bool:
    """Whether it only asks the listener to wait, as "Thanks. One moment while I check." does."""
    sentences = [sentence for sentence in map(_bare, _SENTENCE_END.split(text)) if sentence]
    holding = [sentence for sentence in sentences if language.holding.search(sentence)]
    rest = [sentence for sentence in sentences if sentence not in holding]
    return bool(holding) and "?" not in text and all(language.courtesy.fullmatch(sentence) for sentence in rest)


def opens_with_holding_phrase(text: str, language: Language = ENGLISH) -> bool:
    """Whether its first sentences are one, whatever follows."""
    return any(is_holding_phrase(text[: end.end()], language) for end in _SENTENCE_END.finditer(text))


def is_backchannel(text: str, language: Language = ENGLISH) -> bool:
    """Whether it only shows that the speaker is listening."""
    return bool(language.backchannel.fullmatch(_bare(text)))


def is_yes(text: str, language: Language = ENGLISH) -> bool:
    """Whether it begins by agreeing."""
    return bool(language.yes.match(_bare(text)))


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.casefold().replace("’", "'")))
