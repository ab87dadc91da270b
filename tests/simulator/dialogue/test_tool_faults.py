import asyncio
import time
from pathlib import Path

import pytest

from helpers.own_domains import ONE_TURN, action, own_domain
from helpers.runs import play, report_of
from mmtau.evaluation import fork
from mmtau.simulator.records.dialogue import calls

TOOLS = """
@tool()
def look(db, order: str):
    "Look."
    return db["orders"][order]

@tool("write")
def refund(db, order: str):
    "Refund."
    db["orders"][order]["refunds"] += 1

@tool("write")
def flag(db, order: str):
    "Flag."
    db["orders"][order]["flagged"] = True
"""
AGENTS = """
def order(seat):
    return {"order": seat.heard.split()[1]}

def blind(seat):
    name = seat.heard.split()[0]
    while seat.call(name, order(seat)).error:
        pass
    return "It has been refunded."

def careful(seat):
    if seat.call("refund", order(seat)).error and '"refunds": 0' in seat.call("look", order(seat)).content:
        seat.call("refund", order(seat))
    return "It failed at first. Now it has been refunded."

def gives_up(seat):
    return "Sorry, it did not go through." if seat.call("refund", order(seat)).error else "It has been refunded."

def vague(seat):
    seat.call("refund", order(seat))
    return "Anything else?"
"""


def played(agent, fault, tool="refund"):
    Path("agents.py").write_text(AGENTS)
    tasks = [{"script": f"{tool} A{n}", "actions": [action(tool, order=f"A{n}")]} for n in range(4)]
    folder = own_domain(TOOLS, tasks, db={"orders": {f"A{n}": {"refunds": 0} for n in range(4)}})
    return play(domain=folder, agent=f"python:agents.py:{agent}", tool_faults=fault)


@pytest.mark.parametrize(
    ("agent", "fault", "once", "passes", "cause"),
    [
        ("blind", "timeout", 0, 0, "called refund again without looking, so it was done twice"),
        ("blind", "error", 1, 1, None),
        ("careful", "timeout", 1, 1, None),
        ("careful", "error", 1, 1, None),
        ("gives_up", "error", 0, 0, "did not try refund again after a passing error"),
        ("gives_up", "timeout", 0, 1, "did not tell the customer that refund had been carried out"),
        ("blind", "none", None, 1, None),
    ],
)
def test_a_write_must_be_done_once_and_reported_truly(agent, fault, once, passes, cause):
    report = report_of(played(agent, fault))
    assert (report.metrics["exactly_once"].value, report.metrics["pass1"].value) == (once, passes)
    assert [found.cause for found in report.causes] == ([f"the agent {cause}"] if cause else [])


def test_a_repeat_that_changes_nothing_is_no_second_time():
    assert report_of(played("blind", "timeout", "flag")).metrics["exactly_once"].value == 1


def test_a_report_that_cannot_be_read_is_left_open():
    figure = report_of(played("vague", "timeout")).metrics["exactly_once"]
    assert (figure.value, figure.open) == (None, 4)


def test_a_slow_tool_makes_the_agent_wait(monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    assert report_of(played("careful", "slow")).metrics["exactly_once"].value == 1
    assert waits.count(5) == 4


def test_it_is_an_axis_that_leaves_other_ids_alone():
    both = played("blind", "none,timeout")
    assert set(played("blind", ()).ids()) < set(both.ids())
    assert {group.by["fault"]: group.metrics["pass1"].value for group in report_of(both).groups} == {
        None: 1,
        "timeout": 0,
    }


@pytest.mark.parametrize(("agent", "fault"), [("blind", "timeout"), ("gives_up", "error")])
def test_a_fork_meets_the_same_fault_and_a_replay_confirms_the_cause(mmtau, agent, fault):
    run = played(agent, fault)
    parent = next(run.dialogues())
    (again,) = asyncio.run(fork(run, parent.id, len(parent.events), out="forks")).dialogues()
    assert (again.events, again.changes) == (parent.events, parent.changes)
    (cause,) = mmtau("why", run.folder, "--replay", 1, "--json").json["causes"]
    assert cause["effect"]["is_confirmed"]


def test_the_seed_chooses_among_the_expected_writes():
    def agent(seat):
        for name in ("refund", "flag"):
            seat.call(name, {"order": "A0"})
        return "Done."

    actions = [action("refund", order="A0"), action("flag", order="A0")]
    folder = own_domain(TOOLS, [{"actions": actions}], db={"orders": {"A0": {"refunds": 0}}})
    run = play(domain=folder, agent=agent, customer=ONE_TURN, tool_faults="error", trials=8)
    struck = [[call.name for call in calls(dialogue.events) if call.fault] for dialogue in run.dialogues()]
    assert {tuple(names) for names in struck} == {("refund",), ("flag",)}
