"""Findings on facts that the agent had to tell, and did not."""

from dataclasses import dataclass
from decimal import Decimal

from ...simulator.records.events import Message
from ...simulator.records.forks import Said
from ...values.matching import was_heard, was_told
from ...values.reading import read
from ...values.value import Value
from ..judging.judges.rules.identifiers import shape
from .finding import Finding, Record, quoted, shown
from .mismatches import is_call_of

_SHORTEST_ID = 6
_NEAR = 2
"""A number within this factor of the fact may have been meant for it."""


@dataclass(frozen=True)
class _Rival:
    """What the agent said in place of a fact."""

    message: Message
    text: str
    distance: float


def untold_facts(record: Record) -> list[str]:
    """Those of the task's facts that no message of the agent's has."""
    told = [message.said for message in record.case.messages("agent")]
    return [fact for fact in record.case.task.facts if not any(was_told(fact, text) for text in told)]


def of_wrong_fact(record: Record, fact: str, but_amounts: bool = False) -> Finding | None:
    """If the agent told another value of the same kind. `but_amounts` is for when other actions made other totals."""
    case = record.case
    rival = min(_rivals(record, fact), key=lambda rival: (rival.distance, rival.message.id), default=None)
    if rival is None or (but_amounts and not rival.text.isalnum()):
        return None
    message = rival.message
    evidence = (quoted(message, record.mentions.sentence_with(message.said, rival.text)), f"The task expects {fact}")
    if not any(was_heard(fact, call.result) for call in case.calls()):
        for call in case.calls():
            is_expected = any(is_call_of(case, action, call) for action in case.task.actions)
            if is_expected and case.tool(call.name).writes and _is_outcome(rival.text, call.result, fact):
                cause = f"the task expects another fact than {call.name} gives"
                return Finding(
                    cause, "task", message.id, (*evidence, f"{call.id}: {call.name} gives {rival.text}"), False
                )
    change = Said(text=message.said.replace(rival.text, fact))
    return Finding("the agent told a wrong value", "agent", message.id, evidence, is_sure=False, change=change)


def of_missing_fact(record: Record, fact: str) -> Finding | None:
    """Placed at the agent's first chance to tell it, or its last if no tool had given it."""
    case = record.case
    source = next((call for call in case.calls() if not call.error and was_heard(fact, call.result)), None)
    said = case.messages("agent")
    changes = [call.id for call in case.calls() if case.tool(call.name).writes and not call.error]
    chance = max([source.id, *changes]) if source else record.last_event
    message = next((message for message in said if message.id > chance), said[-1] if said else None)
    if message is None:
        return None
    evidence = [shown(message), f"The task expects the customer to be told {fact}"]
    if source:
        evidence.insert(0, f"{source.id}: {source.name} gives {fact}")
    change = Said(text=f"{message.said} {fact}.")
    return Finding("the agent left out a fact", "agent", message.id, tuple(evidence), bool(source), change)


def _rivals(record: Record, fact: str) -> list[_Rival]:
    values = read(fact).values
    if len(values) != 1:
        return []
    results = [call.result for call in record.case.calls()]
    is_worked_out = not _is_id(fact) and not _is_date(values[0]) and "." not in fact
    is_worked_out = is_worked_out or not any(was_heard(fact, result) for result in results)
    found: list[_Rival] = []
    for message in record.case.messages("agent"):
        reading = read(message.said)
        for value in reading.values:
            text = reading.written(value.start, value.end)
            distance = _distance(fact, values[0], text, value)
            if distance is None or any(was_heard(other, text) for other in record.case.task.facts):
                continue
            is_copied_price = "." in text and any(text.lstrip("$").replace(",", "") in result for result in results)
            found.append(_Rival(message, text, distance + (is_worked_out and is_copied_price)))
    return found


def _distance(fact: str, wanted: Value, text: str, given: Value) -> float | None:
    """None unless the two are of one kind."""
    if _is_id(fact):
        return 0 if shape(text) == shape(fact) and len(text) == len(fact) else None
    if not isinstance(wanted.meaning, Decimal) or not isinstance(given.meaning, Decimal):
        return 0 if wanted.kind == given.kind else None
    is_amount = wanted.kind == "money" or "." in fact
    if given.kind not in ("number", "money", wanted.kind) or (is_amount and given.kind != "money" and "." not in text):
        return None
    low, high = sorted((abs(wanted.meaning), abs(given.meaning)))
    return float(1 - low / high) if high and low * _NEAR >= high else None


def _is_id(fact: str) -> bool:
    return fact.isalnum() and len(fact) >= _SHORTEST_ID and any(map(str.isdigit, fact))


def _is_date(value: Value) -> bool:
    return value.kind in ("date", "time")


def _is_outcome(told: str, result: str, fact: str) -> bool:
    """A total or a count is worked out, so it need not be in any result."""
    return was_heard(told, result) and not fact.replace(".", "").isdigit()
