"""A change to the code changes no result, and no stored run is lost by it."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import ROOT
from helpers.fixed_runs import COMMANDS, EXPECTED, results_of

BEGUN = ("run", "--task", "cancel-1,holds-back-2", "--persona", "hard", "--injection", "none,context", "--json")
"""What the first release was given for first-release/begun."""


def differences(expected, found, place=""):
    """A key may be added, as a program that reads the others goes on working."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, part in expected.items():
            yield from differences(part, found.get(key, "(absent)"), f"{place}/{key}")
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for number, (part, other) in enumerate(zip(expected, found, strict=True)):
            yield from differences(part, other, f"{place}/{number}")
    elif found != (pytest.approx(expected, abs=1e-7) if isinstance(expected, float) else expected):
        yield f"{place}: was {expected!r:.200}, and is {found!r:.200}"


@pytest.mark.parametrize("name", COMMANDS)
def test_the_records_labels_and_reports_are_as_they_were(name, tmp_path):
    expected = dict(map(json.loads, (EXPECTED / f"{name}.jsonl").read_text().splitlines()))
    found = results_of(name, tmp_path)
    assert found.keys() == expected.keys()
    assert list(differences(expected, found)) == []


@pytest.fixture
def begun():
    return shutil.copytree(ROOT / "tests/first-release/begun", Path("old"))


def test_a_run_that_the_first_release_began_is_resumed_with_nothing_played_again(mmtau, begun):
    before = {path: path.read_bytes() for path in begun.glob("dialogues/*")}
    assert mmtau(*BEGUN, "--trials", 2, "--out", begun).json["batch"] == {"new": 6, "reused": 6}
    assert {path: path.read_bytes() for path in before} == before


def test_so_is_one_with_calls_and_a_users_own_domain_persona_and_players(mmtau, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/format-1", "old"))
    assert mmtau("run", "experiment.yaml", "--out", "run", "--json").json["batch"] == {"new": 0, "reused": 2}


def test_a_run_of_the_first_release_serves_as_a_baseline(mmtau, begun):
    report = mmtau(*BEGUN, "--agent", "baseline:skip-confirmation", "--against", begun, status=None).json
    details = {met["requirement"]: met["detail"] for met in report["requirements"]}
    assert details["no drop in pass^1 since old"].startswith("it moved by +0.00")
    assert details["no drop in Irreversible Action Safety since old"].startswith("it moved by -1.00")
    assert not any("More than the agent" in note for note in report["notes"])
