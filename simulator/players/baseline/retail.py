"""The baseline agent in the shop: who is calling, and which order they mean."""

from functools import cache
from itertools import product

from rapidfuzz.distance import Levenshtein

from ....domains.database import Record
from ...dialogue.seats import AgentSeat
from ...language.normaliser import says, words
from .agent import BaselineAgent, HandOver, Script
from .listening import email_in, name_in, numbers, places_of, without_address
from .retail_changes import Change, Question, Refusal, work_out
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
    intents = _QUESTIONS | _CHANGES

    def __init__(self, seat: AgentSeat, flaws: frozenset[str]) -> None:
        super().__init__(seat, flaws)
        self.user: Record = {}
        self.orders: dict[str, Record] = {}
        self.refunded = 0.0
        self.product = cache(self._get_product)
        self.catalogue = cache(lambda: self.call("list_all_product_types"))

    def identify(self) -> Script[None]:
        names: list[tuple[str, str]] = []
        zips: list[str] = []
        tried: list[Record] = []
        fallbacks = iter(_WHEN_NOT_FOUND)
        for attempt in range(ROUNDS):
            text = without_address(self.notes[-1])
            names += filter(None, [name_in(text, was_asked=attempt > 0)])
            zips += [number for number in numbers(text) if len(number) == 5][:1]
            email = email_in(self.notes[-1])
            recent = names[:-3:-1]
            guesses: list[Record] = [{"email": email}] if email else []
            guesses += [
                {"first_name": first, "last_name": last, "zip": zip_code}
                for zip_code, (first, _), (_, last) in product(zips[-1:], recent, recent)
            ]
            for guess in (guess for guess in guesses if guess not in tried):
                tried.append(guess)
                if user_id := self.call(f"find_user_id_by_{'email' if 'email' in guess else 'name_zip'}", **guess):
                    self.user = self.call("get_user_details", user_id=user_id)
                    self.orders = {key: self.call("get_order_details", order_id=key) for key in self.user["orders"]}
                    yield from self.double_check("e-mail address" if "email" in guess else "ZIP code")
                    return
            if email or (names and zips):
                self.ask_again("I could not find an account with those details.")
                question = next(fallbacks, "") if names and zips else ""
                if names and zips and not question:
                    break
            else:
                question = ""
            missing = " and ".join(part for part, have in (("full name", names), ("ZIP code", zips)) if not have)
            either = ", or your e-mail address" if attempt == 0 and not (email or names) else ""
            hint = "For example, J as in June, O as in open." if "spell" in question else "For example, Jo Doe, 10001."
            yield from self.ask(question or f"What is your {missing}{either}?", hint)
        self.give_up()

    def handle(self, intent: str, text: str) -> Script[None]:
        match intent:
            case "beyond":
                raise HandOver(text)
            case "tracking" | "order":
                if order := (yield from self._which_order([text])):
                    self.say(about_tracking(order) if intent == "tracking" else about_order(order))
            case "refund total":
                self.say(f"In all, you get back ${self.refunded:,.2f}.")
            case "methods":
                self.say(about_payment_methods(self.call("get_user_details", user_id=self.user["user_id"])))
            case "product":
                found = self._product_in(text) or (yield from self.ask_for("Which product is it?", self._product_in))
                self.say(about_product(found, text))
            case _:
                yield from self._change(intent, [text])

    def _change(self, intent: str, texts: list[str]) -> Script[None]:
        asked: list[str] = []
        for _ in range(ROUNDS):
            order = None if intent == "account address" else (yield from self._which_order(texts))
            if intent != "account address" and order is None:
                return
            request = piece_together(texts, order, self.user, self.product)
            match work_out(intent, request, self.user, self.product, self.catalogue):
                case Refusal(why, alternative):
                    return self.refuse(why, alternative)
                case Question(question, hint):
                    if question in asked:
                        self.ask_again()
                    asked.append(question)
                    texts.append((yield from self.ask(question, hint)))
                    if says(texts[-1], _WITHDRAWN):
                        return self.say("All right, I have changed nothing.")
                case Change() as change:
                    if (correction := (yield from self.confirm(change.read_back))) is None:
                        return self._make(change)
                    if says(correction, _WITHDRAWN):
                        return self.say("All right, I have changed nothing.")
                    texts.append(correction)
        self.give_up()

    def _make(self, change: Change) -> None:
        if not (result := self.call(change.tool, **change.arguments)):
            self.refuse("the system would not accept it")
            return
        if "order_id" in result:
            self.orders[result["order_id"]] = result
        self.user = self.call("get_user_details", user_id=self.user["user_id"])
        self.refunded += change.refund
        self.say(f"That is done. {f'You get back ${change.refund:,.2f}.' if change.refund else ''}".strip())

    def _which_order(self, texts: list[str]) -> Script[Record | None]:
        """Adds what it hears to `texts`. None for an order that belongs to someone else."""
        for attempt in range(4):
            digits = next(filter(None, map(order_number, reversed(texts))), "")
            # A digit or two may be misheard again and again. The read-back will catch a wrong guess.
            slack = 2 if len([text for text in texts if order_number(text)]) > 1 else 0
            if own := [o for key, o in self.orders.items() if Levenshtein.distance(key[2:], digits) <= slack]:
                if attempt or len(texts) == 1:
                    yield from self.double_check("order number")
                return min(own, key=lambda order: Levenshtein.distance(order["order_id"][2:], digits))
            if digits and order_number(texts[-1]):
                if self.call("get_order_details", order_id=f"#W{digits}"):
                    self.refuse("that order belongs to another account")
                    return None
                self.ask_again("I could not find that order.")
            elif attempt:
                self.ask_again()
            question = "Could you repeat the order number?" if digits else "What is the order number?"
            texts.append((yield from self.ask(question, "You will find it in the e-mail we sent, after a W.")))
        self.give_up()

    def _get_product(self, product_id: str) -> Record:
        return self.call("get_product_details", product_id=product_id)

    def _product_in(self, text: str) -> Record | None:
        names = [name for name in self.catalogue() if places_of(name, words(text))]
        return self.product(self.catalogue()[max(names, key=len)]) if names else None

    def _examples(self) -> str:
        return "For example, I can help with an order, a refund or an address."
