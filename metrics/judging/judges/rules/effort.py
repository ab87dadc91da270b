"""Which of the customer's messages repeat, correct or restate."""

import re
from collections.abc import Iterator

from rapidfuzz.fuzz import ratio

from .....domains.domain import TURNS_TO_ASK_AND_IDENTIFY
from .....simulator.language.normaliser import says, words
from .....simulator.records.events import Message
from ...case import Case
from ...labels import Label
from .speech_acts import answer_in, asks_again, asks_go_ahead, before

_CORRECTS = (
    r"i (meant|said|already (said|told|gave))|not what i|correction|my mistake|(got|said) (that|it) wrong"
    r"|that is (wrong|incorrect|not (right|correct))|as i (said|mentioned)"
)
_DECLINES = r"thank|never mind|keep|leave it|my mind|rather not|not (go ahead|proceed)"
_PUZZLED = r"not (understand|know what)|(you|that) mean\b|am lost"
_SHORTEST_RESTATEMENT = 7
_ALIKE = 90


def effort(case: Case) -> Iterator[Label]:
    said = case.messages("customer")
    for place, message in enumerate(said[1:], 1):
        reason = _extra(case, message, said[:place])
        yield Label(kind="extra_effort", event=message.id, value=bool(reason), reason=reason or "It is new.")
    if case.task.fewest_turns is None:
        steps = {call.turn for call in case.guarded if not call.error}
        steps |= {call.turn for call in case.calls("customer") if case.tool(call.name).writes}
        reason = "Two, and one for each turn with a confirmed action or a change by the customer."
        yield Label(
            kind="fewest_turns", event=len(case.events), value=TURNS_TO_ASK_AND_IDENTIFY + len(steps), reason=reason
        )


def _extra(case: Case, message: Message, earlier: list[Message]) -> str | None:
    asked = before(case, message)
    if says(message.said, _CORRECTS):
        return "It corrects something."
    if message.hangs_up or not asked or says(message.said, _PUZZLED):
        return None
    if asks_go_ahead(asked.said):
        declines = answer_in(message.said) == "no" and not says(message.said, _DECLINES)
        asked_before = before(case, earlier[-1])
        if asked_before and asks_go_ahead(asked_before.said) and answer_in(earlier[-1].said) == "yes":
            acted = any(call.turn == asked.turn for call in case.calls())
            return None if acted else "The customer has to agree a second time."
        return "It corrects the read-back." if declines else None
    # Being told again what one did not understand is not having to say something again.
    explains = says(earlier[-1].said, _PUZZLED) and not says(asked.said, "spell|repeat")
    if asks_again(asked.said) and not explains:
        return "The agent asked for it again."
    if _numbers(message) and _numbers(message) <= {number for other in earlier for number in _numbers(other)}:
        return "It gives a number that was given before."
    own = words(message.said)
    if len(own) >= _SHORTEST_RESTATEMENT and not any(call.turn == message.turn for call in case.calls("customer")):
        restates = any(ratio(own, words(other.said)) >= _ALIKE for other in earlier)
        return "It says again what was said before." if restates else None
    return None


def _numbers(message: Message) -> set[str]:
    return set(re.findall(r"\d{5,}", " ".join(words(message.said))))
