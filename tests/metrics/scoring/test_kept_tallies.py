"""Tallies that are kept between commands are never stale."""

import json
from pathlib import Path

import pytest

from helpers import tones


@pytest.fixture(autouse=True)
def kept_for_any_run(monkeypatch):
    monkeypatch.setattr("mmtau.metrics.scoring.tally_store.WORTH_KEEPING", 1)


def test_a_second_report_counts_nothing_and_says_the_same(mmtau, monkeypatch):
    engines = [f"--{name}={value}" for name, value in tones.ENGINES.items()]
    tones.forget()
    mmtau("run", "--limit", 1, "--channel", "text,voice", "--max-turns", 3, *engines, "--out", "r")
    (store,) = Path("r/.cache").iterdir()
    store.unlink()
    first = mmtau("report", "r", "--json").json
    monkeypatch.setattr("mmtau.metrics.scoring.tallying.tally", None)
    assert mmtau("report", "r", "--json").json == first


def test_a_changed_file_or_scoring_is_counted_again_and_a_damaged_store_is_passed_by(mmtau):
    def pass_rate(*flags):
        return mmtau("report", "r", "--json", *flags).json["metrics"]

    mmtau("run", "--domain", "retail", "--task", "cancel-1", "--agent", "hand-over", "--out", "r")
    assert [pass_rate("--escalation", how)["pass1_judged"]["value"] for how in ("success", "failure")] == [1, 0]
    assert pass_rate()["pass1"]["value"] == 0
    (file,) = Path("r/dialogues").iterdir()
    record = json.loads(file.read_text())
    file.write_text(json.dumps(record | {"outcome": {"passed": True}}))
    assert pass_rate()["pass1"]["value"] == 1
    next(Path("r/.cache").iterdir()).write_text("not a database" * 100)
    assert pass_rate()["pass1"]["value"] == 1
