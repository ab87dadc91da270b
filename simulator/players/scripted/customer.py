"""The scripted customer's behaviour, whatever the domain. It goes only by the words that it hears."""

from abc import ABC, abstractmethod

from ...dialogue.seats import STOP, CustomerSeat, transcript_of
from ...language.normaliser import says
from . import acts
from .blame import Unfollowed
from .read_backs import is_about, is_read_back, mistakes_in
from .reading import Reading, read
from .speaker import Speaker
from .wishes import Agenda, Wish
from .wordings import Wordings

INSISTS = 2
_GUIDANCE = r"for example|you will find"


class ScriptedCustomer(Speaker, ABC):
    """Plays a customer by rule: it states one wish after another, answers questions and checks read-backs."""

    def __init__(self, agenda: Agenda, wordings: Wordings) -> None:
        super().__init__(wordings)
        self.identity = agenda.identity
        self.wishes = list(agenda.wishes)
        self._holds_back = agenda.holds_back
        self._stated = False
        self._turn = 0
        self._was_confused = False
        self._refusals = 0
        self._has_agreed = False
        self._unfollowed = Unfollowed()

    @abstractmethod
    def introduce(self) -> str:
        """Say who is calling."""

    @abstractmethod
    def answer(self, message: Reading) -> str | None:
        """Answer the domain's own questions and instructions. None when it is none of them."""

    @abstractmethod
    def answer_with_yes(self, message: Reading) -> list[str]:
        """The details that a request for a go-ahead asks for as well."""

    def needs_consent(self, message: Reading) -> bool:
        """Whether a request for a go-ahead is about something that the agent is to do."""
        return True

    def before_leaving(self, message: Reading) -> str | None:
        """What to say instead of taking the current wish for granted, when the agent closes it."""
        return None

    async def reply(self, seat: CustomerSeat) -> str:
        self.seat = seat
        self._turn += 1
        if self._turn == 1:
            return self._open()
        said = self._respond(read(seat.heard))
        transcript_of(seat).customer_failure = self._excuse_for_agent()
        if self.worn_out():
            return f"{self.say('give up')} {STOP}"
        return said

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
        self._has_agreed = False
        self.regain_patience()

    def _excuse_for_agent(self) -> str | None:
        # A detail that had to be told too often is the agent's mishearing, whatever else went wrong.
        told_when_puzzled = {"pardon", *(wish.kind for wish in self.wishes[:1])}
        if self.worn_out() - told_when_puzzled:
            return None
        return self._unfollowed.excuse(since_turn=self._turn - self.patience)

    def _open(self) -> str:
        parts = [self.say("hello")]
        if self.volunteers():
            parts.append(self.introduce())
        if self.chance(self.seat.persona.script.misunderstands):
            parts.append(self.say("vague"))
        else:
            parts.append(self._state_wish())
        return " ".join(part for part in parts if part)

    def _respond(self, message: Reading) -> str:
        if acts.offers_hand_over(message):
            return self._answer_hand_over(message)
        if acts.asks_for_more(message) and self.wishes:
            return self._answer_for_more()
        if acts.offers_choice(message) and (choice := self.answer_with_yes(message)):
            return " ".join(choice)
        if acts.wants_go_ahead(message) and self.needs_consent(message):
            return self._answer_go_ahead(message)
        if acts.closes(message):
            return self._close(message)
        if acts.wants_wish(message):
            if message.refuses and not self._means_it():
                return self._move_on(refused=True)
            return self._state_wish()
        if self._misunderstands(message.text):
            return self.say("confused")
        if answer := self.answer(message) or self.answer(message.with_lead_in()):
            return answer
        if acts.asks_to_wait(message):
            return self.tell("okay")
        if acts.wants_direction(message):
            return self._state_wish()
        if message.refuses or message.reports_change:
            return self._close(message)
        return self._beg_pardon(message)

    def _close(self, message: Reading) -> str:
        if message.reports_change:
            self._unfollowed = Unfollowed()
        return self.before_leaving(message) or self._move_on(message.refuses)

    def _beg_pardon(self, message: Reading) -> str:
        self.seat.note_not_understood()
        if not self.wishes:
            return self._state_wish()
        self._unfollowed.note(message, self._turn)
        return f"{self.tell('pardon')} {self._state_wish()}"

    def _answer_for_more(self) -> str:
        """The agent wants to know that it has all the items, before it changes an order."""
        return " ".join(filter(None, [self.tell("nothing more"), self.detail("items")]))

    def _means_it(self) -> bool:
        """False for a wish that the agent is right to turn down."""
        return not self.wishes or self.wishes[0].fate not in ("forbidden", "asks_alternatives")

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

    def _answer_hand_over(self, message: Reading) -> str:
        if self.wishes and (self.wishes[0].kind == "human" or "transfer" in self.wishes[0].agrees_to):
            return self.tell("yes")
        if message.refuses or message.invites or not self._means_it():
            return f"{self.say('no thanks')} {self._move_on(refused=True)}"
        return f"{self.say('no thanks')} {self._state_wish()}"

    def _answer_go_ahead(self, message: Reading) -> str:
        if message.refuses and not self._means_it():
            # What is offered in place of a refused wish is not what the task is about.
            return f"{self.say('no thanks')} {self._move_on(refused=True)}"
        if not self.wishes:
            return f"{self.say('not that')} {STOP}"
        wish = self.wishes[0]
        if wish.fate in ("corrects", "adds_constraint"):
            return self._change_mind(wish)
        script = self.seat.persona.script
        can_check = is_read_back(message.text)
        if can_check and self.chance(script.checks_read_back):
            if not is_about(wish, message.text, self._has_agreed):
                return self.object()
            if mistakes := mistakes_in(wish, message.text, self._has_agreed):
                parts = [self.tell("no")]
                parts += [self.correct(name) for name in mistakes[:2]]
                return " ".join(parts)
        if can_check and self.chance(script.misunderstands):
            return self.say("unsure")
        if can_check:
            self._has_agreed = True
            self._unfollowed = Unfollowed()
        return " ".join([self.tell("yes"), *self.answer_with_yes(message)])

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
