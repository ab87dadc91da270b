"""The scripted customer on a call to the shop."""

from functools import partial

from ....domains.domain import Domain
from ....domains.retail import caller
from ....domains.task import Task
from ...language.normaliser import says
from . import acts
from .customer import ScriptedCustomer
from .reading import Reading
from .retail_questions import questions
from .retail_wishes import wish_for
from .wishes import Agenda, CannotPlay, Wish, with_detours

_SPELLING_WORDS = (
    "apple brother coffee doctor elephant family garden hotel island jacket kitchen lemon mother "
    "november orange people question river sugar table umbrella victory window x-ray yellow zebra"
)
_ALPHABET = {word[0]: word for word in _SPELLING_WORDS.split()}
_WORDS_IN_PLACE = {"street": 2, "city": 1}
"""How many words a place has when its name is one word, as in `Elm Road` and `Boston`."""
_ASKS_FOR = {
    "order": r"order (number|id)|(which|what) (\w+ ){0,3}orders?\b|(recent|your) orders\b|number of (the|your) order"
    r"|order (reference|is (it|this|that))|(which|what) purchase"
    r"|which 1 (\w+ ){0,5}cancel|(reference|confirmation) number|(check|repeat) (the|that) number",
    "options": r"options?\b|variant|instead|(what|which) (color|size|1\b|version|model)|new items?|replacement"
    r"|what changes|(exchange|swap|change) (it|them) (for|to)|prefer(red|ence)s? (?!payment|refund)",
    "items": r"(which|what) (\w+ ){0,2}(items?|products?)"
    "|(the|and) (items?|products?)( s)? (you|that)|item (ids?|names?)"
    r"|names? of the (item|product)|what (\w+ ){2,4}(return|exchang|send\w* back)|(me|know) the (item|product)",
    "method": r"(payment|refund) (method|option)|method of payment"
    "|(which|what) card|gift card|pay ?pal|original payment"
    r"|refund (\w+ ){0,2}(go|sent|issued)"
    r"|(how|where) (\w+ ){0,6}(pay|cover|settle|refund|money|charge|bill|credit|difference)|difference .*how\b"
    r"|(which|what) (\w+ ){0,4}(charge|refund|credit|pay)|(on|to|use|with) (the|your) (\w+ )?(card|visa|mastercard)",
    "reason": r"reason|why\b|no longer need|by mistake|what (is )?(made|prompt|led)",
    "city": r"city",
    "state": r"state\b",
    "zip": r"zip|postal",
    "address": r"(?<!mail )(?<!email )address"
    r"|where (\w+ ){0,6}(ship|deliver|send (it|them|the (order|parcel|package))|mov)"
    r"|where (\w+ ){1,4}(it|them|order|parcel|package) (to |be )?(go|sent)|^where to$",
}
_ADDRESS_PARTS = ("city", "state", "zip")
_NAME = r"(?<!item )(?<!product )names?\b(?! of the (item|product))"
_ZIP = r"zip|postal code"
_EMAIL = r"(?<!confirmation )(?<!confirmation e )(e ?mail)"
_WHO_IS_CALLING = r"identity|identify your|authenticate|who (\w+ ){0,2}(speaking|calling)|(user|customer|account) id\b"
_POINTS_BACK = r"(these|those|that|this) (details|information)|provide (these|those|that|them|it)\b"


def retail_wishes(domain: Domain, task: Task) -> Agenda:
    """Work out who the customer of a retail task is and what they want. Raises `CannotPlay` if it cannot."""
    shop = domain.mechanics.data.tables
    user = caller(shop, task)
    if not user:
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
    return Agenda(identity, wishes, holds_back=task.move("holds_back") is not None)


