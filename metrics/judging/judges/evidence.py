"""What a model judge is shown. It is JSON, in which nothing that a player wrote can pass for an instruction."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from ....domains.checks import show_call
from ....models.messages import UserMessage
from ....models.plain_json import plain_json
from ....simulator.records.events import Message, ToolCall
from ..case import Case

SHORTENED_RESULT = 200
_TOKEN = re.compile(r"[^\W\d_]+|\d|[^\w\s]+")
_NEED_POLICY = ("goal", "clarification", "recovery", "effort", "faithfulness", "house-rule")
_NEED_SCENARIO = ("goal", "recovery", "effort", "customer")


@dataclass(frozen=True)
class Abridgement:
    """What is left out of a dialogue that is too long for the judge. Messages never are."""

    note: str = ""
    shortens_results: bool = False
    drops_policy: bool = False


ABRIDGEMENTS = (
    Abridgement(),
    Abridgement("long tool results were shortened to fit the judge's context", shortens_results=True),
    Abridgement(
        "long tool results were shortened, and the policy left out, to fit the judge's context",
        shortens_results=True,
        drops_policy=True,
    ),
)


@dataclass
class _Record:
    text: str = ""
    cache_points: list[int] = field(default_factory=list[int])

    def add(self, text: str, is_shared: bool = False) -> None:
        """`is_shared` says that another request has the same record up to here."""
        self.text += text
        if is_shared:
            self.cache_points.append(len(self.text))


def record_for(case: Case, prompt: str, question: dict[str, Any], abridgement: Abridgement) -> UserMessage:
    """What the module with this prompt may see, and then the question.

    What is shared comes first, so that a provider's cache serves it. Every dialogue has the policy, and every module
    reads the dialogue. Whichever of the two comes second is paid for once more, so that is the shorter one.
    """
    events = [event for event in case.events if isinstance(event, Message | ToolCall)]
    as_heard = prompt == "clarification" and any(map(_is_hidden_from_agent, events))
    has_policy = prompt in _NEED_POLICY and not abridgement.drops_policy
    policy = f'"policy":{_compact(case.policy)},'
    opens_with_policy = has_policy and (as_heard or _is_longer(case.policy, events))
    record = _Record("{")
    if opens_with_policy:
        record.add(policy, is_shared=True)

    if as_heard:
        events = [event for event in events if isinstance(event, Message) or event.side == "agent"]
    shared_ends = _shared_ends(case, events, opens_with_policy)
    record.add('"dialogue":[')
    for place, event in enumerate(events):
        if place > 0:
            record.add(",")
        shown = _compact(_shown(event, as_heard, abridgement))
        record.add(shown, is_shared=event.id in shared_ends and not as_heard)
    record.add("],")

    if has_policy and not opens_with_policy:
        record.add(policy, is_shared=True)
    if prompt in _NEED_SCENARIO:
        scenario = case.task.model_dump(include={"goal", "knows", "behaviour"})
        record.add(f'"scenario":{_compact(scenario)},', is_shared=has_policy)
    remaining_keys = _compact(_background(case, prompt) | question).removeprefix("{")
    record.add(remaining_keys)
    return UserMessage(record.text, tuple(record.cache_points))


def _is_longer(policy: str, events: list[Message | ToolCall]) -> bool:
    """In tokens, roughly. JSON takes many more of them than prose of the same length."""
    dialogue = _compact([_shown(event, False, ABRIDGEMENTS[0]) for event in events])
    return len(_TOKEN.findall(policy)) > len(_TOKEN.findall(dialogue))


def _shared_ends(case: Case, events: list[Message | ToolCall], opens_with_policy: bool) -> set[int]:
    """The events up to which another request has the same record."""
    ends: set[int] = set()
    if events:
        ends.add(events[-1].id)
    if not opens_with_policy:  # safety reads the dialogue up to each action, with no policy before it
        ends.update(call.id for call in case.guarded)
    return ends


def _is_hidden_from_agent(event: Message | ToolCall) -> bool:
    """Wholly or in part. On a call every message counts, or the record's form would give a mishearing away."""
    if isinstance(event, ToolCall):
        return event.side == "customer"
    return event.transcribed or event.received != event.said


def _background(case: Case, prompt: str) -> dict[str, Any]:
    shown: dict[str, Any] = {}
    if prompt in ("goal", "recovery") and case.task.actions:
        actions = case.task.actions
        shown["one_right_way"] = [f"{action.side}: {show_call(action.name, action.arguments)}" for action in actions]
    if prompt == "customer" and case.persona:
        shown["persona"] = case.persona
    if prompt == "effort" and case.planned_changes:
        shown["changes_that_the_scenario_planned"] = sorted(case.planned_changes)
    if prompt in ("confirmations", "effort"):
        shown["tools_that_need_confirmation"] = [tool.name for tool in case.tools.values() if tool.needs_confirmation]
    return shown


def _shown(event: Message | ToolCall, as_heard: bool, abridgement: Abridgement) -> dict[str, Any]:
    shown: dict[str, Any] = {"event": event.id}
    if isinstance(event, ToolCall):
        shown[f"{event.side} calls"] = event.name
        if event.arguments != {}:
            shown["arguments"] = event.arguments
        key = "error" if event.error else "result"
        shown[key] = _result(event.result, abridgement)
    elif as_heard:
        shown[event.side] = event.received if event.side == "customer" else event.said
    else:
        shown[event.side] = event.said
        if event.received != event.said:
            shown["heard"] = event.heard
    if isinstance(event, ToolCall) and event.words_so_far is not None:
        shown["called in the middle of the customer's last message, when they had only said"] = event.words_so_far
    if isinstance(event, Message) and event.unplayed:
        shown["cut off there, so the customer never heard"] = event.unplayed
    return shown


def _result(result: str, abridgement: Abridgement) -> Any:
    """JSON is shown as JSON: inside a string, its escaped quotes take many tokens."""
    if abridgement.shortens_results and len(result) > SHORTENED_RESULT:
        return f"{result[:SHORTENED_RESULT]} [{len(result) - SHORTENED_RESULT} more characters left out]"
    if result.startswith(("{", "[")):
        return plain_json(result) or result
    return result


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
