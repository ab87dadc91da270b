import csv
import io
import shutil

from helpers.runs import agent, customer, stored, written
from mmtau.metrics.scoring.catalogue import TWELVE, describe


def test_a_run_on_the_defaults_names_its_players_and_what_it_measures(mmtau):
    printed = mmtau("run", "--limit", 2, "--all").out
    assert "agent: baseline; customer: scripted; judge: rules" in printed
    assert "measures the rule-based baseline agent, not a language model" in printed
    assert "Do-nothing floor" in printed
    assert all(describe(key).name in printed for key in TWELVE)


def test_json_and_csv_hold_the_same_figures(mmtau):
    mmtau("run", "--limit", 3, "--persona", "easy,hard", "--out", "r")
    report = mmtau("report", "r", "--by", "persona,domain", "--json").json
    assert report["dialogues"] == {"planned": 12, "scored": 12, "unscored": 0}
    assert report["metrics"]["mrs"].items() >= {"value": None, "low": None, "high": None, "n": 0}.items()
    assert report["groups"][0]["by"] == {"persona": "easy", "domain": "retail"}
    rows = csv.DictReader(io.StringIO(mmtau("report", "r", "--by", "persona,domain", "--csv").out))
    efficiency = [float(row["value"]) for row in rows if row["metric"] == "te"]
    assert efficiency == [round(part["metrics"]["te"]["value"], 6) for part in (report, *report["groups"])]


def test_a_run_folder_can_be_moved(mmtau):
    before = mmtau("run", "--limit", 2, "--out", "r", "--json").json
    shutil.move("r", "elsewhere")
    shutil.rmtree("elsewhere/verdicts")
    assert "has not ruled" in mmtau("report", "elsewhere").out
    mmtau("judge", "elsewhere")
    assert mmtau("report", "elsewhere", "--json").json | {"batch": {"new": 4, "reused": 0}} == before


def test_show_gives_the_talk_the_labels_and_what_should_have_changed(mmtau):
    mmtau(
        "run", "--domain", "retail", "--task", "corrects-order-1", "--agent", "baseline:skip-confirmation", "--out", "r"
    )
    assert "failed" in mmtau("show", "r").out
    shown = mmtau("show", "r", "corrects").out
    assert all(part in shown for part in ("cancel_pending_order(", "explicit_yes no", "fails state", "expected"))
    assert "No dialogue has 'zzz'" in mmtau("show", "r", "zzz", status=2).err
    assert "has no audio" in mmtau("listen", "r", "corrects", status=2).err


def test_text_from_players_stays_text(mmtau):
    run = stored([written(customer("[bold]a[/bold] \x1b[2J :smile:"), agent("\u202eb"), agent="=1+1")])
    shown = mmtau("show", run.folder, "retail").out
    assert "[bold]a[/bold] \\x1b[2J :smile:" in shown
    assert "\u202e" not in shown
    assert "\n'=1+1,pass1," in mmtau("report", run.folder, "--by", "agent", "--csv").out


def test_tasks_are_listed_shown_and_checked(mmtau):
    assert "224 tasks" in mmtau("tasks").out
    assert "cancel_pending_order" in mmtau("tasks", "cancel-1").out
    findings = mmtau("tasks", "--check", "--json", status=1).json
    assert {finding["kind"] for finding in findings} == {"passes_idle"}
    assert "all are sound" in mmtau("tasks", "cancel-1", "--check").out
