"""Whether the agent ended up with each critical field's true value."""

from collections.abc import Iterator

from .....domains.checks import same_value
from .....domains.task import Action, CriticalField
from .....simulator.language.normaliser import was_heard
from .....simulator.records.events import ToolCall
from ...case import Case, as_texts, subject_of
from ...labels import Label


def fields(case: Case) -> Iterator[Label]:
    for field, event in case.fields.items():
        right, reason = ended_up_right(case, field)
        yield Label(kind="field_right", event=event, subject=subject_of(field), value=right, reason=reason)


def ended_up_right(case: Case, field: CriticalField) -> tuple[bool, str]:
    if actions := case.actions_with(field):
        attempts = [call for action in actions if (call := _attempt_at(case, action))]
        if wrong := next((call for call in attempts if not uses(call, field)), None):
            return False, f"{wrong.name} was called with {wrong.given.get(field.name)}."
        if attempts:
            return True, f"{attempts[0].name} was called with it."
    elif found := next((call for call in case.calls() if shows(call, field)), None):
        return True, f"{found.name} worked with it."
    read_back = any(was_heard(field.value, message.said) for message in case.messages("agent"))
    return read_back, "The agent read it back." if read_back else "The agent never got as far as using it."


def uses(call: ToolCall, field: CriticalField) -> bool:
    given = as_texts(call.given.get(field.name))
    return any(same_value(field.value, text) or _same_number(field.value, text) for text in given)


def shows(call: ToolCall, field: CriticalField) -> bool:
    """A caller who was found by e-mail has the right name too."""
    return not call.error and (uses(call, field) or f'"{field.value}"'.casefold() in call.result.casefold())


def _attempt_at(case: Case, action: Action) -> ToolCall | None:
    """The agent's try at this action: the nearest in its arguments, then one that worked, then the latest."""

    def likeness(expected: Action, call: ToolCall) -> int:
        return sum(same_value(value, call.given.get(name)) for name, value in expected.arguments.items())

    rivals = [other for other in case.task.actions if other.name == action.name]
    calls = [call for call in case.calls() if call.name == action.name]
    own = [call for call in calls if likeness(action, call) == max(likeness(rival, call) for rival in rivals)]
    return max(own, key=lambda call: (likeness(action, call), not call.error, call.id), default=None)


def _same_number(one: str, other: str) -> bool:
    """2 and 2.0 are one amount, but 02139 and 2139 are two ZIP codes."""
    try:
        return "." in one + other and float(one) == float(other)
    except ValueError:
        return False
