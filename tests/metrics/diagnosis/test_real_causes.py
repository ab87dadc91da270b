"""Causes in real models' dialogues, with no key."""

import asyncio
import json
import shutil

import pytest

from helpers import shared
from helpers.real_dialogues import AGENTRX, ALL_FILES, real_run
from mmtau.metrics import judge, score
from mmtau.simulator import Run
from mmtau.simulator.importing.chat import parts_of_messages
from mmtau.simulator.importing.parts import events_from


def causes_by_task(file):
    run = Run.open(shutil.copytree(real_run(file).folder, "run"))
    report = score(run, asyncio.run(judge(run, "rules")))
    failed = [(cause, each) for cause in report.causes for each in cause.dialogues if each.has_failed]
    assert sorted(each.id for _, each in failed) == [
        d.id for d in run.dialogues() if d.outcome and d.outcome.passed is False
    ]
    return {run.dialogue(each.id).task.id: (cause, each) for cause, each in failed}


def test_the_event_is_near_agentrx_s_root_cause():
    logs = {str(log["task_id"]): log["traj"] for log in json.loads(shared(f"dialogues/{AGENTRX}").read_bytes())}
    found = causes_by_task(AGENTRX)
    near = 0
    for labelled in json.loads(shared("dialogues/agentrx-root-causes.json").read_bytes()):
        task = str(labelled["trajectory_id"])
        steps = {failure["failure_id"]: failure["step_number"] for failure in labelled["failures"]}
        step = steps[labelled["root_cause"]["failure_id"]]
        so_far = [message for message in logs[task] if message["index"] <= step]
        event = len(events_from(parts_of_messages(so_far, task)))
        near += abs(found[task][1].event - event) <= 2
    assert near >= 9


@pytest.mark.parametrize("file", ALL_FILES[:3])
def test_a_dialogue_in_text_is_never_the_line_s_and_each_cause_has_evidence(file):
    for cause, instance in causes_by_task(file).values():
        assert cause.owner != "line"
        assert instance.evidence


def test_a_refusal_is_found_where_it_is_of_the_right_booking_and_is_not_called_sure():
    cause, instance = causes_by_task("tau2-opus-4.6-airline.json")["37"]
    assert (cause.cause, instance.event, instance.is_sure) == (
        "the agent refused to call cancel_reservation",
        13,
        False,
    )
