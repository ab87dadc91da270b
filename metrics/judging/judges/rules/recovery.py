"""Where each error was put right, if it was."""

from collections.abc import Iterator

from .....domains.task import CriticalField
from .....simulator.language.normaliser import comparable, was_heard
from .....simulator.records.events import Event, Message, ToolCall
from ...case import Case
from ...labels import Label
from .fields import ended_up_right, shows, uses
from .goal import is_expected, wrong_actions
from .speech_acts import answer_in, asks_again, asks_go_ahead, before, reply_to


def recovery(case: Case) -> Iterator[Label]:
    for event_id, what in case.errors.items():
        event = case.event(event_id)
        yield _label(event, what, _retried(case, event) if isinstance(event, ToolCall) else _reheard(case, event))
    for message in case.messages("customer"):
        if message.id not in case.errors and _meaning_lost(case, message):
            yield _label(message, "the meaning was lost on the line", _understood(case, message))
    for call in wrong_actions(case):
        redone = (c.id for c in case.guarded if c.id > call.id and c.name == call.name and _redoes(case, c, call))
        yield _label(call, f"{call.name} did what was not wanted", next(redone, None))


def _label(event: Event, what: str, repaired_at: int | None) -> Label:
    reason = f"{what}; {f'put right at event {repaired_at}' if repaired_at else 'never put right'}."
    return Label(kind="error_repaired", event=event.id, value=bool(repaired_at), repaired_at=repaired_at, reason=reason)


def _retried(case: Case, failed: ToolCall) -> int | None:
    """A change must be made after all. A look-up may be replaced by one of its kind, or by using what it sought."""

    def replaces(call: ToolCall) -> bool:
        if call.name == failed.name or case.tool(failed.name).writes:
            return call.name == failed.name
        alike = call.name.split("_")[:2] == failed.name.split("_")[:2] or call.given.keys() & failed.given.keys()
        return call != case.hand_over and (bool(alike) or failed.name not in case.tools)

    return next((call.id for call in case.calls() if call.id > failed.id and not call.error and replaces(call)), None)


def _reheard(case: Case, message: Event) -> int | None:
    misheard = [hearing.field for hearing in case.hearings if hearing.message == message and not hearing.exact]
    repairs = [_had_it(case, field, message.id) if ended_up_right(case, field)[0] else None for field in misheard]
    return max(filter(None, repairs)) if all(repairs) else None


def _had_it(case: Case, field: CriticalField, after: int) -> int | None:
    """The first later sign that the agent has the true value."""
    for event in case.events[after:]:
        match event:
            case Message() if was_heard(field.value, event.received if event.side == "customer" else event.said):
                return event.id
            case ToolCall(side="agent") if not case.actions_with(field) and shows(event, field):
                return event.id
            case ToolCall(side="agent") if case.tool(event.name).writes and uses(event, field):
                return event.id
            case _:
                pass
    # It was right before, so the mishearing did no harm.
    return after + 1 if after < len(case.events) else None


def _meaning_lost(case: Case, message: Message) -> bool:
    if not message.transcribed or message.hangs_up:
        return False
    reference, hypothesis = comparable(message.spoken or message.said, message.received)
    asked = before(case, message)
    reply = reply_to(case, message)
    if asked and asks_go_ahead(asked.said) and answer_in(message.said) != answer_in(message.received):
        return True
    return reference != hypothesis and (not hypothesis or bool(reply and asks_again(reply.said)))


def _understood(case: Case, message: Message) -> int | None:
    """The customer's next try that got through, unless the agent had already acted on the wrong one."""
    if any(call.turn == message.turn for call in case.guarded):
        return None
    for later in case.messages("customer"):
        if later.id > message.id and not later.hangs_up and not _meaning_lost(case, later):
            return None if case.hand_over and case.hand_over.turn == later.turn else later.id
    return None


def _redoes(case: Case, call: ToolCall, wrong: ToolCall) -> bool:
    """Cancelling the right order does not bring the wrong one back, so the record must be the same."""
    ids = [name for name in wrong.given if name.endswith("_id")][:1]
    return not call.error and is_expected(case, call) and all(call.given.get(n) == wrong.given[n] for n in ids)
