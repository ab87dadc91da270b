"""Putting one record to a model. What comes of it is kept as a dialogue, like any other."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ..domains.checks import Outcome
from ..domains.task import Action, Task
from ..inputs.threads import in_own_thread
from ..metrics.scoring.tool_calls import Call, same_tool
from ..models.apis.chat_completions import ChatCompletions, as_chat
from ..models.messages import AssistantMessage, ChatMessage, UserMessage
from ..models.plain_json import storable
from ..models.protocols import ToolConfig, ToolProtocol
from ..models.replies import NOTHING_TO_USE, Reply, read_reply
from ..models.usage import Meter, OwnMeter
from ..personas.persona import Speech
from ..simulator.channels.channel import Channel, TextChannel
from ..simulator.dialogue.seats import DialogueOver
from ..simulator.dialogue.transcript import Transcript
from ..simulator.players.python import guarded
from ..simulator.records.dialogue import Dialogue, Scenario, SentPrompt
from ..simulator.records.events import Message, ToolCall
from ..simulator.running.batch import OnEvent
from ..simulator.running.endings import End
from .chat import NO_OBSERVATION, opening, prompt, right_replies, tool_config_of
from .records import Record, Turn
from .scoring import matches_of, predictions_in

if TYPE_CHECKING:
    from ..simulator.channels.voice import Telephony

Style = Literal["plain", "chain-of-thought", "hierarchical"]
Complete = Callable[[Sequence[ChatMessage], Meter, ToolConfig], Awaitable[Reply]]

_NO_SUCH_RESULT = "Error: this call has no result."


@dataclass(frozen=True)
class Asker:
    """How one agent is asked."""

    complete: Complete
    protocol: ToolProtocol
    style: Style


@dataclass(frozen=True)
class RecordRunner:
    """Plays records as a batch's scenarios."""

    records: Mapping[str, Record]
    askers: Mapping[str, Asker]
    telephony: "Telephony | None"
    folder: Path
    seed: int

    async def play(self, scenario: Scenario, on_event: OnEvent | None = None) -> Dialogue:
        """Each turn starts from the right history, so that one mistake is counted once."""
        record = self.records[scenario.task]
        asker = self.askers[scenario.agent]
        channel = self._channel(scenario)
        transcript = Transcript(on_event=on_event and partial(on_event, scenario))
        meter = OwnMeter()
        tool_config = tool_config_of(record, asker.protocol, record.turns[0].withheld)
        numbers = count(1)
        first_crash: str | None = None
        addition = prompt(asker.style) if asker.style == "chain-of-thought" else ""
        history: list[ChatMessage] = [opening(record, tool_config, addition)]
        try:
            for turn in record.turns:
                transcript.turn += 1
                tool_config = tool_config_of(record, asker.protocol, turn.withheld)
                history[0] = opening(record, tool_config, addition)
                carried = await channel.carry("customer", turn.query)
                transcript.add(Message, "customer", **carried)
                history.append(UserMessage(carried["heard"] or "..."))
                try:
                    await _answer(asker, list(history), tool_config, turn, transcript, meter)
                except DialogueOver as crash:
                    _note_no_call(transcript, f"{crash.ending}: {crash}")
                    first_crash = first_crash or crash.traceback
                history += right_replies(record, turn, tool_config, numbers)
        except OSError:
            raise  # the disk is full or gone
        except Exception as error:
            end = End.by(error)
            outcome = None
        else:
            end = End("customer_done")
            matches = matches_of(record, predictions_in(transcript.events))
            outcome = Outcome(passed=all(match.exact for match in matches))
        return Dialogue(
            scenario=scenario,
            ending=end.ending,
            detail=end.detail,
            traceback=end.traceback or first_crash,
            outcome=outcome,
            task=_as_task(record),
            events=tuple(transcript.events),
            usage={"agent": meter.usage} if meter.usage.calls else {},
            prompts=(SentPrompt(side="agent", turn=1, text=history[0].text),),
        )

    def _channel(self, scenario: Scenario) -> Channel:
        if not self.telephony or not scenario.line:
            return TextChannel()
        seed = f"{self.seed}/{scenario.task}/{scenario.trial}"
        from ..simulator.channels.voice import Caller

        return self.telephony.call(scenario.line, Caller(seed, Speech()), self.folder)


def _as_task(record: Record) -> Task:
    actions = [Action(name=call.name, arguments=call.arguments) for turn in record.turns for call in turn.actions]
    return Task(id=record.id, goal=record.turns[0].query or "...", actions=tuple(actions))


async def _answer(
    asker: Asker, messages: list[ChatMessage], tool_config: ToolConfig, turn: Turn, transcript: Transcript, meter: Meter
) -> None:
    """A model that has made fewer calls than the turn needs gets their results, and may go on."""
    if asker.style == "hierarchical":
        query = UserMessage(f"{messages.pop().text}\n\n{prompt('hierarchical-first')}")
        notes = await asker.complete([*messages, query], meter, ToolConfig())
        messages += [query, AssistantMessage(notes.text or "...")]
        messages.append(UserMessage(prompt("hierarchical-second")))
    unanswered = list(turn.actions)
    made = 0
    while True:
        reply = await asker.complete(messages, meter, tool_config)
        if reply.text:
            transcript.add(Message, "agent", said=reply.text, heard=reply.text)
        results: list[tuple[str, str]] = []
        for call in reply.calls:
            right = next((action for action in unanswered if same_tool(action, Call(name=call.name))), None)
            unanswered = [action for action in unanswered if action is not right]
            result = _result_of(right)
            results.append((call.id, result))
            transcript.add(ToolCall, "agent", name=call.name, arguments=call.arguments, result=result, error=not right)
        if reply.outcome in NOTHING_TO_USE and not reply.calls:
            _note_no_call(transcript, reply.outcome)
        made += len(reply.calls)
        if reply.outcome not in ("native_call", "text_call") or made >= len(turn.actions):
            return
        messages += [reply.message, *tool_config.results(results)]


def _result_of(expected: Call | None) -> str:
    if expected is None:
        return _NO_SUCH_RESULT
    return expected.observation or NO_OBSERVATION


def _note_no_call(transcript: Transcript, why: str) -> None:
    """As a call that cannot be read, which is a format failure."""
    transcript.add(ToolCall, "agent", name="", arguments=f"({storable(why)})", result="", error=True)


def from_function(function: Callable[..., Any], seconds: float | None) -> Complete:
    """`function(messages, tools)` returns text, or an assistant message in OpenAI's form. Sync or async."""

    async def ask(messages: Sequence[ChatMessage], tool_config: ToolConfig) -> Reply:
        said: Any = await in_own_thread(partial(function, as_chat(messages), list(tool_config.tools)))
        if inspect.isawaitable(said):
            said = await said
        if said is None or isinstance(said, str):
            said = {"content": said}
        prefix = f"call_{len(messages)}"
        completion = ChatCompletions().decode({"choices": [{"message": dict(said)}]}, prefix)
        return read_reply(completion, tool_config, prefix)

    return lambda messages, _, tool_config: guarded(ask(messages, tool_config), seconds)
