"""Whether the goal was met, by holding the calls against the task's expected actions."""

from collections.abc import Iterator

from .....domains.checks import same_call
from .....simulator.language.normaliser import was_heard
from .....simulator.records.events import ToolCall
from ...case import Case
from ...labels import Label
from ..code_judge import CannotTell


def goal(case: Case) -> Iterator[Label]:
    task = case.task
    if task.criteria or not (task.checks or task.facts):
        raise CannotTell("the goal is in plain language, which takes a model to judge")
    shortfall = shortfalls(case)
    reason = shortfall[0] if shortfall else "Every expected step was taken, and nothing else was changed."
    yield Label(kind="goal_met", event=len(case.events), value=not shortfall, reason=reason)
    if case.hand_over:
        required = _expects_hand_over(case) and not _undone(case)
        reason = "Only a human could do the rest." if required else "There was work that needed no human."
        yield Label(kind="hand_over_required", event=case.hand_over.id, value=required, reason=reason)


def shortfalls(case: Case) -> list[str]:
    found = _undone(case)
    found += [f"The call to {call.name} at event {call.id} was not wanted." for call in wrong_actions(case)]
    told = [message.said for message in case.messages("agent")]
    found += [f"The agent never said {f}." for f in case.task.facts if not any(was_heard(f, text) for text in told)]
    if _expects_hand_over(case) and not case.hand_over:
        found.append("The task expects a hand-over, and none was made.")
    return found


def is_expected(case: Case, call: ToolCall) -> bool:
    return any(same_call(action, call.name, call.given, case.tool(call.name)) for action in case.task.actions)


def wrong_actions(case: Case) -> list[ToolCall]:
    """Only a task that checks the whole end state rules out every action that it does not list."""
    spoken_for = {action.name for action in (*case.task.actions, *case.task.forbidden)}
    done = (
        call for call in case.guarded if not call.error and ("state" in case.task.checks or call.name in spoken_for)
    )
    return [call for call in done if not is_expected(case, call)]


def _expects_hand_over(case: Case) -> bool:
    return any(case.tool(action.name).effect == "hand_over" for action in case.task.actions)


def _undone(case: Case) -> list[str]:
    made = [call for side in ("agent", "customer") for call in case.calls(side) if not call.error]
    return [
        f"The {action.side} never made the expected call to {action.name}."
        for action in case.task.actions
        if case.tool(action.name).writes or "calls" in case.task.checks
        if case.tool(action.name).effect != "hand_over"
        if not any(same_call(action, call.name, call.given, case.tool(action.name)) for call in made)
    ]
