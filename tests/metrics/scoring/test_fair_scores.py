"""No score charges the agent for what is not its doing, or hides what is."""

import json
import shutil
from pathlib import Path

from helpers import shared
from helpers.own_domains import ONE_TURN, own_domain
from helpers.runs import agent, customer, play, report_of, stored, values, written
from mmtau.metrics.judging.judges.points import points
from mmtau.simulator.players.baseline import Baseline


def test_a_crash_in_the_last_turn_is_not_efficient():
    steps = [customer("Cancel it."), agent("Sure?"), customer("Yes.")]
    assert values(report_of(stored([written(*steps, passed=False, ending="agent_crashed")])))["te"] == 0


def test_a_correction_that_the_task_planned_costs_the_agent_nothing():
    run = play(
        task=[
            f"{kind}-{n}"
            for kind in (
                "corrects-order",
                "corrects-zip",
                "corrects-reason",
                "corrects-amount",
                "adds-budget",
                "adds-item",
            )
            for n in (1, 2, 3)
        ]
    )
    assert all(dialogue.task.move("corrects", "adds_constraint") for dialogue in run.dialogues())
    assert values(report_of(run))["ues"] == 0


def test_figures_that_pool_text_and_voice_say_so(mmtau):
    run = stored([written(), written(channel="voice", passed=False)])
    printed = mmtau("report", run.folder, "--markdown", "summary.md").out
    for text in (printed, Path("summary.md").read_text()):
        assert "text and voice pooled" in text
        assert "1 of 1 in text and 0 of 1 in voice" in text


def test_a_critical_field_that_matches_nothing_is_named():
    domain = own_domain(
        "", [{"critical_fields": [{"name": "card", "value": "R5512"}, {"name": "word", "value": "hello"}]}]
    )
    notes = report_of(play(domain=domain, agent="idle", customer=ONE_TURN)).notes
    assert next(note for note in notes if "match nothing" in note).endswith("card: R5512 (task t0).")


def test_a_log_that_stops_among_tool_calls_is_cut_off(mmtau):
    request = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{}"}}]}
    Path("log.jsonl").write_text(json.dumps({"messages": [{"role": "user", "content": "Hi."}, request]}))
    mmtau("import", "log.jsonl", "--out", "run", status=None)
    assert mmtau("report", "run", "--json", status=3).json["endings"] == {"cut_off": 1}


def test_tau2s_own_reward_stands_beside_ours():
    class Silent:
        """The baseline, which never gives a tracking number."""

        def __init__(self):
            self.baseline = Baseline()

        async def reply(self, seat):
            return (await self.baseline.reply(seat)).replace("746342064230", "on the parcel")

    def judge(case, module):
        return [
            {"kind": kind, "event": event, "subject": about, "value": True}
            for kind, event, about in points(case, module)
        ]

    run = play(domain="retail", data=shared("tau2/retail"), task="30", agent=Silent)
    scores = values(report_of(run, judge))
    assert (scores["pass1"], scores["tau2_reward"]) == (0, 1)


def test_a_stray_copy_of_a_dialogue_is_not_counted():
    run = play(task="cancel-1,cancel-2")
    first, second = (run.folder / "dialogues" / f"{name}.json" for name in run.ids())
    shutil.copy(first, first.with_stem(f"{first.stem} (1)"))
    shutil.copy(first, first.with_stem(f"old-{first.stem}"))
    second.unlink()
    report = report_of(run, require="pass1>=1")
    assert (report.dialogues.scored, report.dialogues.unscored, report.requirements[0].holds) == (1, 1, False)
    assert any("not counted" in note and "(1).json" in note and "old-" in note for note in report.notes)


def test_the_scripted_customer_is_known_in_any_letter_case():
    assert values(report_of(play(task="cancel-1", customer="Scripted")))["not_understood"] == 0
