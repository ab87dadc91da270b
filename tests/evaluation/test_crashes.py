import shutil
from pathlib import Path
from urllib.request import urlopen

import pytest

from helpers import ROOT
from helpers.viewing import viewer
from mmtau.inputs.keys import without_keys
from mmtau.simulator import Run

KEY = "plain-looking-value-123"
CODE = """
import os

def look_up(seat):
    raise KeyError(f"no customer for {os.environ['SHOP_API_KEY']} in {seat!r}")

def player(seat):
    return look_up(seat)

async def async_player(seat):
    return look_up(seat)

def judge(case, module):
    return look_up(case.id)

def measure(case):
    return look_up(case.id)
"""
TWO_TASKS = ("run", "--task", "cancel-1,cancel-2", "--out", "run")


@pytest.fixture(autouse=True)
def users_code(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", KEY)
    Path("mine.py").write_text(CODE)


@pytest.mark.parametrize(
    ("flag", "code", "who", "first_frame"),
    [
        ("--agent", "python:mine.py:player", "The agent", "player"),
        ("--agent", "python:mine.py:async_player", "The agent", "async_player"),
        ("--customer", "python:mine.py:player", "The customer", "player"),
        ("--judge", "python:mine.py:judge", "The judge python:mine.py:judge", "judge"),
        ("--metric", "mine.py", "The metric mine", "measure"),
    ],
)
def test_a_crash_keeps_its_traceback_from_the_users_frames_on(mmtau, flag, code, who, first_frame):
    printed = mmtau(*TWO_TASKS, flag, code, status=None).err
    assert printed.count("Traceback") == 1
    assert f"{who} crashed in retail-cancel-" in printed
    shown = mmtau("show", "run", "cancel-2").out.partition(f"{who} crashed\n")[2]
    frames = [line for line in shown.splitlines() if line.startswith("  File ")]
    assert [frame.rpartition(" in ")[2] for frame in frames] == [first_frame, "look_up"]
    assert "no customer for [key]" in shown
    assert not [file for file in Path("run").rglob("*.json") if KEY in file.read_text()]


def test_the_record_and_the_viewer_have_it(mmtau):
    mmtau(*TWO_TASKS, "--agent", "python:mine.py:player")
    dialogue = Run.open("run").find("cancel-1")
    assert dialogue.traceback.startswith("Traceback (most recent call last):\n  File ")
    with viewer(Path("run")) as address, urlopen(f"{address}/runs/0/dialogues/{dialogue.id}") as page:
        assert "return look_up(seat)" in page.read().decode()


def test_a_tool_that_crashes_keeps_its_traceback_out_of_the_agents_sight(mmtau):
    domain = shutil.copytree(ROOT / "examples/library", Path("library"))
    with (domain / "tools.py").open("a") as tools:
        tools.write("\n\n@tool()\ndef divide(db) -> float:\n    'Divides.'\n    return 1 / 0\n")
    Path("mine.py").write_text(
        "def agent(seat):\n    return seat.call('divide').content\n\ndef customer(seat):\n    return 'Hi. ###STOP###'"
    )
    players = ("--agent", "python:mine.py:agent", "--customer", "python:mine.py:customer")
    printed = mmtau("run", "--domain", domain, *players, "--out", "run").err
    assert printed.count("The tool divide crashed") == 1
    _, tool_call, answer = next(Run.open("run").dialogues()).events
    assert "return 1 / 0" in tool_call.traceback
    assert answer.said == "Error: the tool failed with ZeroDivisionError: division by zero"


def test_crashes_on_different_lines_are_each_printed(mmtau):
    Path("mine.py").write_text(
        "def customer(seat):\n    if seat.task.id == 'cancel-1':\n        raise KeyError(1)\n    raise KeyError(2)"
    )
    assert mmtau(*TWO_TASKS, "--customer", "python:mine.py:customer", status=3).err.count("Traceback") == 2


@pytest.mark.parametrize(
    "text",
    [
        "Incorrect API key provided: sk-proj-abcdefghij0123456789",
        "headers={'Authorization': 'Bearer abcdefghij'}",
        'Client(api_key="abcdefghij")',
        "postgres://shop:abcdefghij@db/orders",
    ],
)
def test_what_looks_like_a_key_is_removed_too(text):
    assert "abcdefghij" not in without_keys(text)