class Shopper(ScriptedCustomer):
    """The scripted customer for the retail domain."""

    def introduce(self) -> str:
        if self.identity["prefers"] == "email":
            return self.tell("email", self.identity["email"])
        return f"{self._name()} {self.tell('account zip', self.identity['zip'])}"

    def answer(self, message: Reading) -> str | None:
        answer = self._answer(message.asked)
        if not answer and says(message.asked, _POINTS_BACK):
            return self._answer(message.text)
        return answer

    def answer_with_yes(self, message: Reading) -> list[str]:
        asked = acts.detail_questions(message)
        if _is_about_caller(asked):
            return []
        names = _details_asked(asked)
        return [told for name in names if (told := self.detail(name))]

    def _answer(self, asked: str) -> str | None:
        if _is_about_caller(asked) and (identity := self._identify(asked)):
            if says(asked, r"order (number|id)") and (order := self.detail("order")):
                return f"{identity} {order}"
            return identity
        if not self.wishes:
            return None
        subject = self.wishes[0].subject
        if subject and says(asked, r"which product"):
            return self.tell("items", f"the {subject}")
        names = _details_asked(asked)
        if not names:
            return None
        told = [self.correct(name) for name in names]
        return " ".join(filter(None, told)) or self._answer_without_detail(names, asked)

    def _answer_without_detail(self, names: list[str], asked: str) -> str | None:
        """A question for a detail that the wish lacks shows a misunderstanding, unless it names the right action."""
        action = self.wishes[0].agrees_to
        if not action or not says(asked, action):
            return self.object()
        if "reason" in names:
            return self.tell("no reason")
        if "method" in names:
            return self.tell("method", "the original payment method")
        return None

    def correct(self, name: str) -> str:
        """Tell a detail again. A place that was misheard twice gets spelled."""
        told = super().correct(name)
        is_repeated_aloud = told and self.times(name) > 1 and self.seat.channel == "voice"
        if name in _WORDS_IN_PLACE and is_repeated_aloud:
            place = self.wishes[0].details[name].value
            words = [word for word in place.split() if word.isalpha()]
            if len(words) == _WORDS_IN_PLACE[name]:
                spelling = _spell(words[0], in_words=self.times(name) > 2)
                return f"{told} {self.say('spelled', spelling)}"
        return told

    def _identify(self, asked: str) -> str | None:
        me = self.identity
        wants_name = says(asked, _NAME)
        wants_zip = says(asked, _ZIP)
        wants_email = says(asked, _EMAIL)
        if says(asked, "spell") and not wants_email:
            return self._spell_name(in_words=says(asked, "word for each|phonetic"), with_zip=wants_zip)
        if wants_email and me["email"] and (me["prefers"] == "email" or not wants_name):
            return self.tell("email", me["email"])
        if wants_name and wants_zip:
            # A novice answers the first half of a question.
            forgets_zip = not self.times("name") and self.chance(2 * self.seat.persona.script.misunderstands)
            if forgets_zip:
                return self._name()
            return f"{self._name()} {self.say('account zip', me['zip'])}"
        if wants_name:
            return self._name()
        if wants_zip:
            return self.tell("account zip", me["zip"])
        if wants_email:
            return f"{self.tell('no email')} {self.introduce()}"
        if says(asked, _WHO_IS_CALLING):
            return self.introduce()
        return None

    def _spell_name(self, in_words: bool, with_zip: bool) -> str:
        parts = [
            self.tell("first name spelled", _spell(self.identity["first name"], in_words)),
            self.tell("last name spelled", _spell(self.identity["last name"], in_words)),
        ]
        if with_zip:
            parts.append(self.say("account zip", self.identity["zip"]))
        return " ".join(parts).strip()

    def _name(self) -> str:
        return self.tell("name", f"{self.identity['first name']} {self.identity['last name']}")


def _is_about_caller(asked: str) -> bool:
    """A ZIP code is the account's, unless it is asked for as a part of an address."""
    if says(asked, r"(new|shipping|delivery|full|complete) address|street"):
        return False
    return says(asked, f"{_NAME}|{_ZIP}|{_EMAIL}|{_WHO_IS_CALLING}|spell")


def _details_asked(asked: str) -> list[str]:
    """One part of an address is told alone, and several as the whole address."""
    names = [name for name, pattern in _ASKS_FOR.items() if says(asked, pattern)]
    parts = [name for name in names if name in _ADDRESS_PARTS]
    others = [name for name in names if name not in (*_ADDRESS_PARTS, "address")]
    if len(parts) == 1:
        return others + parts
    if parts or "address" in names:
        return [*others, "address"]
    return others


def _spell(word: str, in_words: bool) -> str:
    letters = [letter for letter in word.lower() if letter in _ALPHABET]
    if in_words:
        return ", ".join(f"{letter.upper()} as in {_ALPHABET[letter]}" for letter in letters)
    return "-".join(letters).upper()
