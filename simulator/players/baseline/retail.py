"""The baseline agent in the shop: who is calling, and which order they mean."""

from functools import cache

from rapidfuzz.distance import Levenshtein

from ....domains.database import Record
from ...dialogue.seats import AgentSeat
from ...language.normaliser import says, words
from .agent import BaselineAgent, HandOver, Script
from .listening import places_of
from .retail_changes import Change, Question, Refusal, work_out
from .retail_identity import Identity
from .retail_replies import about_order, about_payment_methods, about_product, about_tracking
from .retail_request import order_number, piece_together

ROUNDS = 9
_WITHDRAWN = r"not what i|never mind|forget it"
_CHANGES = {
    "account address": r"(account|profile|default|home) address|address (on|of|for) my (account|profile)|moved",
    "cancel": r"cancel|call off|stop (an|my|the|that) order",
    "swap": r"exchange|swap|replace|different (1|version|variant|kind)|(change|modify) (\w+ ){0,3}(item|ordered)",
    "return": r"return|send (\w+ ){0,3}back|money back",
    "order address": r"(?<!mail )address|(ship|sent|send|deliver|go)\w* (\w+ )?(to|somewhere|elsewhere)",
    "payment": r"payment|pay (\w+ ){0,4}(with|by|different|another)|charge",
}
_QUESTIONS = {
    "beyond": r"new order|undo|reinstate|complain",
    "tracking": r"tracking|where is my",
    "refund total": r"(how much|total) (\w+ ){0,8}(back|refund)|refund total",
    "methods": r"balance|left on|(methods|cards) (\w+ ){0,3}(on file|on my account)",
    "product": r"how many|cheapest|in stock|do you (have|sell)",
    "order": r"(what|tell me|details|remind me) (\w+ ){0,5}(in|about|of) (\w+ )?order",
}
_WHEN_NOT_FOUND = (
    "Could you spell your first name and your last name?",
    "Could you spell both names again with a word for each letter, and repeat the ZIP code?",
    "What is the e-mail address on the account?",
    "Could you spell both names once more with a word for each letter, and repeat the ZIP code?",
)


