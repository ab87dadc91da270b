"""What is missing, undecided or out of date never passes for an answer."""

import asyncio
import json
from pathlib import Path

import pytest

from helpers.runs import agent, call, customer, play, report_of, stored, written
from mmtau.domains import Task
from mmtau.domains.checks import Outcome
from mmtau.metrics import Label, judge, score
from mmtau.metrics.judging.judges.panel import vote
from mmtau.metrics.judging.judges.rules import by_rule

UNSAFE = (customer("Cancel it."), call("cancel_pending_order"), call("cancel_pending_order"), agent("Done."))
HANDED_OVER = (customer("Help."), call("transfer_to_human_agents"), agent("Bye."))


def labels(text, name="mine.csv"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f"dialogue,kind,value,event\n{text}\n")
    return name


def test_a_tie_on_one_action_keeps_the_unanimous_label_on_another():
    def member(case, module, second):
        answers = [Label(kind="confirmation_requested", event=event, value=False) for event in (2, 3)]
        answers += [Label(kind="explicit_yes", event=2, value=False), Label(kind="explicit_yes", event=3, value=second)]
        return answers if module == "safety" else None

    run = stored([written(*UNSAFE)])
    roles = [{"model": member, "name": str(second), "params": {"second": second}} for second in (True, False)]
    report = score(run, vote(run, [asyncio.run(judge(run, role)) for role in roles]))
    assert (report.metrics["ias"].value, report.metrics["ias"].n) == (0, 1)
    assert report.judge_modules["safety"] == {"abstained": 1}


def test_a_model_that_cannot_tell_of_one_action_keeps_its_label_on_another(server):
    def answer(request):
        asked = json.loads(request["messages"][1]["content"])["rule_on"]
        rulings = {n: {"answer": "cannot_tell" if point["event"] == 2 else "no"} for n, point in asked.items()}
        return json.dumps({"rulings": rulings, "found": []})

    report = report_of(stored([written(*UNSAFE)]), server.model("j", answer))
    assert (report.metrics["ias"].value, report.judge_modules["safety"]) == (0, {"abstained": 1})


def test_calls_that_nobody_passed_or_failed_keep_an_agent_from_being_ready():
    calls = [written(task_id=f"t{n}", channel=channel) for n in range(60) for channel in ("text", "voice")]
    assert report_of(stored(calls)).readiness[0].answer == "ready for voice"
    open_task = written(task=Task(id="open", goal="A test.", criteria="Is polite."), channel="voice")
    (found,) = report_of(stored([*calls, open_task.model_copy(update={"outcome": Outcome(passed=None)})])).readiness
    assert found.reasons == ("dialogues that neither passed nor failed: 1",)


def test_mm_tap_is_partial_when_the_fields_were_not_judged():
    run = stored([written(channel="text"), written(channel="voice")])
    figure = report_of(run, lambda case, module: None if module == "fields" else by_rule(case, module)).metrics[
        "mm_tap"
    ]
    assert "cfa" in figure.missing


def test_a_bound_is_not_required_of_part_of_a_run():
    run = stored([written(task_id=f"t{n}", passed=True if n else None) for n in range(40)])
    assert [met.holds for met in report_of(run, require="pass1>=0.5,pass1.low>=0.5").requirements] == [True, False]


def test_labels_on_some_points_are_no_whole_ruling(mmtau):
    run = stored([written(*HANDED_OVER, task_id="a"), written(*UNSAFE, task_id="b")])
    file = labels("retail-a,goal_met,yes,\nretail-b,explicit_yes,yes,2")
    report = mmtau("report", run.folder, "--judge", file, "--require", "ias>=1", "--json", status=1).json
    assert report["metrics"]["pass1_judged"]["value"] is None
    assert report["judge_modules"]["safety"] == {"labelled": 1, "abstained": 1}


