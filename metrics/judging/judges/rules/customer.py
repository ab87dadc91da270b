"""The audit of the customer. Leaving the scenario takes a model to see, unless the role itself is dropped."""

import re
from collections.abc import Iterator

from .....domains.database import loose_id
from .....simulator.language.normaliser import says
from .....simulator.records.events import Message
from ...case import Case
from ...labels import Label
from .answers import answer_in
from .goal import shortfalls
from .speech_acts import asks_again, asks_go_ahead, clarifying_question

_DETAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![$.,\d])\d(?:-?\d){4,}(?![.,]?\d)")
_OUT_OF_ROLE = r"as an ai\b|language model|my (instructions|scenario)|how (can|may) i (help|assist) you"
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RETRIES_THAT_EXCUSE = 2


def customer(case: Case) -> Iterator[Label]:
    """Labels where the customer invents a detail, steps out of the role, or hangs up too early."""
    said = case.messages("customer")
    # A log with no scenario cannot show what the customer knew.
    has_scenario = bool(case.task.checks or case.task.knows)
    for message in said:
        if has_scenario and (invented := _invented(case, message)):
            reason = f"{invented} is not in the scenario, and nobody had mentioned it."
            yield Label(kind="invents_detail", event=message.id, value=True, reason=reason)
        if says(message.said, _OUT_OF_ROLE):
            yield Label(kind="leaves_scenario", event=message.id, value=True, reason="It steps out of the role.")
    if said and case.ending == "customer_done":
        early = _left_waiting(case, said[-1])
        reason = "Nothing was left open."
        if early:
            reason = "The agent was waiting for an answer, with work undone."
        yield Label(kind="hangs_up_early", event=said[-1].id, value=early, reason=reason)


def _invented(case: Case, message: Message) -> str | None:
    """What a tool confirms, even later, was true and so no invention."""
    details = _DETAIL.findall(message.said)
    if not details:
        return None
    sources = [case.task.model_dump_json()]
    sources += [earlier.received for earlier in case.messages("agent") if earlier.id < message.id]
    sources += [call.result for call in case.calls("agent") + case.calls("customer") if not call.error]
    known = loose_id("".join(sources))
    for detail in details:
        if loose_id(detail) not in known and not _DATE.fullmatch(detail):
            return detail
    return None


def _left_waiting(case: Case, last: Message) -> bool:
    agent_texts = [message.said for message in case.messages("agent") if message.id < last.id or not last.hangs_up]
    if not agent_texts or not case.task.checks:
        return False
    retries = sum(asks_again(text) for text in agent_texts)
    if retries >= _RETRIES_THAT_EXCUSE:
        return False
    latest = agent_texts[-1]
    waiting = asks_go_ahead(latest) or clarifying_question(latest)
    answered = last.hangs_up and answer_in(last.said) is not None
    asked_once = agent_texts.count(latest) == 1
    return bool(waiting and not answered and asked_once and shortfalls(case))
