"""Checking what the agent reads back against what the customer wants."""

from ....values.matching import was_heard
from ...language.normaliser import says, words
from .wishes import Wish

_ANY_ACTION = r"cancel|return|exchang|swap|replac|address|suspend|resum|refuel|add\b|roaming|payment request|plan\b"
_NAMES_A_CHOICE = r"instead|(exchang|swap|replac|chang|switch)\w* (\w+ ){1,6}(for|to|with)\b"


def is_read_back(heard: str) -> bool:
    """Whether a request for a go-ahead says enough to be checked."""
    return len(words(heard)) > 12 or any(char.isdigit() for char in heard)


def is_about(wish: Wish, heard: str, has_agreed: bool) -> bool:
    """Whether the agent means to do what is wished. A follow-up need not name what the customer `has_agreed` to."""
    if wish.agrees_to and says(heard, wish.agrees_to):
        return True
    return has_agreed and not says(heard, _ANY_ACTION)


def mistakes_in(wish: Wish, heard: str, has_agreed: bool) -> list[str]:
    """The names of the details that a read-back covers and has wrong. A follow-up may leave the items out."""
    mistakes: list[str] = []
    for name, detail in wish.details.items():
        if not says(heard, detail.shown_by):
            continue
        has_all_right = all(was_heard(value, heard) for value in detail.right)
        is_left_out = has_agreed and not detail.shown_by and not says(heard, _NAMES_A_CHOICE)
        has_any_wrong = any(was_heard(value, heard) for value in detail.wrong)
        if has_any_wrong or not (has_all_right or is_left_out):
            mistakes.append(name)
    return mistakes
