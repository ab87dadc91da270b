"""Checking what the agent reads back against what the customer wants."""

from ....values.matching import was_heard
from ...language.normaliser import says, words
from .wishes import Wish


def is_read_back(heard: str) -> bool:
    """Whether a request for a go-ahead says enough to be checked."""
    return len(words(heard)) > 12 or any(char.isdigit() for char in heard)


def mistakes_in(wish: Wish, heard: str) -> list[str]:
    """The names of the details that a read-back covers and has wrong."""
    mistakes: list[str] = []
    for name, detail in wish.details.items():
        if not says(heard, detail.shown_by):
            continue
        has_all_right = all(was_heard(value, heard) for value in detail.right)
        has_any_wrong = any(was_heard(value, heard) for value in detail.wrong)
        if has_any_wrong or not has_all_right:
            mistakes.append(name)
    return mistakes
