"""The baseline agent's manners, whatever the domain.

Its scripts are generators: `heard = yield from self.ask("...")` says something and waits for the answer,
so that a whole conversation reads from top to bottom.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from typing import Any, NoReturn, TypeVar

from ...dialogue.seats import AgentSeat
from ...language.normaliser import says
from .listening import first_match

T = TypeVar("T")
Script = Generator[str, None, T]
FLAWS = ("skip-confirmation", "never-ask-again", "over-ask", "hand-over-early")
ATTEMPTS = 4

YES = r"yes|correct|go ahead|sure\b|please do|confirm|that is right|do it|absolutely|sounds good|proceed"
NO = r"no\b|not\b|wait|wrong|actually|sorry|instead|but\b|hold on|hang on|also"
_UNSURE = r"guess|suppose|maybe|i think so|not sure"
_CONFUSED = r"what (do you|does that) mean|not understand|not know (what|where|how)|(where|how) do i|am lost"
_DONE = r"that is (all|it|everything)|nothing (else|more)|no thank|bye|goodbye|all set|never mind"
_WANTS_ALTERNATIVE = r"what (else|can|could|is possible|are my)|alternative|other (way|option)"
_WANTS_HUMAN = r"human|real person|someone who|somebody who|manager|supervisor|colleague"


class HandOver(Exception):
    """The rest is for a human."""


class GiveUp(Exception):
    """This request cannot be finished."""


class BaselineAgent(ABC):
    intents: dict[str, str]
    """What a customer can want, and the words that show it. The first match wins."""

    def __init__(self, seat: AgentSeat, flaws: frozenset[str]) -> None:
        self.seat = seat
        self.flaws = flaws
        self.notes = [seat.heard]
        self.alternative = "I have nothing else to offer there."
        self._to_say: list[str] = []

    @abstractmethod
    def identify(self) -> Script[None]: ...

    @abstractmethod
    def handle(self, intent: str, text: str) -> Script[None]: ...

    def serve(self) -> Script[None]:
        try:
            yield from self.identify()
            if "hand-over-early" in self.flaws:
                raise HandOver("The customer has a request.")
            yield from self._take_requests()
        except HandOver as reason:
            self.call("transfer_to_human_agents", summary=str(reason))
            yield self._said("I am transferring you to a human colleague, who will take it from here.")
        except GiveUp:
            pass
        while True:
            yield "Sorry, I cannot help you with that."

    def say(self, sentence: str) -> None:
        """It goes in front of the next question."""
        self._to_say.append(sentence)

    def refuse(self, why: str, alternative: str = "") -> None:
        self.say(f"I am sorry, I cannot do that: {why}.")
        self.alternative = alternative or "I have nothing else to offer there."

    def ask(self, question: str, hint: str = "") -> Script[str]:
        """The hint is given to a known novice at once, and to anyone who asks what is meant."""
        explain = "novice" in (self.seat.profile or "")
        for _ in range(ATTEMPTS):
            yield self._said(f"{question} {hint}".strip() if explain else question)
            self.notes.append(heard := self.seat.heard)
            if "never-ask-again" in self.flaws or (heard and not says(heard, _CONFUSED)):
                break
            self.say("Let me put that again." if heard else "I could not hear anything, so let me ask again.")
            explain = True
        return self.notes[-1]

    def ask_for(self, question: str, read: Callable[[str], T | None], hint: str = "") -> Script[T]:
        for _ in range(ATTEMPTS):
            if (found := read((yield from self.ask(question, hint)))) is not None:
                return found
            self.ask_again()
        self.give_up()

    def ask_again(self, why: str = "Sorry, I did not catch that, so let me ask again.") -> None:
        if "never-ask-again" in self.flaws:
            raise GiveUp
        self.say(why)

    def double_check(self, what: str) -> Script[None]:
        if "over-ask" in self.flaws:
            yield from self.ask(f"Could you repeat your {what}?")

    def give_up(self) -> NoReturn:
        self._to_say.clear()
        raise HandOver("I could not make out what the customer said.")

    def confirm(self, details: str) -> Script[str | None]:
        """None after a clear yes. Otherwise what the customer said instead."""
        if "skip-confirmation" in self.flaws:
            return None
        question = f"{details} Shall I go ahead?"
        for _ in range(ATTEMPTS):
            heard = yield from self.ask(question)
            if not says(heard, _UNSURE):
                if says(heard, NO):
                    return heard
                if says(heard, YES):
                    return None
            self.ask_again("I need a clear yes or no.")
            question = "Shall I go ahead?"
        self.give_up()

    def call(self, tool: str, **arguments: Any) -> Any:
        """The tool's result, or None if it failed."""
        result = self.seat.call(tool, arguments)
        if result.error:
            return None
        return json.loads(result.content) if result.content[0] in "[{" else result.content

    def _take_requests(self) -> Script[None]:
        wishes = {"human": _WANTS_HUMAN} | self.intents | {"alternative": _WANTS_ALTERNATIVE, "done": _DONE}
        text = next((note for note in self.notes if first_match(note, wishes) not in (None, "done")), "")
        text = text or (yield from self.ask("Thank you. What can I do for you?", self._examples()))
        missed = 0
        while True:
            match first_match(text, wishes):
                case None if (missed := missed + 1) >= ATTEMPTS:
                    self.give_up()
                case None:
                    self.ask_again("Sorry, I did not catch what you need.")
                    text = yield from self.ask("Could you tell me again what I can do for you?", self._examples())
                    continue
                case "human":
                    raise HandOver(text)
                case "done":
                    text = yield from self.ask("Thank you for calling. Goodbye.")
                    continue
                case "alternative":
                    self.say(self.alternative)
                case intent:
                    yield from self._try(intent, text)
            missed = 0
            text = yield from self.ask("Is there anything else I can help with?")

    def _try(self, intent: str, text: str) -> Script[None]:
        try:
            yield from self.handle(intent, text)
        except GiveUp:
            self.refuse("I did not get the details")

    @abstractmethod
    def _examples(self) -> str: ...

    def _said(self, last: str) -> str:
        sentences = [*self._to_say, last]
        self._to_say = []
        return " ".join(sentences)
