"""How the scripted customer picks its words, and how saying them again wears its patience out."""

from collections import Counter

from ...dialogue.seats import CustomerSeat
from .wordings import Wordings


class Speaker:
    """Says phrases in the manner of the seat's persona, and counts how often."""

    seat: CustomerSeat

    def __init__(self, wordings: Wordings) -> None:
        self._wordings = wordings
        self._times = Counter[str]()

    @property
    def patience(self) -> int:
        return self.seat.persona.script.patience

    def say(self, key: str, value: str = "") -> str:
        """One of the wordings of the phrase `key`, in the persona's manner, with `value` filled in."""
        return self._wordings.say(key, self.seat.persona.script.wording, self.seat.rng, value)

    def tell(self, key: str, value: str = "") -> str:
        """Like `say`, but saying it too often wears the customer's patience out."""
        self._times[key] += 1
        return self.say(key, value)

    def times(self, key: str) -> int:
        """How often the phrase has been told for the current wish."""
        return self._times[key]

    def chance(self, probability: float) -> bool:
        """Draw at random: True with this probability."""
        return self.seat.rng.random() < probability

    def worn_out(self) -> set[str]:
        """The phrases that have been told more often than the persona will bear."""
        return {key for key, times in self._times.items() if times > self.patience}

    def regain_patience(self) -> None:
        self._times.clear()
