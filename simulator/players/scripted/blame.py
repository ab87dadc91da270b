"""Whether a dialogue that is going nowhere is the scripted customer's fault."""

from collections import Counter

from ...language.normaliser import words
from .reading import Reading

USUAL_TURN_LIMIT = 40
"""The default of `--max-turns`. A seat does not show the run's own."""
_LONGEST_QUOTE = 400


class Unfollowed:
    """Keeps the questions and requests that the customer could not follow.

    A message that asks nothing excuses no agent, and neither does one that it repeats word for word.
    """

    def __init__(self) -> None:
        self._times = Counter[str]()
        self._messages: list[str] = []
        self._wish_began = 0

    def note(self, message: Reading) -> None:
        if message.asks:
            self._times[_wording(message.text)] += 1
            self._messages.append(message.text)

    def start_wish(self) -> None:
        """Patience is fresh for each wish, so what came before it has not worn it out."""
        self._wish_began = len(self._messages)

    def excuse_for_giving_up(self, patience: int) -> str | None:
        """Why the agent is not to blame, if such messages used up at least half of the patience."""
        return self._excuse(self._messages[self._wish_began :], patience / 2)

    def excuse_for_turn_limit(self, patience: int) -> str | None:
        """Why the agent is not to blame, if such messages wasted as many turns as the customer has patience."""
        return self._excuse(self._messages, patience)

    def _excuse(self, messages: list[str], needed: float) -> str | None:
        said_once = [text for text in messages if self._times[_wording(text)] == 1]
        if len(said_once) < needed:
            return None
        return f'the scripted customer could not follow "{_quote(said_once[-1])}". Give --customer a model.'


def _wording(text: str) -> str:
    return " ".join(words(text))


def _quote(text: str) -> str:
    """The end of a long message, as that is where its question is."""
    line = " ".join(text.split())
    if len(line) > _LONGEST_QUOTE:
        return f"...{line[-_LONGEST_QUOTE:]}"
    return line
