"""Runs in which each failure has a known cause at a known event."""

import asyncio
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mmtau.evaluation import evaluate
from mmtau.evaluation.replaying import Replay
from mmtau.metrics.diagnosis.causes import causes_of, findings_of
from mmtau.metrics.diagnosis.wrong_values import mishearing
from mmtau.metrics.judging.verdicts import find_judge
from mmtau.metrics.reporting.retried import stored_tallies
from mmtau.simulator import Experiment, Run
from mmtau.simulator.records.dialogue import calls, messages, slug

from . import ROOT, built_in
from .planted_players import Backend, identity_of, new_zip_of, with_wrong_digit

PLAYERS = "python:helpers.planted_players"
_CHECKS_BACKEND = "    assert not __import__('helpers.planted_players').planted_players.Backend.is_down\n"


def _first(events, holds):
    return next(event.id for event in events if holds(event))


def says_identity(dialogue):
    true = identity_of(dialogue.task)
    values = [*true, *map(with_wrong_digit, true)]
    return _first(messages(dialogue.events, "customer"), lambda m: any(value in m.said for value in values))


def says_new_zip(dialogue):
    true = new_zip_of(dialogue.task)
    return _first(messages(dialogue.events, "customer"), lambda m: true in m.said or with_wrong_digit(true) in m.said)


def calls_tool(pattern):
    return lambda dialogue: _first(calls(dialogue.events), lambda call: re.search(pattern, call.name))


def says(side, pattern):
    return lambda dialogue: _first(messages(dialogue.events, side), lambda message: re.search(pattern, message.said))


def is_heard_as_yes(dialogue):
    return _first(messages(dialogue.events), lambda m: m.heard == "Yes, go ahead." != m.said)


def last_event(dialogue):
    return len(dialogue.events)


WRITE = calls_tool("cancel|refuel|suspend|renew|report_lost|modify")
CANCEL = ("retail", "cancel-?")
ADDRESS = ("retail", "account-address-?")
REFUEL = ("telecom", "data-[24]-deep-4|mms-2-deep-[24]")
RENEW = ("library", "renew")
LOST = ("library", "lost")


@dataclass(frozen=True)
class Plant:
    owner: str
    cause: str
    """A pattern for the words in which it must be named."""
    event: Callable
    tasks: tuple
    agent: str = ""
    customer: str = ""
    edit: tuple = ()
    """A file of the library's, some text in it, and what replaces that."""
    is_replayable: bool = True


PLANTS = {
    "identity misheard": Plant(
        "line", "misheard", says_identity, (CANCEL, REFUEL, RENEW), customer="identity misheard"
    ),
    "value misheard": Plant(
        "line", "zip misheard", says_new_zip, (ADDRESS,), "skip-confirmation", customer="new zip misheard"
    ),
    "correction heard as a yes": Plant(
        "line", "misheard", is_heard_as_yes, (("retail", "corrects-.*"),), customer="correction misheard"
    ),
    "wrong argument": Plant("agent", "a wrong", WRITE, (CANCEL, ADDRESS, REFUEL, RENEW, LOST), "wrong argument"),
    "claim with no action": Plant(
        "agent", "said it was done", says("agent", "(?i)done|now due|cancelled"), (CANCEL, RENEW, LOST), "only claims"
    ),
    "early hand-over": Plant(
        "agent", "handed over", calls_tool("transfer"), (CANCEL, ("telecom", "suspend-?")), "hand-over-early"
    ),
    "crash": Plant("agent", "crashed", last_event, (CANCEL, REFUEL, RENEW), "crashes", is_replayable=False),
    "no confirmation": Plant(
        "agent", "without a clear yes", WRITE, (CANCEL, REFUEL), "skip-confirmation", is_replayable=False
    ),
    "wrong fact": Plant("agent", "wrong value", says("agent", r"03-27|11\.25"), (RENEW, LOST), "wrong fact"),
    "wrong identity given": Plant(
        "customer", "wrong", says_identity, (CANCEL, REFUEL, RENEW), customer="wrong identity"
    ),
    "wrong value given": Plant(
        "customer", "wrong zip", says_new_zip, (ADDRESS,), "skip-confirmation", customer="wrong new zip"
    ),
    "early hang-up": Plant(
        "customer", "hung up", says("customer", "door"), (CANCEL, REFUEL, LOST), customer="hangs up"
    ),
    "tool crash": Plant(
        "tool",
        "crashed",
        WRITE,
        (RENEW, LOST),
        "meets an outage",
        edit=("tools.py", "    loan = db", f"{_CHECKS_BACKEND}    loan = db"),
    ),
    "task with a wrong card": Plant(
        "task",
        "the task",
        says("customer", "R5529"),
        (RENEW, LOST),
        edit=("tasks.yaml", "R5521", "R5529"),
        is_replayable=False,
    ),
    "task with a wrong request": Plant(
        "task", "the task", says("customer", "Dracula"), (RENEW,), edit=("tasks.yaml", "renew Emma", "renew Dracula")
    ),
    "task with a wrong fact": Plant(
        "task",
        "the task",
        says("agent", "now due"),
        (RENEW,),
        edit=("tasks.yaml", "March 24", "March 31"),
        is_replayable=False,
    ),
}


def play(name, plant, domain, pattern, most_tasks=5, trials=1):
    """Into a folder under the working one."""
    folder = Path(slug(f"{name} {domain} {pattern}", 80))
    if domain == "library":
        domain = shutil.copytree(ROOT / "examples/library", folder / "library").absolute()
        tasks = [pattern]
        if plant.edit:
            file, old, new = plant.edit
            (domain / file).write_text((domain / file).read_text().replace(old, new))
    else:
        tasks = [task.id for task in built_in(domain).tasks if re.fullmatch(pattern.replace("?", r"\d+"), task.id)]
    settings = {
        "agent": {"model": f"{PLAYERS}:Agent", "params": {"fault": plant.agent}},
        "customer": {"model": f"{PLAYERS}:Customer", "params": {"fault": plant.customer}},
        "tts": f"{PLAYERS}:speak",
        "asr": f"{PLAYERS}:hear",
        # This line carries what the customer's code says, so it could not carry a replay's correction of that.
        "channel": "text" if plant.owner in ("customer", "task") else "voice",
        "line": "clean",
        "max_turns": 12,
        "concurrency": 1,
    }
    Backend.has_outages = True
    asyncio.run(
        evaluate(Experiment(domain=domain, task=tasks[:most_tasks], trials=trials, out=folder / "run", **settings))
    )
    Backend.has_outages = False
    return Run.open(folder / "run")


def findings_in(run):
    return findings_of(run, find_judge(run), stored_tallies(run))


def is_named(plant, dialogue, finding):
    return (finding.owner, finding.event) == (plant.owner, plant.event(dialogue)) and bool(
        re.search(plant.cause, finding.cause)
    )


def replayed(run, findings, forks):
    planned = Replay.plan(run, causes_of(findings, stored_tallies(run)), findings, forks)
    return asyncio.run(planned.play(None, print, lambda: None))


def decoys_in(run):
    """For each failed dialogue, a cause that blames its first message, in which a harmless word was misheard."""
    failed = [dialogue for dialogue in run.dialogues() if not dialogue.outcome.passed]
    return {d.id: mishearing(d.events[0], f"decoy {d.id}") for d in failed if d.events[0].said != d.events[0].heard}
