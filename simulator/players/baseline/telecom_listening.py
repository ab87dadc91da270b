"""How the baseline agent at the carrier reads the customer's answers. None means that an answer does not say."""

import re

from ...language.normaliser import says, words
from .agent import NO, YES
from .listening import numbers

_STILL_BROKEN = r"still|not (work|go|send|yet|help|fixed)|no (luck|change|better|connection|signal|service)|nothing"
_MENDED = r"work(s|ed|ing)|fixed|went through|is back|excellent|solved|did it|did the trick"


def phone_number_in(text: str) -> str | None:
    """The first phone number, written as the carrier stores it: `555-123-2002`."""
    for digits in numbers(text):
        if len(digits) == 11:
            digits = digits.removeprefix("1")
        if len(digits) == 10:
            return f"{digits[:3]}-{digits[3:6]}-{digits[6:]}"
    return None


def gigabytes_in(text: str) -> float | None:
    """The last amount of data that is named, unless it is zero."""
    plain = " ".join(words(text)).replace("1 and a half", "1.5")
    plain = re.sub(r"\b(to|too) gb", "2 gb", plain)
    amounts = re.findall(r"(\d+(?:\.\d+)?) gb", plain)
    if not amounts:
        return None
    return float(amounts[-1]) or None


def says_it_works(text: str) -> bool | None:
    """Whether the customer reports that the problem is gone."""
    if says(text, _STILL_BROKEN):
        return False
    if says(text, _MENDED):
        return True
    return None


def says_abroad(text: str) -> bool | None:
    """The answer to the question whether the customer is abroad."""
    if says(text, NO + "|at home"):
        return False
    if says(text, YES + "|abroad|overseas"):
        return True
    return None
