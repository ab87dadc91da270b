"""Real agents' recorded turns, each put to a scripted customer who has just stated its wish.

`python -m helpers.real_questions`, in the tests folder, prints how many it follows.
"""

import asyncio
import json
import re
from dataclasses import dataclass
from random import Random

from mmtau.domains import Domain, Task
from mmtau.personas.persona import load_persona
from mmtau.simulator.dialogue.seats import STOP, Brief, CustomerSeat
from mmtau.simulator.dialogue.transcript import Transcript
from mmtau.simulator.players.scripted import ScriptedCustomers, _wishes
from mmtau.simulator.players.scripted.retail import Shopper
from mmtau.simulator.players.scripted.telecom import PhoneOwner
from mmtau.simulator.players.scripted.wordings import Wordings
from mmtau.simulator.records.events import Message, ToolCall

from . import built_in, public, shared, task_of

FILES = {"retail": ("tau2-gpt-4.1-retail", "agentrx-failures"), "telecom": ("tau2-gpt-4.1-telecom",)}
PARTS = {"tuned": 0, "held out": 1}
"""The dialogues at even and at odd places in each file."""
# These know nothing of the customer's own rules, so that it cannot choose what it is measured on.
_ASKS = re.compile(r"\?|let me know|please (?!hold|note)", re.IGNORECASE)
_ENDS = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")
_MAY_CLOSE = re.compile(r"anything else|(further|other|more) (help|assistance|questions|issues)", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    said: str
    puzzled: bool
    changes: set
    """The tools with which the customer changed something on the phone."""


@dataclass(frozen=True)
class Turn:
    domain: Domain
    task: Task
    calls_before: tuple
    text: str
    recorded: Reply
    """What the model that played the customer made of it."""


class Caller:
    """A scripted customer who has opened the dialogue, and hears whatever it is told."""

    def __init__(self, domain, task, calls_before=()):
        self.domain = domain
        self.transcript = Transcript()
        world = domain.start(task)
        for side, name, arguments in calls_before:
            world.call(side, name, arguments)
        brief = Brief(task, load_persona("none"), Random(0))
        self.seat = CustomerSeat(self.transcript, domain, world, "text", brief)
        kind = {"retail": Shopper, "telecom": PhoneOwner}[domain.name]
        self.customer = kind(_wishes(domain, task), Wordings(None))
        asyncio.run(self.customer.reply(self.seat))

    def hear(self, text):
        self.transcript.turn += 1
        self.transcript.add(Message, "agent", said=text, heard=text)
        heard = len(self.transcript.events)
        said = asyncio.run(self.customer.reply(self.seat))
        tools = [event.name for event in self.transcript.events[heard:] if isinstance(event, ToolCall)]
        return Reply(said, heard in self.transcript.not_understood, _changes(self.domain, tools))


def caller(domain, task):
    return Caller(built_in(domain), task_of(built_in(domain), task))


def reply_to(turn):
    return Caller(turn.domain, turn.task, turn.calls_before).hear(turn.text)


def is_followed(turn, reply):
    """Neither puzzled, nor gone while the agent waits for an answer."""
    may_leave = STOP in turn.recorded.said or _MAY_CLOSE.search(turn.text)
    return not reply.puzzled and (STOP not in reply.said or bool(may_leave))


def dialogues_in(file):
    """Each one's task id and messages."""
    stored = json.loads(shared(f"dialogues/{file}.json").read_text("utf-8"))
    if isinstance(stored, dict):
        return [(played["task_id"], played["messages"]) for played in stored["simulations"]]
    return [(str(played["task_id"]), played["traj"]) for played in stored]


def asking_turns(name, part):
    domain = public(name)
    turns = []
    for file in FILES[name]:
        for task_id, messages in dialogues_in(file)[PARTS[part] :: 2]:
            task = task_of(domain, task_id)
            if not ScriptedCustomers.cannot_play(domain, task):
                turns += _turns_in(domain, task, messages)
    return turns


def _turns_in(domain, task, messages):
    calls = []
    for place, message in enumerate(messages):
        if domain.name == "telecom":
            side = "agent" if message["role"] == "assistant" else "customer"
            calls += [(side, call["name"], call["arguments"]) for call in message.get("tool_calls") or ()]
        is_said_by_agent = message["role"] == "assistant" and not message.get("tool_calls")
        is_greeting = place == 0
        if is_said_by_agent and not is_greeting and _ASKS.search(message["content"]):
            yield Turn(domain, task, tuple(calls), message["content"], _recorded_reply(domain, messages[place + 1 :]))


def _recorded_reply(domain, later):
    tools = []
    for message in later:
        if message["role"] == "user" and not message.get("tool_calls"):
            return Reply(_ENDS.sub(STOP, message["content"]), False, _changes(domain, tools))
        tools += [call["name"] for call in message.get("tool_calls") or ()]
    return Reply(STOP, False, set())


def _changes(domain, tools):
    return {name for name in tools if domain.tools[name].writes}


def figures(name, part):
    """Each as a count and its total."""
    played = [(turn, reply_to(turn)) for turn in asking_turns(name, part)]
    followed = [is_followed(turn, reply) for turn, reply in played]
    same = [turn.recorded.changes == reply.changes for turn, reply in played if turn.recorded.changes]
    unasked = [bool(reply.changes) for turn, reply in played if not turn.recorded.changes]
    counted = {"followed": followed, "same changes": same, "other changes": unasked}
    return {label: (sum(flags), len(flags)) for label, flags in counted.items()}


if __name__ == "__main__":
    for name in FILES:
        for part in PARTS:
            print(name, part, figures(name, part))
