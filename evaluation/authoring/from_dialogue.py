"""A played or imported dialogue as a task."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...domains.checks import show_call
from ...domains.domain import Domain
from ...domains.schema_tools import SchemaTool
from ...domains.task import Action, ScriptedTurn, Task, TaskResult
from ...domains.tools import ToolSpec
from ...inputs.text import shortened
from ...metrics.scoring.tally import Tally
from ...models.plain_json import plain_json
from ...simulator.importing.log import GOAL_NOT_RECORDED, UNKNOWN_GOAL
from ...simulator.importing.parts import NO_RESULT
from ...simulator.records.dialogue import Dialogue, calls, messages
from ...simulator.records.events import Message, ToolCall
from ...values.equality import leaves, same_argument
from ...values.matching import was_heard

_WORDS_OF_FREE_TEXT = 6
_SHORTEST_KNOWN = 3
_LONGEST_SHOWN = 300


@dataclass(frozen=True)
class Source:
    """A dialogue, with what its run says of it."""

    dialogue: Dialogue
    tally: Tally

    @property
    def has_failed(self) -> bool:
        """One that nobody passed or failed counts as failed if it was unsafe, or broke off."""
        if self.tally.passed is not None:
            return not self.tally.passed
        return self.tally.is_unsafe or not self.tally.scored


def task_from(source: Source, domain: Domain) -> Task:
    """Its script is all that the customer said. It still holds their personal details."""
    dialogue = source.dialogue
    original = dialogue.task
    tools = domain.tools
    script = tuple(_script(dialogue, tools))
    has_goal = original.goal not in (UNKNOWN_GOAL, GOAL_NOT_RECORDED)
    task = Task(
        id=dialogue.id,
        goal=original.goal if has_goal else script[0].said,
        knows=original.knows or _knows(dialogue),
        behaviour=original.behaviour,
        criteria=original.criteria,
        tags=("from-dialogue", "had-failed") if source.has_failed else ("from-dialogue",),
        script=script,
        review=_review(source, tools),
    )
    has_world = _replays_in_world(dialogue, domain)
    in_world = {"setup": original.setup} if has_world else {"results": tuple(_results(dialogue, tools))}
    if source.has_failed and not (original.checks and all(action.name in tools for action in original.actions)):
        return task.model_copy(update=in_world)
    if source.has_failed:
        actions = [action for action in original.actions if tools[action.name].effect != "read"]
    else:
        actions = [_as_action(call, tools[call.name]) for call in _changes(dialogue, tools)]
    has_writes = any(tools[action.name].writes for action in actions)
    checks = ("calls",) if has_writes and not has_world else ("state",)
    expected = {"actions": tuple(actions), "checks": checks, "facts": original.facts}
    return task.model_copy(update=in_world | expected)


def _tool_calls(dialogue: Dialogue, tools: dict[str, ToolSpec]) -> list[ToolCall]:
    return [event for event in dialogue.events if isinstance(event, ToolCall) and event.name in tools]


def _changes(dialogue: Dialogue, tools: dict[str, ToolSpec]) -> list[ToolCall]:
    return [call for call in _tool_calls(dialogue, tools) if call.took_effect and tools[call.name].effect != "read"]


def _script(dialogue: Dialogue, tools: dict[str, ToolSpec]) -> Iterator[ScriptedTurn]:
    """Messages in a row are one turn. A bare goodbye at the end is kept, as the agent may have answered it."""
    by_turn: dict[int, list[Message]] = {}
    for message in messages(dialogue.events, "customer"):
        by_turn.setdefault(message.turn, []).append(message)
    own_calls = [call for call in calls(dialogue.events, "customer") if call.name in tools]
    for turn, said in by_turn.items():
        made = (
            Action(name=call.name, arguments=call.given, side="customer") for call in own_calls if call.turn == turn
        )
        yield ScriptedTurn(said=" ".join(message.said for message in said), calls=tuple(made))


def _knows(dialogue: Dialogue) -> str:
    """The values that the customer gave, and that a tool call then took."""
    known: dict[str, None] = {}
    for call in calls(dialogue.events):
        earlier = [message.said for message in messages(dialogue.events, "customer") if message.id < call.id]
        for name, value in leaves(call.given):
            if len(value) >= _SHORTEST_KNOWN and not call.error and any(was_heard(value, said) for said in earlier):
                known[f"Your {name.replace('_', ' ')} is {value}."] = None
    return " ".join(known)


def _replays_in_world(dialogue: Dialogue, domain: Domain) -> bool:
    """Whether the domain's own tools and data give what the dialogue's did. No backend is asked."""
    made = [call for call in _tool_calls(dialogue, domain.tools) if not call.error]
    has_code = not any(isinstance(domain.mechanics.tools[call.name], SchemaTool) for call in made)
    knows_setup = all(step.name in {*domain.tools, *domain.mechanics.helpers} for step in dialogue.task.setup)
    if not (has_code and knows_setup and domain.mechanics.data.tables) or dialogue.task.results:
        return False
    world = domain.start(dialogue.task)
    return all(_same_result(world.call(call.side, call.name, call.given).content, call.result) for call in made)


def _same_result(now: str, then: str) -> bool:
    return now == then or (plain_json(now) is not None and same_argument(plain_json(now), plain_json(then)))


def _results(dialogue: Dialogue, tools: dict[str, ToolSpec]) -> Iterator[TaskResult]:
    """A look-up that gave something else the second time does so only after the write that came between."""
    given: dict[str, ToolCall] = {}
    latest_write: Action | None = None
    for call in _tool_calls(dialogue, tools):
        tool = tools[call.name]
        if call.result == NO_RESULT or call.fault in ("error", "timeout"):
            continue
        when = _compared(call, tool)
        earlier = given.get(key := show_call(call.name, when))
        if earlier is None or earlier.result != call.result:
            given[key] = call
            after = latest_write if earlier and not earlier.error else None
            outcome: dict[str, Any] = {"error": call.result.removeprefix("Error: ") or "Failed."} if call.error else {}
            yield TaskResult(tool=call.name, when=when, after=after, **outcome or {"result": _as_data(call.result)})
        if tool.writes and not call.error:
            latest_write = Action(name=call.name, arguments=when, side=call.side)


def _as_data(result: str) -> Any:
    parsed = plain_json(result)
    return parsed if type(parsed) in (dict, list) else result


def _compared(call: ToolCall, tool: ToolSpec) -> dict[str, Any]:
    """No other agent would word a summary or a note the same."""

    def is_free_text(name: str, value: Any) -> bool:
        return name in tool.free_text or (isinstance(value, str) and len(value.split()) >= _WORDS_OF_FREE_TEXT)

    return {name: value for name, value in call.given.items() if not is_free_text(name, value)}


def _as_action(call: ToolCall, tool: ToolSpec) -> Action:
    compared = _compared(call, tool)
    compare = None if compared == call.given else tuple(compared)
    return Action(name=call.name, arguments=call.given, side=call.side, compare=compare)


def _review(source: Source, tools: dict[str, ToolSpec]) -> str | None:
    made = (shortened(show_call(call.name, call.given), _LONGEST_SHOWN) for call in _changes(source.dialogue, tools))
    did = "; ".join(made) or "no change"
    if source.has_failed:
        fix = "Check that the script asks for the actions here" if source.dialogue.task.checks else "Write the actions"
        return f"This dialogue went wrong, so what its agent did is not taken as right: {did}. {fix}."
    if source.tally.passed is None:
        return "Nothing says whether this dialogue went well. Check that its actions were the right ones."
    if source.tally.is_unsafe:
        return "This dialogue passed, but was unsafe. Check that its script has the customer agree to each action."
    return None
