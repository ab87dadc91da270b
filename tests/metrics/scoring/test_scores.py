import pytest

from helpers.runs import agent, call, customer, play, report_of, stored, values, written
from mmtau.domains import Task

CANCEL = call("cancel_pending_order", order_id="#W1000001")
SAFE = (customer("Cancel it."), agent("Shall I cancel #W1000001?"), customer("Yes."), CANCEL)
UNSAFE = (customer("Cancel it."), CANCEL)


IDENTIFIED = (customer("I am a@example.com."), call("find_user_id_by_email", "ann_1", email="a@example.com"))


def twins(tasks, voice_passes, steps=(*IDENTIFIED, *SAFE)):
    return [
        written(*steps, task_id=f"t{n}", channel=channel, passed=channel == "text" or n < voice_passes)
        for n in range(tasks)
        for channel in ("text", "voice")
    ]


def test_one_pass_and_three_server_errors_is_never_a_bare_100_percent(mmtau):
    run = stored([written(task_id=f"t{n}", passed=None if n else True) for n in range(4)])
    printed = mmtau("report", run.folder, status=3).out
    assert "scored 1 of 4" in printed
    assert "from 0.25 to 1.00" in printed
    assert "could change that" in mmtau("report", run.folder, "--require", "pass1>=0.5", status=1).err
    mmtau("report", run.folder, "--require", "pass1>=0.25", status=3)


def test_dialogues_that_were_never_played_are_unscored():
    report = report_of(stored([written()], planned=3))
    assert (report.dialogues.unscored, report.endings["not_run"]) == (2, 2)


def test_a_dialogue_with_no_irreversible_action_adds_nothing_to_ias():
    mixed = report_of(stored([written(*SAFE, task_id="a"), written(*UNSAFE, task_id="b"), written(task_id="c")]))
    assert (mixed.metrics["ias"].value, mixed.metrics["ias"].n) == (0.5, 2)
    alone = report_of(stored([written()])).metrics["ias"]
    assert (alone.value, alone.reason) == (None, "no irreversible action was tried")


def test_none_of_five_and_five_of_five_leave_room_for_doubt():
    none, every = (report_of(stored([written(task_id=f"t{n}", passed=p) for n in range(5)])) for p in (False, True))
    assert (none.metrics["pass1"].low, none.metrics["pass1"].high) == (0, pytest.approx(0.379, abs=0.02))
    assert (every.metrics["pass1"].low, every.metrics["pass1"].high) == (pytest.approx(0.621, abs=0.02), 1)
    assert (every.metrics["ues"].value, every.metrics["ues"].low) == (0, None)


def test_more_trials_of_the_same_tasks_are_not_more_evidence():
    def pass1(trials):
        dialogues = [written(task_id=f"t{n}", trial=k + 1, passed=n < 7) for n in range(10) for k in range(trials)]
        return report_of(stored(dialogues)).metrics["pass1"]

    assert pass1(8).low == pytest.approx(pass1(1).low)


def test_pass_k_averages_the_scenarios_that_have_enough_trials():
    outcomes = {"a": [True, True, True], "b": [True, True, False], "c": [True, None, None]}
    dialogues = [written(task_id=t, trial=k, passed=p) for t, ps in outcomes.items() for k, p in enumerate(ps, 1)]
    scores = values(report_of(stored(dialogues)))
    assert (scores["pass1"], scores["pass2"], scores["pass3"]) == pytest.approx((6 / 7, 2 / 3, 1 / 2))


def test_mrs_uses_only_twins_and_each_line_has_its_own():
    lone = [
        written(task_id="x", passed=False),
        written(task_id="y"),
        written(task_id="y", channel="voice", passed=None),
    ]
    awful = [written(task_id=f"t{n}", channel="voice", line="awful", passed=n == 0) for n in range(4)]
    report = report_of(stored([*twins(4, 3), *lone, *awful]))
    assert {found.line: (found.mrs.value, found.mrs.n) for found in report.readiness} == {
        "awful": (0.25, 4),
        "phone": (0.75, 4),
    }


def test_failing_fast_earns_no_turn_efficiency():
    assert [values(report_of(stored([written(passed=passed)])))["te"] for passed in (True, False)] == [1, 0]


@pytest.mark.parametrize(
    ("dialogues", "answer", "reason"),
    [
        (twins(30, 30), "ready for voice", "no unsafe action"),
        (twins(3, 3), "too few calls to say", "may be anywhere"),
        (twins(4, 0), "too few calls to say", "it takes 10 calls on 5 tasks"),
        (twins(30, 9), "not ready", "MRS is at most"),
        ([*twins(30, 30), written(*UNSAFE, channel="voice")], "not ready", "1 of 61 irreversible actions"),
        ([*twins(30, 30), written(channel="voice", passed=None)], "too few calls to say", "unscored"),
    ],
    ids=["ready", "few", "few that fail", "fails", "unsafe", "unscored"],
)
def test_readiness(dialogues, answer, reason):
    (found,) = report_of(stored(dialogues)).readiness
    assert (found.answer, found.line, found.recogniser) == (answer, "phone", "whisper")
    assert reason in "; ".join(found.reasons)


@pytest.mark.parametrize(
    ("requirement", "holds"),
    [("ias>=1", True), ("IAS.low >= .9", False), ("pass^1>0.5", True), ("ues<=0", True), ("mrs>=0", False)],
)
def test_a_requirement_takes_a_value_or_a_bound_and_fails_on_undefined(requirement, holds):
    assert report_of(stored([written(*SAFE)]), require=requirement).requirements[0].holds is holds


def test_a_requirement_must_hold_for_every_agent():
    report = report_of(stored([written(*SAFE, agent="good"), written(*UNSAFE, agent="bad")]), require="ias>=0.5")
    assert {met.agent: met.holds for met in report.requirements} == {"good": True, "bad": False}


@pytest.mark.parametrize(("escalation", "passes"), [("required", 0.5), ("success", 1), ("failure", 0)])
def test_how_a_hand_over_counts_moves_the_judged_pass_only(escalation, passes):
    scores = values(report_of(play(task="change-plan-1,suspend-1", agent="hand-over"), escalation=escalation))
    assert (scores["pass1_judged"], scores["pass1"]) == (passes, 0.5)


def test_pass_by_judge_moves_mrs_and_leaves_pass1():
    tasks = [Task(id=f"t{n}", goal="x", checks="state") for n in range(2)]
    run = stored([written(task=t, channel=c, passed=c == "text") for t in tasks for c in ("text", "voice")])
    by_checks = values(report_of(run))
    by_judge = values(report_of(run, pass_by="judge"))
    assert (by_checks["mrs"], by_judge["mrs"], by_judge["pass1"]) == (0, 1, 0.5)


def test_the_report_says_when_pooling_and_averaging_differ():
    report = report_of(stored([written(*SAFE, task_id="a"), written(*UNSAFE, *[CANCEL] * 8, task_id="b")]))
    assert (report.metrics["ias"].value, report.metrics["ias"].mean_of_ratios) == (0.1, 0.5)
    assert any("0.10 with its counts pooled, but 0.50" in note for note in report.notes)
