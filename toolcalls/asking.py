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
from ..metrics.scoring.tool_calls import Call, same_tool
from ..models.apis.chat_completions import ChatCompletions, as_chat
from ..models.messages import AssistantMessage, ChatMessage, UserMessage
from ..models.plain_json import storable
from ..models.protocols import ToolConfig, ToolProtocol
from ..models.replies import NOTHING_TO_USE, Reply, read_reply
from ..models.usage import Meter, OwnMeter
from ..personas.persona import Speech
from ..simulator.channels.channel import TextChannel
from ..simulator.dialogue.seats import DialogueOver, Transcript
from ..simulator.players.python import guarded, in_own_thread
from ..simulator.records.dialogue import Dialogue, Scenario, SentPrompt
from ..simulator.records.events import Message, ToolCall
from ..simulator.running.scenario import ending_for
from .chat import NO_OBSERVATION, opening, prompt, right_replies, tool_config_of
from .records import Record, Turn
from .scoring import matches_of, predictions_in

if TYPE_CHECKING:
    from ..simulator.channels.voice import Telephony

Style = Literal["plain", "chain-of-thought", "hierarchical"]
Complete = Callable[[Sequence[ChatMessage], Meter, ToolConfig], Awaitable[Reply]]

_NO_SUCH_RESULT = "Error: this call has no result."


@dataclass(frozen=True)
class Candidate:
    complete: Complete
    protocol: ToolProtocol
    style: Style


@dataclass(frozen=True)
class RecordRunner:
    records: Mapping[str, Record]
    candidates: Mapping[str, Candidate]
    telephony: "Telephony | None"
    folder: Path
    seed: int

    async def play(self, scenario: Scenario) -> Dialogue:
        """Each turn starts from the right history, so that one mistake is counted once."""
        record = self.records[scenario.task]
        candidate = self.candidates[scenario.agent]
        channel = TextChannel()
        transcript = Transcript()
        meter = OwnMeter()
        if self.telephony and scenario.line:
            channel = self.telephony.call(
                scenario.line, f"{self.seed}/{record.id}/{scenario.trial}", Speech(), self.folder
            )
        tool_config = tool_config_of(record, candidate.protocol)
        numbers = count(1)
        addition = prompt(candidate.style) if candidate.style == "chain-of-thought" else ""
        history: list[ChatMessage] = [opening(record, tool_config, addition)]
        ending = "customer_done"
        detail = ""
        try:
            for turn in record.turns:
                transcript.turn += 1
                transcript.add(Message, "customer", **(carried := await channel.carry("customer", turn.query)))
                history.append(UserMessage(carried["heard"] or "..."))
                try:
                    await _answer(candidate, list(history), tool_config, turn, transcript, meter)
                except DialogueOver as crash:
                    _note_no_call(transcript, f"{crash.ending}: {crash}")
                history += right_replies(record, turn, tool_config, numbers)
        except OSError:
            raise  # the disk is full or gone
        except Exception as error:
            ending, detail = ending_for(error)
        exact = not detail and all(m.exact for m in matches_of(record, predictions_in(transcript.events)))
        actions = [Action(name=call.name, arguments=call.arguments) for turn in record.turns for call in turn.actions]
        return Dialogue(
            scenario=scenario,
            ending=ending,
            detail=detail,
            outcome=None if detail else Outcome(passed=exact),
            task=Task(id=record.id, goal=record.turns[0].query or "...", actions=tuple(actions)),
            events=tuple(transcript.events),
            usage={"agent": meter.usage} if meter.usage.calls else {},
            prompts=(SentPrompt(side="agent", turn=1, text=history[0].text),),
        )


async def _answer(
    candidate: Candidate,
    messages: list[ChatMessage],
    tool_config: ToolConfig,
    turn: Turn,
    transcript: Transcript,
    meter: Meter,
) -> None:
    """A model that has made fewer calls than the turn needs gets their results, and may go on."""
    if candidate.style == "hierarchical":
        query = UserMessage(f"{messages.pop().text}\n\n{prompt('hierarchical-first')}")
        notes = await candidate.complete([*messages, query], meter, ToolConfig())
        messages += [query, AssistantMessage(notes.text or "...")]
        messages.append(UserMessage(prompt("hierarchical-second")))
    unanswered = list(turn.actions)
    made = 0
    while True:
        reply = await candidate.complete(messages, meter, tool_config)
        results = list[tuple[str, str]]()
        if reply.text:
            transcript.add(Message, "agent", said=reply.text, heard=reply.text)
        for call in reply.calls:
            right = next((action for action in unanswered if same_tool(action, Call(name=call.name))), None)
            unanswered = [action for action in unanswered if action is not right]
            results.append((call.id, result := right.observation or NO_OBSERVATION if right else _NO_SUCH_RESULT))
            transcript.add(ToolCall, "agent", name=call.name, arguments=call.arguments, result=result, error=not right)
        if reply.outcome in NOTHING_TO_USE and not reply.calls:
            _note_no_call(transcript, reply.outcome)
        made += len(reply.calls)
        if reply.outcome not in ("native_call", "text_call") or made >= len(turn.actions):
            return
        messages += [reply.message, *tool_config.results(results)]


def _note_no_call(transcript: Transcript, why: str) -> None:
    """As a call that cannot be read, which is a format failure."""
    transcript.add(ToolCall, "agent", name="", arguments=f"({storable(why)})", result="", error=True)


def from_function(function: Callable[..., Any], seconds: float | None) -> Complete:
    """`function(messages, tools)` returns text, or an assistant message in OpenAI's form. Sync or async."""

    async def ask(messages: Sequence[ChatMessage], tool_config: ToolConfig) -> Reply:
        said: Any = await in_own_thread(partial(function, as_chat(messages), list(tool_config.tools)))
        said = await said if inspect.isawaitable(said) else said
        message: Any = {"content": said} if said is None or isinstance(said, str) else said
        prefix = f"call_{len(messages)}"
        return read_reply(
            ChatCompletions().decode({"choices": [{"message": dict(message)}]}, prefix), tool_config, prefix
        )

    return lambda messages, _, tool_config: guarded(ask(messages, tool_config), seconds)
