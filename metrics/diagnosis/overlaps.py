"""Causes that only a live call has: acting on half a sentence, being cut off, leaving the customer waiting."""

from dataclasses import replace

from ...simulator.language.conversation import is_holding_phrase
from ...simulator.records.events import Message, ToolCall
from ...values.matching import was_told
from ..judging.case import before
from ..judging.judges.rules.exchanges import exchanges_of
from ..judging.judges.rules.overlaps import cut_off_request
from .finding import Finding, Record, shown
from .untold import untold_facts


def in_live_call(record: Record, finding: Finding) -> Finding:
    """The same finding, or the fault in turn-taking that lies behind it. A live call cannot be replayed."""
    if not record.dialogue.timing:
        return finding
    found = _of_early_call(record, finding) or _of_cut_confirmation(record, finding) or _of_ending(record, finding)
    return replace(found or finding, change=None)


def of_cut_off_fact(record: Record) -> Finding | None:
    """If a fact that the customer never got was among the words that were not played."""
    for fact in untold_facts(record):
        for message in record.case.messages("agent"):
            if message.unplayed and was_told(fact, f"{message.said} {message.unplayed}"):
                cause = "the agent was cut off before it told a fact, and never went back to it"
                return Finding(cause, "agent", message.id, (shown(message), _unplayed(message)))
    return None


def _of_early_call(record: Record, finding: Finding) -> Finding | None:
    case = record.case
    if finding.event < 1:
        return None
    event = case.event(finding.event)
    suspects: list[ToolCall] = []
    if isinstance(event, ToolCall):
        suspects = [event]
    elif isinstance(event, Message) and event.side == "customer":  # half a number looks like a mishearing
        suspects = [call for call in case.calls_in_turn(event.turn) if call.error or case.tool(call.name).writes]
    call = next((call for call in suspects if call.words_so_far is not None), None)
    if not call:
        return None
    speaking = map(shown, before(call.id, case.messages("customer"), 1))
    evidence = (*speaking, shown(call), f'By then they had only said "{call.words_so_far}"')
    return Finding(f"the agent called {call.name} before the customer had finished", "agent", call.id, evidence)


def _of_cut_confirmation(record: Record, finding: Finding) -> Finding | None:
    call = next((call for call in record.case.guarded if call.id == finding.event), None)
    earlier = [exchange for exchange in exchanges_of(record.case) if exchange.answered_at < finding.event]
    cut = cut_off_request(call, earlier[-1]) if call and earlier else None
    if not call or not cut:
        return None
    message, _ = cut
    cause = f"the agent called {call.name} on a confirmation that was cut off"
    return Finding(cause, "agent", call.id, (shown(message), _unplayed(message), shown(call)))


def _of_ending(record: Record, finding: Finding) -> Finding | None:
    dialogue = record.dialogue
    if finding.event != record.last_event:
        return None
    said = record.case.messages()
    if dialogue.ending == "agent_timeout" and said and said[-1].side == "agent" and is_holding_phrase(said[-1].said):
        evidence = (shown(said[-1]), dialogue.detail)
        return Finding("the agent left the customer on hold", "agent", said[-1].id, evidence)
    if dialogue.ending == "agent_unusable" and "hung up" in dialogue.detail:
        return replace(finding, cause="the agent hung up on the customer")
    return None


def _unplayed(message: Message) -> str:
    return f'{message.id}: never played: "{message.unplayed}"'
