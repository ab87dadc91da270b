"""A model judge's prompts share their openings, and the first release's verdicts are not paid for again."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from helpers import ROOT
from helpers.judging import says_yes
from helpers.runs import agent, call, customer, stored, written
from mmtau.domains import Task
from mmtau.metrics import judge

TASK = Task(id="t", goal="A private goal.", fewest_turns=2)
LONG = json.dumps({"items": [f"item {number}" for number in range(1000)]})
STEPS = [
    customer("Cancel them.", "Counsel them."),
    call("get_order_details", result=LONG),
    *[step for _ in range(5) for step in (agent("Shall I?"), customer("Yes."), call("cancel_pending_order"))],
    agent("All done, afterwards."),
]
CACHES = [("gpt-5.5", "chat", {}), ("gpt-6-sol", "responses", {"takes_breakpoints": True}), ("c", "messages", {})]


@pytest.mark.parametrize(("name", "api", "traits"), CACHES)
def test_each_view_of_a_dialogue_and_the_policy_are_paid_for_once(service, name, api, traits):
    run = stored([written(*STEPS, task=TASK)])
    asyncio.run(judge(run, {"model": service.model(name, says_yes, **traits), "api": api}))
    fresh = [counts.prompt - counts.cached for _, counts in service.answered]
    assert len(fresh) == 12
    assert sum(tokens > len(LONG) / 5 for tokens in fresh) == 2  # as it was said, and as it was heard


def test_no_module_sees_more_than_it_may(service):
    asyncio.run(judge(stored([written(*STEPS, task=TASK)]), service.model("j", says_yes)))
    for asked in service.asked_of("j"):
        seen = json.dumps(asked.body)
        if "see the dialogue as the agent" in asked.record["task"]:
            assert ("Cancel them." in seen, "Counsel them." in seen, TASK.goal in seen) == (False, True, False)
        elif "customer's consent" in asked.record["task"]:
            assert asked.record["dialogue"][-1]["event"] == asked.record["rule_on"]["1"]["event"]
            assert ("afterwards" in seen, TASK.goal in seen) == (False, False)


def test_a_skipped_point_is_asked_again_under_a_schema_that_demands_it(service):
    def skips_if_it_may(asked):
        return says_yes(asked) if len(asked.messages) > 2 else '{"rulings": [], "found": []}'

    run = stored([written(*STEPS, task=TASK)])
    verdict = asyncio.run(judge(run, service.model("j", skips_if_it_may))).get(run.ids()[0])
    assert {ruling.status for ruling in verdict.modules.values()} == {"labelled"}
    for asked in (asked for asked in service.asked_of("j") if len(asked.messages) > 2):
        assert asked.schema["properties"]["rulings"]["required"] == list(asked.record["rule_on"])


def test_an_opening_of_your_own_still_gets_the_task_in_its_slot(service):
    Path("prompts").mkdir()
    Path("prompts/judge.md").write_text("Mine. {{task}} {{schema}}")
    run = stored([written(*STEPS, task=TASK)])
    asyncio.run(judge(run, {"model": service.model("j", says_yes), "prompt": "prompts"}))
    assert any("goal is met" in asked.system for asked in service.asked_of("j"))
    assert not any("task" in asked.record for asked in service.asked_of("j"))


@pytest.fixture
def released(service, monkeypatch):
    """A run that the first release played and judged, and the flags that made it."""
    shutil.copytree(ROOT / "tests/first-release/judged", "old")
    monkeypatch.setenv("OPENAI_BASE_URL", service.url)
    service.model("gpt-5.5", says_yes)
    service.model("agent", "No.")
    players = ("--agent", "openai/agent", "--judge", "openai/gpt-5.5")
    return ("run", *players, "--domain", "retail", "--limit", 2, "--max-turns", 2, "--json")


def test_the_releases_verdicts_are_kept_until_the_user_asks(released, service, mmtau):
    resumed = mmtau(*released, "--out", "old").json
    mmtau("judge", "old", "--judge", "openai/gpt-5.5")
    assert (resumed["batch"], service.answered) == ({"new": 0, "reused": 2}, [])
    assert resumed["metrics"]["pass1_judged"]["n"] == 2
    assert any("--up-to-date" in note for note in resumed["notes"])

    mmtau("judge", "old", "--judge", "openai/gpt-5.5", "--up-to-date")
    asked_again = len(service.answered)
    mmtau("judge", "old", "--judge", "openai/gpt-5.5")
    assert len(service.answered) == asked_again > 0
    assert len(mmtau("judges", "old", "--json").json["judges"]) == 2


def test_the_releases_verdicts_serve_as_a_baseline(released, mmtau):
    report = mmtau(*released, "--out", "new", "--against", "old", "--pass-by", "judge").json
    assert {met["holds"] for met in report["requirements"]} == {True}
