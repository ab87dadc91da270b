"""Which of the customer's messages repeat, correct or restate."""

import re
from collections.abc import Iterator

from rapidfuzz.fuzz import ratio

from .....domains.domain import TURNS_TO_ASK_AND_IDENTIFY
from .....simulator.language.normaliser import says, words
from .....simulator.records.events import Message
from ...case import Case
from ...labels import Label
from .answers import answer_in
from .speech_acts import asks_again, asks_go_ahead

_CORRECTS = (
    r"i (meant|said|already (said|told|gave))|not what i|correction|my mistake|(got|said) (that|it) wrong"
    r"|that is (wrong|incorrect|not (right|correct))|as i (said|mentioned)"
)
_DECLINES = r"thank|never mind|keep|leave it|my mind|rather not|not (go ahead|proceed)"
_PUZZLED = r"not (understand|know what)|(you|that) mean\b|am lost"
_SHORTEST_RESTATEMENT = 7
_ALIKE = 90
_MESSAGES_REMEMBERED = 20


def effort(case: Case) -> Iterator[Label]:
    """Labels which of the customer's messages were extra effort, and how few turns would have been enough."""
    said = case.messages("customer")
    numbers_given: set[str] = set()
    for place, message in enumerate(said[1:], 1):
        numbers_given |= _numbers(said[place - 1])
        if message.id in case.planned_changes:
            yield Label(kind="extra_effort", event=message.id, value=False, reason="The task planned this change.")
            continue
        reason = _why_extra(case, message, said[max(0, place - _MESSAGES_REMEMBERED) : place], numbers_given)
        yield Label(kind="extra_effort", event=message.id, value=bool(reason), reason=reason or "It is new.")
    if case.task.fewest_turns is None:
        acting_turns = {call.turn for call in case.guarded if not call.error}
        acting_turns |= {call.turn for call in case.calls("customer") if case.tool(call.name).writes}
        fewest = TURNS_TO_ASK_AND_IDENTIFY + len(acting_turns)
        reason = "Two, and one for each turn with a confirmed action or a change by the customer."
        yield Label(kind="fewest_turns", event=len(case.events), value=fewest, reason=reason)


def _why_extra(case: Case, message: Message, earlier: list[Message], numbers_given: set[str]) -> str | None:
    asked = case.message_before(message)
    if says(message.said, _CORRECTS):
        return "It corrects something."
    if message.hangs_up or not asked or says(message.said, _PUZZLED):
        return None
    previous = earlier[-1]
    if asks_go_ahead(asked.said):
        return _why_answer_is_extra(case, asked, message, previous)
    # Being told again what one did not understand is not having to say something again.
    explains = says(previous.said, _PUZZLED) and not says(asked.said, "spell|repeat")
    if asks_again(asked.said) and not explains:
        return "The agent asked for it again."
    if _numbers(message) and _numbers(message) <= numbers_given:
        return "It gives a number that was given before."
    if _restates(case, message, earlier):
        return "It says again what was said before."
    return None


def _why_answer_is_extra(case: Case, asked: Message, answer: Message, previous: Message) -> str | None:
    """For an answer to a request for confirmation. `previous` is the customer's message before that answer."""
    asked_before = case.message_before(previous)
    had_agreed = asked_before and asks_go_ahead(asked_before.said) and answer_in(previous.said) == "yes"
    if had_agreed:
        if case.calls_in_turn(asked.turn):
            return None
        return "The customer has to agree a second time."
    if answer_in(answer.said) == "no" and not says(answer.said, _DECLINES):
        return "It corrects the read-back."
    return None


def _restates(case: Case, message: Message, earlier: list[Message]) -> bool:
    own_words = words(message.said)
    if len(own_words) < _SHORTEST_RESTATEMENT:
        return False
    if case.calls_in_turn(message.turn, "customer"):
        return False
    return any(ratio(own_words, words(other.said)) >= _ALIKE for other in earlier)


def _numbers(message: Message) -> set[str]:
    return set(re.findall(r"\d{5,}", " ".join(words(message.said))))
