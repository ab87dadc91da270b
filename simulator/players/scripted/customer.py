"""The scripted customer's behaviour, whatever the domain. It goes only by the words that it hears."""

from abc import ABC, abstractmethod
from collections import Counter

from ....values.matching import was_heard
from ...dialogue.seats import STOP, CustomerSeat
from ...language.normaliser import says, sentences, words
from .wishes import Agenda, Wish
from .wordings import Wordings

INSISTS = 2
_CONFIRMATION = (
    r"go ahead|proceed|confirm|(shall|should) i (?!use)|(want|like) me to|is (that|this) (right|correct|okay)"
)
_IDENTITY_CHECK = r"confirm (your|the) (\w+ )?(name|zip|e ?mail|number)"
_REFUSAL = r"can not|unable|not (able|possible|allowed|in stock)|out of stock"
_INVITATION = r"anything else|goodbye"
_OPEN_QUESTION = r"(can|may) i (do|help|assist)|what i can do|what you need|what is the (problem|issue)|tell me more"
_GUIDANCE = r"for example|you will find"


class ScriptedCustomer(ABC):
    """Plays a customer by rule: it states one wish after another, answers questions and checks read-backs."""

    seat: CustomerSeat

    def __init__(self, agenda: Agenda, wordings: Wordings) -> None:
        self.identity = agenda.identity
        self.wishes = list(agenda.wishes)
        self._holds_back = agenda.holds_back
        self._wordings = wordings
        self._stated = False
        self._opened = False
        self._was_confused = False
        self._refusals = 0
        self._times = Counter[str]()

    @abstractmethod
    def introduce(self) -> str:
        """Say who is calling."""

    @abstractmethod
    def answer(self, heard: str, asked: str) -> str | None:
        """Answer the domain's own questions and instructions. None when it is none of them."""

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

    def volunteers(self) -> bool:
        """Draw whether the customer tells something without being asked."""
        return not self._holds_back and self.chance(self.seat.persona.script.volunteers)

    def detail(self, name: str) -> str | None:
        """Tell a detail of the current wish. None if it has no such detail."""
        if not self.wishes or name not in self.wishes[0].details:
            return None
        return self.tell(name, self.wishes[0].details[name].value)

    def correct(self, name: str) -> str:
        """Tell a detail that the agent lacks or has wrong. Empty if the current wish has no such detail."""
        return self.detail(name) or ""

    def object(self) -> str:
        """Protest that the agent is working on something else. The wish will have to be stated again."""
        self._stated = False
        return self.tell("not that")

    def finish_wish(self) -> None:
        """Go on to the next wish, with fresh patience."""
        self.wishes.pop(0)
        self._stated = False
        self._refusals = 0
        self._times.clear()

    def _open(self) -> str:
        parts = [self.say("hello")]
        if self.volunteers():
            parts.append(self.introduce())
        if self.chance(self.seat.persona.script.misunderstands):
            parts.append(self.say("vague"))
        else:
            parts.append(self._state_wish())
        return " ".join(part for part in parts if part)

    def _respond(self, heard: str) -> str:
        # The question is what to answer. What comes before it may mention anything.
        questions = [sentence for sentence in sentences(heard) if sentence.endswith("?")]
        asked = " ".join(questions) or heard
        if says(asked, _CONFIRMATION) and not says(asked, _IDENTITY_CHECK):
            return self._answer_read_back(heard)
        refused = says(heard, _REFUSAL)
        if says(asked, _INVITATION) or (refused and "?" not in heard):
            return self._move_on(refused)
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
        likelihood = self.seat.persona.script.misunderstands
        if says(heard, _GUIDANCE):
            likelihood /= 3
        self._was_confused = not self._was_confused and self.chance(likelihood)
        return self._was_confused

    def _state_wish(self) -> str:
        if not self.wishes:
            return f"{self.say('goodbye')} {STOP}"
        wish = self.wishes[0]
        self._stated = True
        names = self._details_to_volunteer(wish)
        parts = [self.tell(wish.kind, wish.subject)]
        parts += [self.say(name, wish.details[name].value) for name in names]
        return " ".join(parts)

    def _details_to_volunteer(self, wish: Wish) -> list[str]:
        names = [name for name, detail in wish.details.items() if detail.volunteered]
        # A first try is made in full: it is what the task is about.
        if wish.fate == "meant":
            names = [name for name in names if self.volunteers()]
        if "options" in names and "items" in names:
            names.remove("items")  # the options name the items
        return names

    def _move_on(self, refused: bool) -> str:
        if self.wishes and self._stated:
            fate = self.wishes[0].fate
            if refused:
                self._refusals += 1
            insists = refused and fate == "meant" and self._refusals <= INSISTS
            if not insists:
                self.finish_wish()
            if refused and fate == "asks_alternatives":
                return self.say("alternatives")
        return self._state_wish()

    def _answer_read_back(self, heard: str) -> str:
        if not self.wishes:
            return f"{self.say('not that')} {STOP}"
        wish = self.wishes[0]
        if wish.fate in ("corrects", "adds_constraint"):
            return self._change_mind(wish)
        script = self.seat.persona.script
        is_read_back = len(words(heard)) > 12 or any(char.isdigit() for char in heard)
        if is_read_back and self.chance(script.checks_read_back):
            if not says(heard, wish.agrees_to or "$^"):
                return self.object()
            if mistakes := _mistakes(wish, heard):
                parts = [self.tell("no")]
                parts += [self.correct(name) for name in mistakes[:2]]
                return " ".join(parts)
        if is_read_back and self.chance(script.misunderstands):
            return self.say("unsure")
        return self.tell("yes")

    def _change_mind(self, first_try: Wish) -> str:
        """Drop the first try, and tell how the next wish differs from it."""
        self.finish_wish()
        self._stated = True
        meant = self.wishes[0]
        parts = [self.say(first_try.fate)]
        for name, detail in meant.details.items():
            if detail.volunteered and detail != first_try.details.get(name):
                parts.append(self.say(name, detail.value))
        return " ".join(parts)


def _mistakes(wish: Wish, heard: str) -> list[str]:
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
