"""Whether the agent ended up with each critical field's true value."""

from collections.abc import Iterator

from .....domains.task import Action, CriticalField
from .....simulator.records.events import ToolCall
from .....values.equality import leaves, same_argument
from .....values.matching import was_heard
from ...case import Case, subject_of
from ...labels import Label


def fields(case: Case) -> Iterator[Label]:
    """Labels whether the agent got each critical field right."""
    for field, event in case.fields.items():
        right, reason = ended_up_right(case, field)
        yield Label(kind="field_right", event=event, subject=subject_of(field), value=right, reason=reason)


def ended_up_right(case: Case, field: CriticalField) -> tuple[bool, str]:
    """Whether the agent had the field's true value in the end, and the evidence for that."""
    if actions := case.actions_with(field):
        attempts = [call for action in actions if (call := _attempt_at(case, action))]
        for call in attempts:
            if not uses(call, field):
                return False, f"{call.name} was called with {call.given.get(field.name)}."
        if attempts:
            return True, f"{attempts[0].name} was called with it."
    else:
        for call in case.calls():
            if shows(call, field):
                return True, f"{call.name} worked with it."
        tries = [call for call in case.calls() if field.name in call.given]
        for call in tries:
            if uses(call, field):
                return True, f"{call.name} was called with it."
        if tries:
            return False, f"{tries[-1].name} was called with {tries[-1].given[field.name]}."
    if any(was_heard(field.value, message.said) for message in case.messages("agent")):
        return True, "The agent read it back."
    if user := next((call for call in case.calls() if uses(call, field)), None):
        return False, f"{user.name} took it, but the change that needs it was never tried."
    return False, "The agent never got as far as using it."


def uses(call: ToolCall, field: CriticalField) -> bool:
    """Whether a tool call has the field's true value in the argument of that name."""
    given = [value for name, value in leaves(call.given) if name == field.name]
    return any(same_argument(field.value, text) for text in given)


def shows(call: ToolCall, field: CriticalField) -> bool:
    """Whether a tool call worked, and either took the field's true value or returned it.

    A caller who was found by e-mail has the right name too.
    """
    if call.error:
        return False
    return uses(call, field) or f'"{field.value}"'.casefold() in call.result.casefold()


def _attempt_at(case: Case, action: Action) -> ToolCall | None:
    """The agent's try at this action: the nearest in its arguments, then one that worked, then the latest."""

    def likeness(expected: Action, call: ToolCall) -> int:
        return sum(same_argument(value, call.given.get(name)) for name, value in expected.arguments.items())

    with_same_tool = [other for other in case.task.actions if other.name == action.name]

    def is_attempt(call: ToolCall) -> bool:
        if call.name != action.name:
            return False
        return likeness(action, call) == max(likeness(other, call) for other in with_same_tool)

    attempts = filter(is_attempt, case.calls())
    return max(attempts, key=lambda call: (likeness(action, call), not call.error, call.id), default=None)
