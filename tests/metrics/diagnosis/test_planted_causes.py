"""`benchmarks/causes.py`, on one task for each kind of cause."""

import pytest

from helpers.planted_causes import PLANTS, decoys_in, findings_in, is_named, play, replayed


@pytest.mark.parametrize("name", PLANTS)
def test_a_planted_cause_is_named_at_its_event_and_confirmed(name):
    plant = PLANTS[name]
    run = play(name, plant, *plant.tasks[0], most_tasks=1)
    (dialogue,) = run.dialogues()
    findings = findings_in(run)
    assert is_named(plant, dialogue, findings[dialogue.id]), findings
    (cause,) = replayed(run, findings, forks=3)
    if plant.is_replayable:
        assert cause.effect.is_confirmed
    else:
        assert cause.not_replayed or not cause.effect.is_confirmed


def test_a_harmless_mishearing_is_not_confirmed():
    plant = PLANTS["wrong argument"]
    run = play("decoy", plant, "library", "renew")
    (decoy,) = replayed(run, decoys_in(run), forks=3)
    assert (decoy.effect.value, decoy.effect.is_confirmed) == (0, False)


@pytest.mark.parametrize(
    ("name", "domain", "task"),
    [("identity misheard", "telecom", "mms-2-deep-4"), ("correction heard as a yes", "retail", "corrects-reason-1")],
    ids=["a wrong digit finds another customer", "the lost correction was in other words than the argument"],
)
def test_a_mishearing_is_found_although_no_tool_call_failed(name, domain, task):
    run = play(name, PLANTS[name], domain, task)
    (dialogue,) = run.dialogues()
    assert is_named(PLANTS[name], dialogue, findings_in(run)[dialogue.id])
