"""Runs for tests: played by the real loop, or written event by event."""

import asyncio
from itertools import count
from pathlib import Path

from mmtau.domains import Task
from mmtau.domains.checks import Outcome
from mmtau.metrics import Case, judge, score
from mmtau.simulator import Dialogue, Experiment, Run, simulate
from mmtau.simulator.records.dialogue import Scenario
from mmtau.simulator.records.events import Message, ToolCall
from mmtau.simulator.records.folder import write_stored
from mmtau.simulator.records.manifest import DomainRecord, Manifest

from . import built_in

_folders = count()


def play(**settings):
    return asyncio.run(simulate(Experiment(**{"out": f"run-{next(_folders)}"} | settings)))


def one_dialogue(task="cancel-1", domain="retail", **settings):
    (dialogue,) = play(domain=domain, task=task, **settings).dialogues()
    return dialogue


def report_of(run, by_judge="rules", **scoring):
    return score(run, asyncio.run(judge(run, by_judge)), **scoring)


def values(scored):
    return {key: figure.value for key, figure in scored.metrics.items()}


def says(*lines):
    """A player that says these lines, and then the last one for ever."""
    return lambda seat: lines[min(sum(m["role"] == "assistant" for m in seat.messages), len(lines) - 1)]


def customer(said, heard=None, **more):
    return Message, {"side": "customer", "said": said, "heard": said if heard is None else heard} | (
        {"transcribed": heard is not None} | more
    )


def agent(said):
    return Message, {"side": "agent", "said": said, "heard": said}


def call(name, result="{}", error=False, **arguments):
    return ToolCall, {"side": "agent", "name": name, "arguments": arguments, "result": result, "error": error}


def events(*steps):
    turn = 0
    made = []
    for kind, parts in steps:
        turn += kind is Message and parts["side"] == "customer"
        made.append(kind(id=len(made) + 1, turn=turn, **parts))
    return tuple(made)


def case_of(*steps, domain="retail", ending="customer_done", **task):
    world = built_in(domain)
    return Case("test", Task(id="t", goal="A test.", **task), world.policy, world.tools, events(*steps), ending)


def written(*steps, passed=True, ending="customer_done", task=None, **axes):
    """`passed=None` makes it unscored."""
    task = task or Task(id=axes.pop("task_id", "t"), goal="A test.", fewest_turns=2)
    line = "phone" if axes.get("channel") == "voice" else None
    usual = {"agent": "a", "domain": "retail", "persona": "none", "injection": "none", "channel": "text", "trial": 1}
    return Dialogue(
        scenario=Scenario(**usual | {"task": task.id, "line": line} | axes),
        ending="server_rejected" if passed is None else ending,
        outcome=None if passed is None else Outcome(passed=passed),
        task=task,
        events=events(*steps or [customer("Hello."), agent("Hello.")]),
    )


def stored(dialogues, planned=None):
    world = built_in("retail")
    agents = {dialogue.scenario.agent: dialogue.scenario.agent for dialogue in dialogues}
    manifest = Manifest(
        planned=planned or len(dialogues),
        experiment={"asr": "whisper"},
        players={"agent": agents, "customer": {"c": "c"}},
        domains={"retail": DomainRecord(policy=world.policy, tools=tuple(world.tools.values()), tasks=())},
    )
    run = Run(Path(f"run-{next(_folders)}"), manifest)
    write_stored(run.folder / "run.json", manifest)
    for dialogue in dialogues:
        run.save(dialogue)
    return run
