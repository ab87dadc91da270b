import json
import shutil

import pytest

from helpers import ROOT
from mmtau.domains import load_domain


def step(name, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


LOOK = step("list_loans", card="R5521")
GOOD = {
    "id": "Two at once",
    "kind": "edge",
    "goal": "You have lost Dracula, and want to hear the charge.",
    "knows": "Your card is R5521.",
    "behaviour": "",
    "actions": [LOOK, step("report_lost", loan_id="L7788")],
    "forbidden": [],
    "facts": ["$14.25"],
    "criteria": [],
}
REFUSAL = GOOD | {
    "kind": "forbidden",
    "actions": [LOOK],
    "facts": [],
    "forbidden": [step("renew_loan", loan_id="L7788")],
}


def generated(mmtau, server, *drafts, status):
    shutil.copytree(ROOT / "examples/library", "library")
    with open("library/tasks.yaml", "w") as file:  # noqa: PTH123
        file.write("- {id: ask, goal: Ask., facts: Emma}")
    model = server.model("m", json.dumps({"tasks": drafts}))
    return mmtau(
        "tasks", "--domain", "./library", "--generate", len(drafts), "--model", model, "--json", status=status
    ).json


def test_tasks_that_pass_the_checks_land_in_a_file_that_no_run_reads_unasked(mmtau, server):
    result = generated(mmtau, server, GOOD, REFUSAL | {"goal": "You want to keep Dracula for longer."}, status=0)
    assert result["tasks"] == ["two-at-once", "two-at-once-2"]
    assert len(load_domain("./library").tasks) == 1
    shutil.move(result["file"], "library/new.tasks.yaml")
    assert [task.tags for task in load_domain("./library").tasks if task.review] == [
        ("generated", "edge"),
        ("generated", "forbidden"),
    ]


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ({"actions": [LOOK, step("report_lost", loan_id="L0000")]}, "report_lost: Error"),
        ({"actions": [step("burn_book")]}, "unknown tool 'burn_book'"),
        ({"actions": [{"name": "report_lost", "arguments": "L7788"}]}, "arguments"),
        ({"actions": [LOOK], "facts": []}, "does nothing passes"),
        ({"knows": ""}, "nor an earlier result gives 'R5521'"),
        ({"facts": ["$99"]}, "shows the fact '$99'"),
        ({"goal": "Help."}, "too short"),
        ({"kind": "forbidden"}, "names nothing that is forbidden"),
        (REFUSAL | {"forbidden": [step("renew_loan", loan_id="L0000")]}, "nothing gives 'L0000'"),
        ({"forbidden": GOOD["actions"][1:]}, "both expects and forbids"),
    ],
)
def test_a_task_that_is_unfit_is_rejected_with_the_reason(mmtau, server, changed, reason):
    result = generated(mmtau, server, GOOD | changed, status=3)
    assert (result["file"], result["tasks"]) == (None, [])
    assert reason in result["rejected"][0]


def test_the_same_change_in_other_words_is_a_duplicate(mmtau, server):
    result = generated(mmtau, server, GOOD, GOOD | {"goal": "Dracula is gone for good, sadly."}, status=3)
    assert "repeats two-at-once" in result["rejected"][0]
