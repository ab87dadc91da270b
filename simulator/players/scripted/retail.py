"""The scripted customer on a call to the shop."""

from functools import partial

from ....domains.domain import Domain
from ....domains.retail import caller
from ....domains.task import Task
from ...language.normaliser import says
from .customer import ScriptedCustomer
from .retail_questions import questions
from .retail_wishes import wish_for
from .wishes import Agenda, CannotPlay, Wish, with_detours

_ALPHABET = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyz",
        (  # noqa: SIM905
            "apple brother coffee doctor elephant family garden hotel island jacket kitchen lemon mother "
            "november orange people question river sugar table umbrella victory window x-ray yellow zebra"
        ).split(),
        strict=True,
    )
)
_ASKS_FOR = {
    "order": r"order (number|id)|which order",
    "options": r"options?\b|variant|instead|what (color|size)",
    "items": r"(which|what) (items?|products?)",
    "method": r"payment method|which card|refund go",
    "reason": r"reason|why\b",
    "city": r"city",
    "state": r"state\b",
    "zip": r"zip",
    "address": r"address",
}


def retail_wishes(domain: Domain, task: Task) -> Agenda:
    shop = domain.mechanics.data.tables
    if not (user := caller(shop, task)):
        raise CannotPlay("it does not show who is calling")
    wish = partial(wish_for, shop)
    try:
        changes = [wish(action) for action in task.actions if domain.tools[action.name].writes]
        wishes = with_detours(task, changes, wish) + list(questions(domain, task, user))
    except (LookupError, StopIteration):
        raise CannotPlay("its expected actions name records that are not in the database") from None
    if any(domain.tools[action.name].effect == "hand_over" for action in task.actions):
        wishes.append(Wish("human"))
    if not wishes:
        raise CannotPlay("it expects no change and no fact, so only its prose says what the customer wants")
    by_email = user["email"] in task.knows
    identity = {
        "first name": user["name"]["first_name"],
        "last name": user["name"]["last_name"],
        "zip": user["address"]["zip"],
        "email": user["email"] if by_email else "",
        "prefers": "email" if by_email else "name",
    }
    return Agenda(identity, wishes, task.move("holds_back") is not None)


class Shopper(ScriptedCustomer):
    def introduce(self) -> str:
        if self.identity["prefers"] == "email":
            return self.tell("email", self.identity["email"])
        return f"{self._name()} {self.tell('account zip', self.identity['zip'])}"

    def answer(self, heard: str, asked: str) -> str | None:
        if not says(asked, r"(new|shipping|delivery) address") and (identity := self._identify(asked)):
            return identity
        if says(asked, r"which product") and self.wishes and self.wishes[0].subject:
            return self.tell("items", f"the {self.wishes[0].subject}")
        for name, pattern in _ASKS_FOR.items():
            if says(asked, pattern) and self.wishes:
                return self.correct(name) or self.object()
        return None

    def correct(self, name: str) -> str:
        """A place that was misheard twice gets spelled."""
        told = super().correct(name)
        if name in ("street", "city") and told and self.times(name) > 1 and self.seat.channel == "voice":
            names = [word for word in self.wishes[0].details[name].value.split() if word.isalpha()]
            if len(names) == (2 if name == "street" else 1):
                return f"{told} {self.say('spelled', _spell(names[0], in_words=self.times(name) > 2))}"
        return told

    def _identify(self, asked: str) -> str | None:
        me = self.identity
        name, zip_code, email = (says(asked, pattern) for pattern in (r"names?\b", r"zip", r"e ?mail"))
        if says(asked, "spell") and not email:
            in_words = says(asked, "word for each|phonetic")
            parts = [self.tell(f"{part} spelled", _spell(me[part], in_words)) for part in ("first name", "last name")]
            return " ".join([*parts, self.say("account zip", me["zip"]) if zip_code else ""]).strip()
        if email and me["email"] and (me["prefers"] == "email" or not name):
            return self.tell("email", me["email"])
        if name and zip_code:
            # A novice answers the first half of a question.
            forgets = not self.times("name") and self.chance(2 * self.seat.persona.script.misunderstands)
            return self._name() if forgets else f"{self._name()} {self.say('account zip', me['zip'])}"
        if name or zip_code:
            return self._name() if name else self.tell("account zip", me["zip"])
        return f"{self.tell('no email')} {self.introduce()}" if email else None

    def _name(self) -> str:
        return self.tell("name", f"{self.identity['first name']} {self.identity['last name']}")


def _spell(word: str, in_words: bool) -> str:
    letters = [letter for letter in word.lower() if letter in _ALPHABET]
    return ", ".join(f"{c.upper()} as in {_ALPHABET[c]}" for c in letters) if in_words else "-".join(letters).upper()
