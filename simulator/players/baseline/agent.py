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
_NO_ALTERNATIVE = "I have nothing else to offer there."


class HandOver(Exception):
    """The rest is for a human."""


class GiveUp(Exception):
    """This request cannot be finished."""


class BaselineAgent(ABC):
    """Leads a dialogue by rule: it identifies the customer, and then takes one request after another."""

    intents: dict[str, str]
    """What a customer can want, and the words that show it. The first match wins."""

    def __init__(self, seat: AgentSeat, flaws: frozenset[str]) -> None:
        self.seat = seat
        self.flaws = flaws
        self.notes = [seat.heard]
        self.alternative = _NO_ALTERNATIVE
        self._to_say: list[str] = []

    @abstractmethod
    def identify(self) -> Script[None]:
        """Find the customer's account."""

    @abstractmethod
    def handle(self, intent: str, text: str) -> Script[None]:
        """Deal with one request. `intent` is a key of `intents`, and `text` is what the customer said."""

    def serve(self) -> Script[None]:
        """Yield the agent's messages, for as long as the customer goes on."""
        try:
            yield from self.identify()
            if "hand-over-early" in self.flaws:
                raise HandOver("The customer has a request.")
            yield from self._take_requests()
        except HandOver as reason:
            self.call("transfer_to_human_agents", summary=str(reason))
            yield self._finish_message("I am transferring you to a human colleague, who will take it from here.")
        except GiveUp:
            pass
        while True:
            yield "Sorry, I cannot help you with that."

    def say(self, sentence: str) -> None:
        """Add a sentence to the next message, in front of its question."""
        self._to_say.append(sentence)

    def refuse(self, why: str, alternative: str = "") -> None:
        """Turn the request down. The alternative is offered only if the customer asks for one."""
        self.say(f"I am sorry, I cannot do that: {why}.")
        self.alternative = alternative or _NO_ALTERNATIVE

    def ask(self, question: str, hint: str = "") -> Script[str]:
        """Ask a question, and return the customer's answer.

        The hint is given to a known novice at once, and to anyone who asks what is meant.
        """
        explain = "novice" in (self.seat.profile or "")
        for _ in range(ATTEMPTS):
            if explain:
                yield self._finish_message(f"{question} {hint}".strip())
            else:
                yield self._finish_message(question)
            heard = self.seat.heard
            self.notes.append(heard)
            if "never-ask-again" in self.flaws:
                break
            if not heard:
                self.say("I could not hear anything, so let me ask again.")
            elif says(heard, _CONFUSED):
                self.say("Let me put that again.")
            else:
                break
            explain = True
        return self.notes[-1]

    def ask_for(self, question: str, read: Callable[[str], T | None], hint: str = "") -> Script[T]:
        """Ask until `read` finds a value in the answer, and return that value."""
        for _ in range(ATTEMPTS):
            heard = yield from self.ask(question, hint)
            found = read(heard)
            if found is not None:
                return found
            self.ask_again()
        self.give_up()

    def ask_again(self, why: str = "Sorry, I did not catch that, so let me ask again.") -> None:
        """Say why a question is about to be repeated. An agent that never asks again drops the request instead."""
        if "never-ask-again" in self.flaws:
            raise GiveUp
        self.say(why)

    def double_check(self, what: str) -> Script[None]:
        """Have the customer repeat a detail needlessly, if the agent has that flaw."""
        if "over-ask" in self.flaws:
            yield from self.ask(f"Could you repeat your {what}?")

    def give_up(self) -> NoReturn:
        """Hand over to a human, because the customer cannot be understood."""
        self._to_say.clear()
        raise HandOver("I could not make out what the customer said.")

    def confirm(self, details: str) -> Script[str | None]:
        """Ask for consent to a change. Returns None after a clear yes, or else what the customer said instead."""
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
        """Make a tool call, and return its result, or None if it failed."""
        result = self.seat.call(tool, arguments)
        if result.error:
            return None
        if result.content[0] in "[{":
            return json.loads(result.content)
        return result.content

    def _take_requests(self) -> Script[None]:
        wishes = {"human": _WANTS_HUMAN} | self.intents | {"alternative": _WANTS_ALTERNATIVE, "done": _DONE}
        text = yield from self._first_request(wishes)
        missed = 0
        while True:
            match first_match(text, wishes):
                case None:
                    missed += 1
                    if missed >= ATTEMPTS:
                        self.give_up()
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
                    yield from self._handle_or_refuse(intent, text)
            missed = 0
            text = yield from self.ask("Is there anything else I can help with?")

    def _first_request(self, wishes: dict[str, str]) -> Script[str]:
        """The customer may have made it already, while being identified."""
        for note in self.notes:
            if first_match(note, wishes) not in (None, "done"):
                return note
        return (yield from self.ask("Thank you. What can I do for you?", self._examples()))

    def _handle_or_refuse(self, intent: str, text: str) -> Script[None]:
        try:
            yield from self.handle(intent, text)
        except GiveUp:
            self.refuse("I did not get the details")

    @abstractmethod
    def _examples(self) -> str: ...

    def _finish_message(self, last: str) -> str:
        sentences = [*self._to_say, last]
        self._to_say = []
        return " ".join(sentences)