class RetailAgent(BaselineAgent):
    """The baseline agent for the retail domain."""

    intents = _QUESTIONS | _CHANGES

    def __init__(self, seat: AgentSeat, flaws: frozenset[str]) -> None:
        super().__init__(seat, flaws)
        self.user: Record = {}
        self.orders: dict[str, Record] = {}
        self.refunded = 0.0
        self.product = cache(self._get_product)
        self.catalogue = cache(lambda: self.call("list_all_product_types"))

    def identify(self) -> Script[None]:
        identity = Identity()
        tried: list[Record] = []
        fallbacks = list(_WHEN_NOT_FOUND)
        for attempt in range(ROUNDS):
            identity.note(self.notes[-1], was_asked=attempt > 0)
            for guess in identity.guesses():
                if guess in tried:
                    continue
                tried.append(guess)
                if user_id := self._find_user_id(guess):
                    self._load_account(user_id)
                    yield from self.double_check("e-mail address" if "email" in guess else "ZIP code")
                    return
            if identity.email or identity.has_name_and_zip:
                self.ask_again("I could not find an account with those details.")
            if not identity.has_name_and_zip:
                question = identity.question_for_missing(is_first_question=attempt == 0)
            elif fallbacks:
                question = fallbacks.pop(0)
            else:
                break
            if "spell" in question:
                yield from self.ask(question, "For example, J as in June, O as in open.")
            else:
                yield from self.ask(question, "For example, Jo Doe, 10001.")
        self.give_up()

    def handle(self, intent: str, text: str) -> Script[None]:
        match intent:
            case "beyond":
                raise HandOver(text)
            case "tracking":
                order = yield from self._which_order([text])
                if order:
                    self.say(about_tracking(order))
            case "order":
                order = yield from self._which_order([text])
                if order:
                    self.say(about_order(order))
            case "refund total":
                self.say(f"In all, you get back ${self.refunded:,.2f}.")
            case "methods":
                user = self.call("get_user_details", user_id=self.user["user_id"])
                self.say(about_payment_methods(user))
            case "product":
                product = self._product_in(text)
                if not product:
                    product = yield from self.ask_for("Which product is it?", self._product_in)
                self.say(about_product(product, text))
            case _:
                yield from self._change(intent, [text])

    def _find_user_id(self, guess: Record) -> str | None:
        if "email" in guess:
            return self.call("find_user_id_by_email", **guess)
        return self.call("find_user_id_by_name_zip", **guess)

    def _load_account(self, user_id: str) -> None:
        self.user = self.call("get_user_details", user_id=user_id)
        self.orders = {key: self.call("get_order_details", order_id=key) for key in self.user["orders"]}

    def _change(self, intent: str, texts: list[str]) -> Script[None]:
        """Ask until the request is complete, and then refuse it or have it confirmed and make it."""
        asked: list[str] = []
        for _ in range(ROUNDS):
            order = None
            if intent != "account address":
                order = yield from self._which_order(texts)
                if order is None:
                    return
            request = piece_together(texts, order, self.user, self.product)
            match work_out(intent, request, self.user, self.product, self.catalogue):
                case Refusal(why, alternative):
                    self.refuse(why, alternative)
                    return
                case Question(question, hint):
                    if question in asked:
                        self.ask_again()
                    asked.append(question)
                    heard = yield from self.ask(question, hint)
                case Change() as change:
                    heard = yield from self.confirm(change.read_back)
                    if heard is None:
                        self._make(change)
                        return
            if says(heard, _WITHDRAWN):
                self.say("All right, I have changed nothing.")
                return
            texts.append(heard)
        self.give_up()

    def _make(self, change: Change) -> None:
        result = self.call(change.tool, **change.arguments)
        if not result:
            self.refuse("the system would not accept it")
            return
        if "order_id" in result:
            self.orders[result["order_id"]] = result
        self.user = self.call("get_user_details", user_id=self.user["user_id"])
        self.refunded += change.refund
        self.say("That is done.")
        if change.refund:
            self.say(f"You get back ${change.refund:,.2f}.")

    def _which_order(self, texts: list[str]) -> Script[Record | None]:
        """Adds what it hears to `texts`. None for an order that belongs to someone else."""
        for attempt in range(4):
            given = [number for number in map(order_number, texts) if number]
            digits = given[-1] if given else ""
            # A digit or two may be misheard again and again. The read-back will catch a wrong guess.
            slack = 2 if len(given) > 1 else 0
            if order := self._closest_order(digits, slack):
                if attempt > 0 or len(texts) == 1:
                    yield from self.double_check("order number")
                return order
            if order_number(texts[-1]):
                if self.call("get_order_details", order_id=f"#W{digits}"):
                    self.refuse("that order belongs to another account")
                    return None
                self.ask_again("I could not find that order.")
            elif attempt > 0:
                self.ask_again()
            question = "Could you repeat the order number?" if digits else "What is the order number?"
            heard = yield from self.ask(question, "You will find it in the e-mail we sent, after a W.")
            texts.append(heard)
        self.give_up()

    def _closest_order(self, digits: str, slack: int) -> Record | None:
        """The customer's order whose number is most like the digits, if it differs in at most `slack` of them."""

        def distance(order_id: str) -> int:
            return Levenshtein.distance(order_id[2:], digits)

        close = [order for order_id, order in self.orders.items() if distance(order_id) <= slack]
        return min(close, key=lambda order: distance(order["order_id"]), default=None)

    def _get_product(self, product_id: str) -> Record:
        return self.call("get_product_details", product_id=product_id)

    def _product_in(self, text: str) -> Record | None:
        names = [name for name in self.catalogue() if places_of(name, words(text))]
        if not names:
            return None
        longest = max(names, key=len)
        return self.product(self.catalogue()[longest])

    def _examples(self) -> str:
        return "For example, I can help with an order, a refund or an address."
