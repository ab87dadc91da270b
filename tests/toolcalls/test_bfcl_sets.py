"""BFCL's sets that differ from the rest, and arguments that were encoded twice."""

import shutil
from pathlib import Path

import pytest

from helpers import shared
from mmtau.simulator import Run
from mmtau.toolcalls.reading import read_file

AGENT = ("--agent", "python:agent.py:reply", "--out", "run")
CALLS = """def reply(messages, tools):
    return {"tool_calls": [{"id": "c", "function": {"name": "parcel_track", "arguments": '{"code": "1"}'}}]}"""


def copied(case):
    shutil.copytree(shared(f"cases/files/{case}"), ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    Path().chmod(0o700)


def passed():
    (dialogue,) = Run.open("run").dialogues()
    return dialogue.outcome.passed


@pytest.mark.parametrize("calls", [False, True])
@pytest.mark.parametrize("name", ["irrelevance", "live_relevance"])
def test_a_set_with_no_answers_wants_no_call_or_any(mmtau, name, calls):
    copied("10-bfcl-irrelevance")
    Path("set.json").write_text(Path("BFCL_v4_irrelevance.json").read_text().replace("irrelevance", name))
    if calls:
        Path("agent.py").write_text(CALLS)
    mmtau("toolcalls", "run", "set.json", *AGENT)
    assert passed() is (calls == (name == "live_relevance"))


def test_a_withheld_tool_is_offered_only_from_its_turn_on(mmtau):
    copied("11-bfcl-missing-function")
    mmtau("toolcalls", "run", "BFCL_v4_multi_turn_miss_func.json", *AGENT)
    assert passed()


def test_javas_types_become_jsons():
    (record,) = read_file(shared("cases/files/12-bfcl-java-types/BFCL_v4_simple_java.json"))
    assert [part["type"] for part in record.tools[0].parameters["properties"].values()] == [
        "number",
        "array",
        "integer",
    ]


def test_arguments_that_were_encoded_twice_are_read():
    (record,) = read_file(shared("cases/files/07-arguments-encoded-twice/train.jsonl"))
    assert [(call.name, call.arguments) for call in record.turns[0].actions] == [("track_parcel", {"code": "P12"})]
