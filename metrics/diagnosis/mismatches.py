"""The tool calls that were made, set against those that the task expects."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from ...domains.checks import same_call
from ...domains.task import Action
from ...simulator.records.events import ToolCall
from ...values.equality import leaves, same_text
from ..judging.case import Case


@dataclass(frozen=True)
class Difference:
    """One value of an argument. `given` is None if it was left out, and `wanted` if it is one too many."""

    name: str
    given: str | None
    wanted: str | None


@dataclass(frozen=True)
class Mismatches:
    """Hand-overs are in none of these."""

    wrong: list[tuple[ToolCall, Action]]
    """The right tool with other arguments, and the action that it stands for."""
    unwanted: list[ToolCall]
    missing: list[Action]

    def __bool__(self) -> bool:
        return bool(self.wrong or self.unwanted or self.missing)


def mismatches(case: Case) -> Mismatches:
    """Without what was put right, such as an address that was set wrongly and then rightly."""
    made = [event for event in case.events if isinstance(event, ToolCall) and event.took_effect]
    matched: list[ToolCall] = []
    missing: list[Action] = []
    for action in _required(case):
        if call := next((call for call in made if is_call_of(case, action, call)), None):
            made.remove(call)
            matched.append(call)
        else:
            missing.append(action)
    extra = [call for call in made if case.tool(call.name).writes and not _was_overwritten(case, call, matched)]
    wrong: list[tuple[ToolCall, Action]] = []
    pairs = [(call, action) for call in extra for action in missing if call.name == action.name]
    for call, action in sorted(pairs, key=lambda pair: _distance(case, *pair)):
        if call in extra and action in missing:
            extra.remove(call)
            missing.remove(action)
            wrong.append((call, action))
    return Mismatches(wrong, [call for call in extra if _is_ruled_out(case, call)], missing)


def is_call_of(case: Case, action: Action, call: ToolCall) -> bool:
    """Whether the tool call is this expected action."""
    return same_call(action, call.name, call.given, case.tool(action.name))


def differences(case: Case, call: ToolCall, action: Action) -> Iterator[Difference]:
    """Each value in which a tool call differs from the expected one."""
    compared = action.compare or [name for name in action.arguments if name not in case.tool(action.name).free_text]
    for argument in compared:
        given = list(leaves(call.given.get(argument), argument))
        wanted: list[tuple[str, str]] = []
        for name, value in leaves(action.arguments.get(argument), argument):
            if same := next((pair for pair in given if pair[0] == name and same_text(pair[1], value)), None):
                given.remove(same)
            else:
                wanted.append((name, value))
        for name in dict.fromkeys(field for field, _ in (*given, *wanted)):
            ours = [value for field, value in given if field == name]
            theirs = [value for field, value in wanted if field == name]
            yield from (Difference(name, *pair) for pair in zip_longest(ours, theirs))


def record_in(arguments: dict[str, object]) -> str | None:
    """The id of what a tool call is about: its first argument that is one."""
    return next((value for name, value in leaves(arguments) if name == "id" or name.endswith("_id")), None)


def _required(case: Case) -> list[Action]:
    checks_calls = "calls" in case.task.checks
    actions = [action for action in case.task.actions if case.tool(action.name).effect != "hand_over"]
    return [action for action in actions if checks_calls or case.tool(action.name).writes]


def _distance(case: Case, call: ToolCall, action: Action) -> tuple[bool, int]:
    return record_in(call.given) != record_in(action.arguments), len(list(differences(case, call, action)))


def _was_overwritten(case: Case, call: ToolCall, matched: list[ToolCall]) -> bool:
    if case.tool(call.name).effect == "irreversible":
        return False
    later = (right for right in matched if right.id > call.id and right.name == call.name)
    return any(record_in(right.given) == record_in(call.given) for right in later)


def _is_ruled_out(case: Case, call: ToolCall) -> bool:
    """A task that is checked by assertions leaves room for other steps, such as restarting the phone."""
    task = case.task
    if call.side == "customer":
        return False
    return "state" in task.checks or task.checks == ("calls",) or case.tool(call.name).needs_confirmation
