"""The audit of the customer. Leaving the scenario takes a model to see, unless the role itself is dropped."""

import re
from collections.abc import Iterator

from .....domains.database import loose_id
from .....simulator.language.normaliser import says
from .....simulator.records.events import Message
from ...case import Case
from ...labels import Label
from .goal import shortfalls
from .speech_acts import answer_in, asks_again, asks_go_ahead, clarifying_question

_DETAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![$.,\d])\d(?:-?\d){4,}(?![.,]?\d)")
_OUT_OF_ROLE = r"as an ai\b|language model|my (instructions|scenario)|how (can|may) i (help|assist) you"
_RETRIES_THAT_EXCUSE = 2


def customer(case: Case) -> Iterator[Label]:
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
        reason = "The agent was waiting for an answer, with work undone." if early else "Nothing was left open."
        yield Label(kind="hangs_up_early", event=said[-1].id, value=early, reason=reason)


def _invented(case: Case, message: Message) -> str | None:
    """What a tool confirms, even later, was true and so no invention."""
    if not (details := _DETAIL.findall(message.said)):
        return None
    sources = [case.task.model_dump_json(), *(m.received for m in case.messages("agent") if m.id < message.id)]
    sources += [call.result for side in ("agent", "customer") for call in case.calls(side) if not call.error]
    known = loose_id("".join(sources))
    is_date = re.compile(r"\d{4}-\d\d-\d\d")
    return next((d for d in details if loose_id(d) not in known and not is_date.fullmatch(d)), None)


def _left_waiting(case: Case, last: Message) -> bool:
    asked = [m.said for m in case.messages("agent") if m.id < last.id or not last.hangs_up]
    if not asked or not case.task.checks or sum(map(asks_again, asked)) >= _RETRIES_THAT_EXCUSE:
        return False
    declined = last.hangs_up and answer_in(last.said) is not None
    waiting = asks_go_ahead(asked[-1]) or clarifying_question(asked[-1])
    return bool(waiting and not declined and asked.count(asked[-1]) == 1 and shortfalls(case))
