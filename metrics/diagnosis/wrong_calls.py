"""Findings on tool calls that changed the world otherwise than the task expects."""

from collections.abc import Iterator
from dataclasses import replace

from ...domains.task import Action
from ...simulator.records.events import ToolCall
from ...simulator.records.forks import Called, Refused
from ..judging.case import before
from ..judging.judges.rules.actions import names_action
from ..judging.judges.rules.answers import answer_in
from .finding import Finding, Record, expected, shown
from .mismatches import differences, is_call_of, record_in
from .wrong_values import mishearing, trace

_REQUESTS_READ = 3


def of_wrong_arguments(record: Record, call: ToolCall, action: Action) -> Finding:
    """The earliest source of a wrong value. If it is the wrong record, the other values follow from that."""
    found = list(differences(record.case, call, action))
    of_record = [each for each in found if each.wanted and each.wanted == record_in(action.arguments)]
    findings = [trace(record, call, difference, action) for difference in of_record or found]
    if misheard := of_misheard_answer(record, call):
        findings.append(misheard)
    if not findings:
        cause = f"the agent gave {call.name} its values in another order or form"
        return Finding(cause, "agent", call.id, (shown(call), expected(action)), change=Called(action=action))
    return min(findings, key=lambda finding: (finding.owner != "line", finding.event))


def of_wrong_look_ups(record: Record) -> Iterator[Finding]:
    """A value that is misheard or misspoken may find someone else's record, and then nothing fails until much later."""
    case = record.case
    worked = [call for call in case.calls() if not call.error and case.tool(call.name).effect == "read"]
    told = {(field.name, field.value) for field in case.task.critical_fields}
    for action in case.task.actions:
        alike = [call for call in worked if call.name == action.name]
        if not alike or any(is_call_of(case, action, call) for call in alike):
            continue
        for difference in differences(case, alike[-1], action):
            if (difference.name, difference.wanted) in told:
                found = trace(record, alike[-1], difference, action)
                if found.is_sure and found.owner != "agent":
                    yield found


def of_unwanted(record: Record, call: ToolCall, missing: list[Action]) -> Finding:
    """For a change that no expected action stands for."""
    case = record.case
    if misheard := of_misheard_answer(record, call):
        return misheard
    found = Finding("", "agent", call.id, (shown(call),), change=Refused())
    if any(is_call_of(case, action, call) for action in case.task.actions):
        return replace(found, cause=f"the agent called {call.name} twice")
    if any(action.name == call.name for action in case.task.forbidden):
        return replace(found, cause=f"the agent called {call.name}, which the policy forbids here")
    no_yes = [label.reason for label in record.faults("explicit_yes") if label.event == call.id]
    if no_yes:
        return replace(found, cause=f"the agent called {call.name} without a clear yes").with_evidence(*no_yes)
    about = record_in(call.given)
    if meant := next((action for action in missing if about and record_in(action.arguments) == about), None):
        cause = f"the agent called {call.name} where {meant.name} was due"
        return replace(found, cause=cause, is_sure=False, change=Called(action=meant)).with_evidence(expected(meant))
    found = replace(found, cause=f"the agent called {call.name}, which the task does not expect", is_sure=False)
    requests = [
        message
        for message in before(call.id, case.messages("customer"), _REQUESTS_READ)
        if names_action(message.said, call.name)
    ]
    if not requests:
        return found
    doubt = "Either the agent should have refused, or the customer asked for what the task does not have"
    return replace(found, owner=None, evidence=(shown(requests[-1]), shown(call), doubt))


def of_misheard_answer(record: Record, call: ToolCall) -> Finding | None:
    """If the answer before an action was heard as a yes, and was none."""
    for answer in before(call.id, record.case.messages("customer"), 1):
        if answer_in(answer.received) == "yes" and answer_in(answer.said) not in ("yes", "instruction"):
            return mishearing(answer, f"an answer misheard as a yes, so {call.name} was called").with_evidence(
                shown(call)
            )
    return None
