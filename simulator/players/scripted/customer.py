"""The scripted customer's behaviour, whatever the domain. It goes only by the words that it hears."""

from abc import ABC, abstractmethod
from collections import Counter

from ...dialogue.seats import STOP, CustomerSeat
from ...language.normaliser import says, sentences, was_heard, words
from .wishes import Agenda, Wish
from .wordings import Wordings

INSISTS = 2
_CONFIRMATION = (
    r"go ahead|proceed|confirm|(shall|should) i (?!use)|(want|like) me to|is (that|this) (right|correct|okay)"
)
_REFUSAL = r"can not|unable|not (able|possible|allowed|in stock)|out of stock"
_INVITATION = r"anything else|goodbye"
_OPEN_QUESTION = r"(can|may) i (do|help|assist)|what i can do|what you need|what is the (problem|issue)|tell me more"
_GUIDANCE = r"for example|you will find"


class ScriptedCustomer(ABC):
    seat: CustomerSeat

    def __init__(self, agenda: Agenda, wordings: Wordings) -> None:
        self.identity = agenda.identity
        self.wishes = list(agenda.wishes)
        self._holds_back = agenda.holds_back
        self._wordings = wordings
        self._stated = self._opened = self._was_confused = False
        self._refusals = 0
        self._times = Counter[str]()

    @abstractmethod
    def introduce(self) -> str: ...

    @abstractmethod
    def answer(self, heard: str, asked: str) -> str | None:
        """The domain's own questions and instructions. None when it is none of them."""

    async def reply(self, seat: CustomerSeat) -> str:
        self.seat = seat
        if not self._opened:
            self._opened = True
            return self._open()
        said = self._respond(seat.heard)
        if max(self._times.values(), default=0) > seat.persona.script.patience:
            return f"{self.say('give up')} {STOP}"
        return said

    def say(self, key: str, value: str = "") -> str:
        return self._wordings.say(key, self.seat.persona.script.wording, self.seat.rng, value)

    def tell(self, key: str, value: str = "") -> str:
        """Like `say`, but saying it too often wears the customer's patience out."""
        self._times[key] += 1
        return self.say(key, value)

    def times(self, key: str) -> int:
        return self._times[key]

    def chance(self, probability: float) -> bool:
        return self.seat.rng.random() < probability

    def volunteers(self) -> bool:
        return not self._holds_back and self.chance(self.seat.persona.script.volunteers)

    def detail(self, name: str) -> str | None:
        details = self.wishes[0].details if self.wishes else {}
        return self.tell(name, details[name].value) if name in details else None

    def object(self) -> str:
        """The agent is working on something else, so the wish will have to be stated again."""
        self._stated = False
        return self.tell("not that")

    def finish_wish(self) -> None:
        self.wishes.pop(0)
        self._stated = False
        self._refusals = 0
        self._times.clear()

    def _open(self) -> str:
        parts = [self.say("hello"), self.introduce() if self.volunteers() else ""]
        vague = self.chance(self.seat.persona.script.misunderstands)
        return " ".join(filter(None, [*parts, self.say("vague") if vague else self._state_wish()]))

    def _respond(self, heard: str) -> str:
        # The question is what to answer. What comes before it may mention anything.
        asked = " ".join(s for s in sentences(heard) if s.endswith("?")) or heard
        if says(asked, _CONFIRMATION) and not says(asked, r"confirm (your|the) (\w+ )?(name|zip|e ?mail|number)"):
            return self._consider(heard)
        if says(asked, _INVITATION) or (says(heard, _REFUSAL) and "?" not in heard):
            return self._move_on(refused=says(heard, _REFUSAL))
        if says(asked, _OPEN_QUESTION):
            return self._state_wish()
        if self._misunderstands(heard):
            return self.say("confused")
        if answer := self.answer(heard, asked):
            return answer
        self.seat.note_not_understood()
        return f"{self.tell('pardon')} {self._state_wish()}"

    def _misunderstands(self, heard: str) -> bool:
        """Never twice in a row, and less often when the agent gives directions."""
        likelihood = self.seat.persona.script.misunderstands / (3 if says(heard, _GUIDANCE) else 1)
        self._was_confused = not self._was_confused and self.chance(likelihood)
        return self._was_confused

    def _state_wish(self) -> str:
        if not self.wishes:
            return f"{self.say('goodbye')} {STOP}"
        wish = self.wishes[0]
        self._stated = True
        # A first try is made in full: it is what the task is about.
        told = [
            name for name, d in wish.details.items() if d.volunteered and (wish.fate != "meant" or self.volunteers())
        ]
        told = [name for name in told if name != "items" or "options" not in told]  # the options name the items
        return " ".join([self.tell(wish.kind, wish.subject), *(self.say(n, wish.details[n].value) for n in told)])

    def _move_on(self, refused: bool) -> str:
        if self.wishes and self._stated:
            fate = self.wishes[0].fate
            self._refusals += refused
            if not refused or fate != "meant" or self._refusals > INSISTS:
                self.finish_wish()
            if refused and fate == "asks_alternatives":
                return self.say("alternatives")
        return self._state_wish()

    def _consider(self, heard: str) -> str:
        """Answer a read-back."""
        if not self.wishes:
            return f"{self.say('not that')} {STOP}"
        wish = self.wishes[0]
        if wish.fate in ("corrects", "adds_constraint"):
            self.finish_wish()
            self._stated = True
            meant = self.wishes[0].details
            changed = [name for name in meant if meant[name].volunteered and meant[name] != wish.details.get(name)]
            return " ".join([self.say(wish.fate), *(self.say(name, meant[name].value) for name in changed)])
        is_read_back = len(words(heard)) > 12 or any(char.isdigit() for char in heard)
        if is_read_back and self.chance(self.seat.persona.script.checks_read_back):
            if not says(heard, wish.agrees_to or "$^"):
                return self.object()
            if mistakes := _mistakes(wish, heard):
                return " ".join([self.tell("no"), *(self.correct(name) for name in mistakes[:2])])
        if is_read_back and self.chance(self.seat.persona.script.misunderstands):
            return self.say("unsure")
        return self.tell("yes")

    def correct(self, name: str) -> str:
        return self.detail(name) or ""


def _mistakes(wish: Wish, heard: str) -> list[str]:
    return [
        name
        for name, detail in wish.details.items()
        if says(heard, detail.shown_by)
        and (not all(was_heard(v, heard) for v in detail.right) or any(was_heard(v, heard) for v in detail.wrong))
    ]
