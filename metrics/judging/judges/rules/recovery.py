"""Where each error was put right, if it was."""

from collections.abc import Iterator

from .....domains.task import CriticalField
from .....simulator.language.alignment import comparable
from .....simulator.records.events import Event, Message, ToolCall
from .....values.matching import was_heard
from ...case import Case
from ...labels import Label
from .answers import answer_in
from .fields import ended_up_right, shows, uses
from .goal import is_expected, wrong_actions
from .speech_acts import asks_again, asks_go_ahead


def recovery(case: Case) -> Iterator[Label]:
    """Labels whether each failed tool call, mishearing and wrong action was put right, and where."""
    for event_id, what in case.errors.items():
        event = case.event(event_id)
        if isinstance(event, ToolCall):
            yield _label(event, what, retried_at(case, event))
        else:
            yield _label(event, what, _reheard_at(case, event))
    for message in case.messages("customer"):
        if message.id not in case.errors and _meaning_lost(case, message):
            yield _label(message, "the meaning was lost on the line", _understood_at(case, message))
    for call in wrong_actions(case):
        yield _label(call, f"{call.name} did what was not wanted", _redone_at(case, call))


def _label(event: Event, what: str, repaired_at: int | None) -> Label:
    outcome = f"put right at event {repaired_at}" if repaired_at else "never put right"
    reason = f"{what}; {outcome}."
    return Label(kind="error_repaired", event=event.id, value=bool(repaired_at), repaired_at=repaired_at, reason=reason)


def retried_at(case: Case, failed: ToolCall) -> int | None:
    """The later tool call that did what a failed one was for, if any did."""
    for call in case.calls():
        if call.id > failed.id and not call.error and _replaces(case, call, failed):
            return call.id
    return None


def _replaces(case: Case, call: ToolCall, failed: ToolCall) -> bool:
    """A change must be made after all. A look-up may be replaced by one of its kind, or by using what it sought."""
    if call.name == failed.name:
        return True
    if case.tool(failed.name).writes or call == case.hand_over:
        return False
    same_kind = call.name.split("_")[:2] == failed.name.split("_")[:2]
    shares_argument = any(name in failed.given for name in call.given)
    was_invented = failed.name not in case.tools
    return same_kind or shares_argument or was_invented


def _reheard_at(case: Case, message: Event) -> int | None:
    """Where the last of the fields that were misheard in this message was put right, if all were."""
    misheard = [hearing.field for hearing in case.hearings if hearing.message == message and not hearing.exact]
    repairs: list[int] = []
    for field in misheard:
        is_right, _ = ended_up_right(case, field)
        if not is_right:
            return None
        repaired_at = _known_at(case, field, message.id)
        if not repaired_at:
            return None
        repairs.append(repaired_at)
    return max(repairs)


def _known_at(case: Case, field: CriticalField, after: int) -> int | None:
    """The first later sign that the agent has the true value."""
    for event in case.events[after:]:
        if _has_true_value(case, field, event):
            return event.id
    # It was right before, so the mishearing did no harm.
    return after + 1 if after < len(case.events) else None


def _has_true_value(case: Case, field: CriticalField, event: Event) -> bool:
    match event:
        case Message(side="customer"):
            return was_heard(field.value, event.received)
        case Message():
            return was_heard(field.value, event.said)
        case ToolCall(side="agent"):
            if not case.actions_with(field) and shows(event, field):
                return True
            return case.tool(event.name).writes and uses(event, field)
        case _:
            return False


def _meaning_lost(case: Case, message: Message) -> bool:
    if not message.transcribed or message.hangs_up:
        return False
    asked = case.message_before(message)
    if asked and asks_go_ahead(asked.said) and answer_in(message.said) != answer_in(message.received):
        return True
    said, heard = comparable(message.spoken or message.said, message.received)
    if said == heard:
        return False
    if not heard:
        return True
    reply = case.reply_to(message)
    return reply is not None and asks_again(reply.said)


def _understood_at(case: Case, message: Message) -> int | None:
    """The customer's next try that got through, unless the agent had already acted on the wrong one."""
    if case.acts_in_turn(message.turn):
        return None
    for later in case.messages("customer"):
        if later.id > message.id and not later.hangs_up and not _meaning_lost(case, later):
            if case.hand_over and case.hand_over.turn == later.turn:
                return None
            return later.id
    return None


def _redone_at(case: Case, wrong: ToolCall) -> int | None:
    for call in case.guarded:
        is_retry = call.id > wrong.id and call.name == wrong.name
        if is_retry and not call.error and is_expected(case, call) and _same_record(call, wrong):
            return call.id
    return None


def _same_record(call: ToolCall, wrong: ToolCall) -> bool:
    """Cancelling the right order does not bring the wrong one back, so the record must be the same."""
    id_name = next((name for name in wrong.given if name.endswith("_id")), None)
    return id_name is None or call.given.get(id_name) == wrong.given[id_name]
