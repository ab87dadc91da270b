"""Findings on tool calls that failed, and that nothing made up for."""

from dataclasses import replace

from ...domains.database import loose_id
from ...domains.task import Action
from ...simulator.language.alignment import said_for
from ...simulator.language.normaliser import says
from ...simulator.records.events import ToolCall
from ...simulator.records.forks import Called
from ...values.equality import leaves, same_text
from ...values.matching import locate, was_heard
from ..judging.judges.rules.identifiers import is_id, shape
from ..judging.judges.rules.recovery import retried_at
from .finding import Finding, Record, expected, quoted, shown
from .mismatches import Difference, differences, is_call_of, record_in
from .wrong_calls import of_wrong_arguments
from .wrong_values import trace

_NOT_FOUND = (
    r"not (be )?found|no (\w+ ){1,3}(found|with|matches|has)|no such|there is no|unknown|not exist|nothing matches"
)


def of_failed_attempt(record: Record, action: Action) -> Finding | None:
    """If the agent tried an expected action, and the tool would not do it."""
    case = record.case
    tries = [call for call in case.calls(action.side) if call.name == action.name and call.error]
    if right := next((call for call in tries if is_call_of(case, action, call)), None):
        return _blocked_by_earlier_change(record, right, action) or _against_tool(right)
    about = record_in(action.arguments)
    others = {record_in(other.arguments) for other in case.task.actions if other.name == action.name} - {about}
    tries = [call for call in tries if record_in(call.given) not in others]
    if not tries:
        return None
    return of_wrong_arguments(record, tries[-1], action).with_evidence(shown(tries[-1]))


def of_failed_look_up(record: Record) -> Finding | None:
    """For the last try at a look-up that never worked. The faults of earlier tries may have been put right."""
    case = record.case
    failed = [call for call in case.calls() if call.error and case.tool(call.name).effect == "read"]
    unmended = [call for call in failed if not retried_at(case, call)]
    if not unmended:
        return None
    findings = [_of_look_up(record, call) for call in {call.name: call for call in unmended}.values()]
    return min(findings, key=lambda finding: finding.event)


def _of_look_up(record: Record, call: ToolCall) -> Finding:
    case = record.case
    if call.name not in case.tools:
        return Finding("the agent called a tool that does not exist", "agent", call.id, (shown(call),))
    wrong = _wrong_values(record, call)
    if wrong:
        right = _corrected(call, wrong)
        findings = [trace(record, call, difference, right) for difference in wrong]
        return min(findings, key=lambda finding: (finding.owner != "line", finding.event))
    if not call.traceback and says(call.result, _NOT_FOUND):
        return _of_unknown_value(record, call)
    first_try = next(each for each in case.calls() if (each.name, each.result) == (call.name, call.result))
    return _against_tool(first_try)


def _wrong_values(record: Record, call: ToolCall) -> list[Difference]:
    """Set against the expected look-up, the task's fields, or else what the customer really said."""
    case = record.case
    candidates = [list(differences(case, call, action)) for action in case.task.actions if action.name == call.name]
    if candidates and not min(candidates, key=len):
        return []
    wrong: list[Difference] = []
    for name, given in leaves(call.given):
        known = [each.wanted for found in candidates for each in found if each.name == name and each.wanted]
        fields = [field.value for field in case.task.critical_fields if field.name == name]
        is_expected = any(not any(each.name == name for each in found) for found in candidates)
        if is_expected or any(same_text(given, value) for value in fields):
            continue
        if (
            wanted := next(iter((*known, *fields)), None)
            or _said_instead(record, call, given)
            or _known_instead(record, given)
        ):
            wrong.append(Difference(name, given, wanted))
    return wrong


def _said_instead(record: Record, call: ToolCall, given: str) -> str | None:
    for message in reversed(record.case.messages("customer")):
        place = locate(given, message.received) if message.id < call.id else None
        if place and not was_heard(given, message.said):
            return said_for(place, message.said, message.received)
    return None


def _known_instead(record: Record, given: str) -> str | None:
    """The one identifier of this shape that the customer was told, if it is another."""
    if not is_id(given) or was_heard(given, record.briefing):
        return None
    written = (word.strip(".,;:()") for word in record.briefing.split())
    alike = {word for word in written if is_id(word) and _pattern_of(word) == _pattern_of(given)}
    return alike.pop() if len(alike) == 1 else None


def _pattern_of(identifier: str) -> str:
    return shape(loose_id(identifier))


def _corrected(call: ToolCall, wrong: list[Difference]) -> Action:
    right = {each.name: each.wanted for each in wrong if isinstance(call.given.get(each.name), str)}
    return Action(name=call.name, arguments=call.given | right)


def _of_unknown_value(record: Record, call: ToolCall) -> Finding:
    """The look-up found nothing, and no value in it is known to be wrong."""
    said = [message for message in record.case.messages("customer") if message.id < call.id]
    sources = {name: [m for m in said if was_heard(value, m.said)] for name, value in leaves(call.given)}
    has_briefing = bool(record.case.task.checks or record.case.task.knows)
    for name, value in leaves(call.given):
        if not sources[name]:
            return Finding(f"the agent gave {call.name} a wrong {name}", "agent", call.id, (shown(call),), False)
        if not was_heard(value, record.briefing):
            source = sources[name][0]
            evidence = (quoted(source, record.mentions.sentence_with(source.said, value)), shown(call))
            return Finding(f"the customer gave a wrong {name}", "customer", source.id, evidence, has_briefing)
    first = min((found[0] for found in sources.values()), key=lambda message: message.id, default=None)
    if first is None:
        return _against_tool(call)
    cause = f"the task gives the customer details that {call.name} does not find"
    return Finding(cause, "task", first.id, (shown(first), shown(call)), is_sure=False)


def _blocked_by_earlier_change(record: Record, failed: ToolCall, action: Action) -> Finding | None:
    case = record.case
    due_before = case.task.actions[: case.task.actions.index(action)]
    for call in case.calls():
        is_change = call.id < failed.id and not call.error and case.tool(call.name).writes
        is_of_same_record = record_in(call.given) is not None and record_in(call.given) == record_in(failed.given)
        if is_change and is_of_same_record and not any(is_call_of(case, due, call) for due in due_before):
            cause = f"the agent called {call.name} first, so {failed.name} failed"
            return Finding(cause, "agent", call.id, (shown(call), shown(failed)), change=Called(action=action))
    skipped = [due for due in due_before if case.tool(due.name).writes and not _was_made(record, due, failed.id)]
    if skipped and not failed.traceback:
        cause = f"the agent called {failed.name} before {skipped[0].name}, so it failed"
        return Finding(cause, "agent", failed.id, (shown(failed), expected(skipped[0])), is_sure=False)
    return None


def _was_made(record: Record, action: Action, before: int) -> bool:
    made = (call for call in record.case.calls(action.side) if call.id < before and not call.error)
    return any(is_call_of(record.case, action, call) for call in made)


def _against_tool(call: ToolCall) -> Finding:
    """A replay gives it another try, which shows whether the fault passes."""
    again = Called(action=Action(name=call.name, arguments=call.given, side=call.side))
    crashed = Finding(f"{call.name} crashed", "tool", call.id, (shown(call),), change=again)
    if call.traceback:
        return crashed
    refused = replace(crashed, cause=f"{call.name} failed on the right arguments", is_sure=False)
    return refused.with_evidence("If the tool is right to refuse, the task is wrong")
