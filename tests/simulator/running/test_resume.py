import json
import os
from pathlib import Path

import pytest

from helpers import ROOT
from helpers.runs import play, says
from helpers.servers import Refusal
from mmtau.inputs.errors import InputError
from mmtau.simulator.records.folder import sole_writer, write_whole


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder, "dialogues").iterdir()}


def test_resuming_plays_only_what_is_new(mmtau):
    mmtau("run", "--limit", 2, "--out", "r")
    before = stamps("r")
    assert "8 new, 4 reused" in mmtau("run", "--limit", 3, "--trials", 2, "--out", "r").err
    assert before.items() < stamps("r").items()


def test_an_unscored_dialogue_is_run_again_and_the_attempt_is_kept(server, mmtau):
    flags = ("--domain", "retail", "--task", "cancel-1", "--max-turns", 1, "--out", "r", "--json")
    agent = server.model("a", Refusal(400), "Hello.")
    assert mmtau("run", "--agent", agent, *flags, status=3).json["metrics"]["pass1"]["value"] is None
    report = mmtau("run", "--agent", agent, *flags).json
    assert (report["dialogues"]["unscored"], report["attempts_run_again"]) == (0, 1)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"agent": "idle"}, "the agent was baseline and is now idle"),
        ({"agent": {"name": "baseline", "model": "idle"}}, "agent baseline was"),
        ({"seed": 5}, "seed was 0 and is now 5"),
        ({"customer": says("Hi.")}, "customer was"),
        ({"limit": 1}, "does not ask for"),
    ],
)
def test_resuming_with_a_change_is_refused_and_names_it(change, named):
    play(limit=2, out="r")
    before = stamps("r")
    with pytest.raises(InputError, match=named):
        play(**{"limit": 2, "out": "r"} | change)
    assert stamps("r") == before


def test_a_folder_of_other_files_is_left_alone():
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    with pytest.raises(InputError, match="is in use"):
        play(limit=1, out="mine")
    assert os.listdir("mine") == ["notes.txt"]  # noqa: PTH208


def test_two_writers_are_refused():
    with sole_writer(Path("r")), pytest.raises(InputError, match="another mmtau"):
        play(limit=1, out="r")


def test_a_write_that_fails_leaves_what_was_saved(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_whole(Path("d/file"), b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_whole(Path("d/file"), b"new")
    assert [(path.name, path.read_bytes()) for path in Path("d").iterdir()] == [("file", b"old")]


def test_our_own_correction_is_a_note_and_no_refusal(mmtau):
    mmtau("run", "--task", "cancel-1", "--persona", "hard", "--out", "run")
    manifest = json.loads(Path("run/run.json").read_text())
    (persona,) = (key for key in manifest["settings"] if "hard" in key)
    manifest["settings"][persona] = "as an earlier mmtau had it"
    Path("run/run.json").write_text(json.dumps(manifest))
    report = mmtau("run", "--task", "cancel-1", "--persona", "hard", "--trials", 2, "--out", "run", "--json").json
    assert report["batch"] == {"new": 1, "reused": 1}
    assert any("had corrected some of its own parts" in note and "hard" in note for note in report["notes"])


def test_a_setting_that_the_first_run_did_not_have_is_refused(mmtau):
    mmtau("run", "--task", "cancel-1", "--out", "run")
    wordings = ROOT / "benchmarks/held_out_wordings.yaml"
    Path("own.yaml").write_text(json.dumps({"customer": {"model": "scripted", "prompt": str(wordings)}}))
    assert "cannot be resumed" in mmtau("run", "own.yaml", "--task", "cancel-1", "--out", "run", status=2).err