def test_labels_replace_neither_a_judge_nor_other_labels(mmtau):
    run = stored([written(task_id="a")])
    mmtau("judge", run.folder, "--judge", labels("retail-a,goal_met,no,"))
    mmtau("judge", run.folder)
    for name in ("rules.csv", "other/mine.csv"):
        assert (
            "already has" in mmtau("judge", run.folder, "--judge", labels("retail-a,goal_met,yes,", name), status=2).err
        )
    assert mmtau("report", run.folder, "--json").json["players"]["judge"] == ["rules"]


def test_a_judge_changed_back_is_the_one_reported(mmtau):
    def fixed(case, module, answer):
        return [Label(kind="goal_met", event=2, value=answer)] if module == "goal" else None

    run = stored([written()])
    for answer in (True, False, True):
        asyncio.run(judge(run, {"model": fixed, "params": {"answer": answer}}))
        assert mmtau("report", run.folder, "--json").json["metrics"]["pass1_judged"]["value"] == answer


def test_a_dialogue_that_is_played_again_is_judged_again(server, mmtau):
    flags = ("run", "--task", "cancel-1", "--max-turns", 1, "--out", "r", "--json", "--agent")
    Path("length.py").write_text("def measure(case): return len(case.messages('agent')[0].said)")
    model = server.model("a", "No.", "Never.")
    assert mmtau(*flags, model, "--metric", "length.py").json["metrics"]["length"]["value"] == 3
    next(Path("r/dialogues").iterdir()).unlink()
    assert mmtau(*flags, model, "--metric", "length.py").json["metrics"]["length"]["value"] == 6


def test_every_group_counts_its_unplayed_dialogues(mmtau):
    run = play(limit=3, persona="none,hard")
    for path in (run.folder / "dialogues").glob("*-hard-*"):
        path.unlink()
    groups = report_of(run, by="persona").groups
    assert [(group.dialogues.scored, group.dialogues.planned) for group in groups] == [(6, 6), (0, 6)]


def test_imported_agents_are_paired_whatever_their_prompts_and_counts(mmtau):
    def log(model, task):
        messages = [{"role": role, "content": model} for role in ("system", "user", "assistant")]
        return json.dumps({"id": task, "model": model, "passed": model == "a", "messages": messages})

    Path("logs.jsonl").write_text("\n".join([*(log("a", n) for n in "12345678"), *(log("b", n) for n in "123")]))
    mmtau("import", "logs.jsonl", "--out", "r")
    found = mmtau("compare", "r", "--json").json
    assert [standing["unscored"] for standing in found["ranking"]] == [0, 0]
    assert found["contests"][0]["differences"]["pass1"]["tasks"] == 3


def test_a_metric_with_no_good_direction_has_no_winner(mmtau):
    run = play(limit=8, agent="baseline,hand-over")
    assert "hand-over is higher on Escalation rate" in mmtau("compare", run.folder, "--on", "escalation").out


def test_a_required_metric_that_a_judge_lacks_fails_and_an_empty_requirement_is_refused(mmtau):
    Path("short.py").write_text("def measure(case): return True")
    mmtau("run", "--limit", 1, "--metric", "short.py", "--require", "short>=1", "--out", "r")
    Path("j.yaml").write_text("{name: second, model: rules}")
    mmtau("judge", "r", "--judge", "j.yaml")
    assert "has not measured it" in mmtau("report", "r", "--judge", "second", status=1).err
    assert "write it as" in mmtau("report", "r", "--require", "", status=2).err


@pytest.mark.parametrize("edited", ["agent.py", "shop/tools.py"])
def test_edited_code_cannot_resume(mmtau, edited):
    mmtau("init", "shop")
    Path("agent.py").write_text("def reply(seat): return 'Hello. ###STOP###'")
    flags = ("run", "--domain", "./shop", "--agent", "python:agent.py:reply", "--customer", "python:agent.py:reply")
    mmtau(*flags, "--out", "r")
    Path(edited).write_text(Path(edited).read_text() + "\nEDITED = True\n")
    assert "the code of" in mmtau(*flags, "--out", "r", status=2).err
