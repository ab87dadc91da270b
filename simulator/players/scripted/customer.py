"""The scripted customer's behaviour, whatever the domain. It goes only by the words that it hears."""

from abc import ABC, abstractmethod

from ...dialogue.seats import STOP, CustomerSeat, unusable
from ...language.normaliser import says
from . import acts
from .blame import USUAL_TURN_LIMIT, Unfollowed
from .read_backs import is_read_back, mistakes_in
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
        if worn_out := self.worn_out():
            return self._give_up(worn_out)
        if self._turn > USUAL_TURN_LIMIT and STOP not in said:
            self._excuse_agent(self._unfollowed.excuse_for_turn_limit(self.patience))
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
        self._unfollowed.start_wish()
        self.regain_patience()

    def _give_up(self, worn_out: set[str]) -> str:
        # A detail that had to be told too often is the agent's mishearing, whatever else went wrong.
        after_not_following = {"pardon", *(wish.kind for wish in self.wishes[:1])}
        if worn_out <= after_not_following:
            self._excuse_agent(self._unfollowed.excuse_for_giving_up(self.patience))
        return f"{self.say('give up')} {STOP}"

    def _excuse_agent(self, excuse: str | None) -> None:
        if excuse:
            raise unusable(self.seat, excuse)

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
        if acts.wants_go_ahead(message) and self.needs_consent(message):
            return self._answer_go_ahead(message)
        if acts.closes(message):
            return self.before_leaving(message) or self._move_on(message.refuses)
        if acts.wants_wish(message):
            if message.refuses and not self._means_it():
                return self._move_on(refused=True)
            return self._state_wish()
        if self._misunderstands(message.text):
            return self.say("confused")
        if answer := self.answer(message):
            return answer
        if acts.asks_to_wait(message):
            return self.tell("okay")
        if acts.wants_direction(message):
            return self._state_wish()
        if message.refuses:
            return self._move_on(refused=True)
        self.seat.note_not_understood()
        self._unfollowed.note(message)
        if message.asks and not self.wishes:
            return self.tell("pardon")
        return f"{self.tell('pardon')} {self._state_wish()}"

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
            if not says(message.text, wish.agrees_to or "$^"):
                return self.object()
            if mistakes := mistakes_in(wish, message.text):
                parts = [self.tell("no")]
                parts += [self.correct(name) for name in mistakes[:2]]
                return " ".join(parts)
        if can_check and self.chance(script.misunderstands):
            return self.say("unsure")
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
