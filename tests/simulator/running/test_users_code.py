"""A user's code harms neither the run nor another dialogue."""

import asyncio
import os
import subprocess
import time
from pathlib import Path

import pytest

from helpers import MMTAU
from helpers.own_domains import ONE_TURN, action, making, own_domain
from helpers.runs import one_dialogue, play, report_of, says
from helpers.services import Says
from mmtau.simulator import Run

DB = {"notes": {"a": {}}}
THREE = [{"goal": goal, "facts": "done"} for goal in ("stuck", "one", "two")]


def states_goal(seat):
    return f"{seat.task.goal} ###STOP###"


def endings(run):
    return {dialogue.task.goal: dialogue.ending for dialogue in run.dialogues()}


def command(code, *flags):
    Path("mine.py").write_text(f"import asyncio, os, sys, threading, time\n{code}")
    flags = ("--task", "cancel-1,cancel-2", "--agent", "python:mine.py:agent", "--require", "pass1>=1", *flags)
    return subprocess.run([*MMTAU, "run", *flags, "--junit", "j.xml", "--out", "run"], capture_output=True, timeout=60)


@pytest.mark.parametrize(
    "code",
    [
        "def agent(seat): sys.exit()",
        "async def agent(seat): sys.exit()",
        "async def leave(): sys.exit()\nasync def agent(seat): await asyncio.gather(leave())",
        "def agent(seat): os.chdir('/'); return 'No.'",
        "os.chdir('/')\ndef agent(seat): return 'No.'",
        "def agent(seat): threading.Thread(target=time.sleep, args=[999], daemon=False).start(); return 'No.'",
        "async def agent(seat): await asyncio.to_thread(time.sleep, 999)",
    ],
)
def test_the_run_is_whole_its_gates_are_checked_and_the_process_ends(code):
    done = command(code, "--timeout", "1")
    assert done.returncode == 1, done.stderr
    assert len(Run.open("run").ids()) == 2
    assert "pass1&gt;=1" in Path("j.xml").read_text()


def test_an_exit_on_import_is_bad_input():
    assert command("sys.exit(0)").returncode == 2


@pytest.mark.parametrize("in_a_task", [False, True])
def test_a_blocked_loop_times_out_only_the_agent_that_blocks_it(in_a_task):
    async def block():
        time.sleep(999)  # noqa: ASYNC251

    async def agent(seat):
        await asyncio.sleep(0.1)
        if seat.heard == "stuck":
            await (asyncio.create_task(block()) if in_a_task else block())
        await asyncio.sleep(0.1)
        return "Done."

    run = play(domain=own_domain("", THREE), agent=agent, customer=states_goal, timeout=1.5)
    assert endings(run) == {"stuck": "agent_timeout", "one": "customer_done", "two": "customer_done"}
    assert "blocked the event loop" in run.find("t0").detail


def test_async_agents_still_share_the_callers_loop():
    loops = set()

    async def agent(seat):
        loops.add(asyncio.get_running_loop())
        return "Done."

    play(domain=own_domain("", THREE), agent=agent, customer=states_goal)
    assert len(loops) == 1


@pytest.mark.parametrize("is_async", [False, True])
def test_a_tool_that_hangs_leaves_only_its_dialogue_unscored(is_async):
    tools = "@tool()\ndef look(db, what: str):\n    time.sleep(999 if what == 'stuck' else 0)\n    return 'Done.'"

    def plain(seat):
        return seat.call("look", {"what": seat.heard}).content

    async def awaiting(seat):
        return (await seat.acall("look", {"what": seat.heard})).content

    run = play(domain=own_domain(tools, THREE), agent=awaiting if is_async else plain, customer=states_goal, timeout=1)
    assert endings(run) == {"stuck": "domain_failed", "one": "customer_done", "two": "customer_done"}


def test_a_judge_that_hangs_or_exits_fails_only_that_module():
    def judge(case, module):
        if module == "safety":
            time.sleep(999)
        raise SystemExit

    report = report_of(play(task="cancel-1"), {"model": judge, "timeout": 0.3})
    assert report.judge_modules["safety"] == report.judge_modules["goal"] == {"failed": 1}


def test_an_assertion_that_raises_leaves_one_dialogue_unscored():
    domain = own_domain(
        "def is_fine(db):\n    return None > 0", [{"assertions": [{"name": "is_fine"}]}, {"facts": "done"}]
    )
    run = play(domain=domain, agent=making(), customer=ONE_TURN)
    assert [dialogue.ending for dialogue in run.dialogues()] == ["domain_failed", "customer_done"]
    assert "return None > 0" in run.find("t0").traceback


@pytest.mark.parametrize("body", ["db['notes']['a']['x'] = object()", "db['notes']['a']['x'] = b'\\xff'", "sys.exit()"])
def test_a_tool_that_exits_or_stores_no_json_is_a_tool_error(body):
    tasks = [{"actions": []}, {"actions": [action("write")]}]
    domain = own_domain(f"@tool('write')\ndef write(db):\n    {body}", tasks, db=DB)
    unexpected, expected = play(domain=domain, agent=making(action("write")), customer=ONE_TURN).dialogues()
    assert (unexpected.events[1].error, unexpected.changes) == (True, {})
    assert (expected.ending, expected.scored) == ("domain_failed", False)


@pytest.mark.parametrize("size", [30_000, 3_000_000])
def test_a_huge_reply_is_unusable_at_once(service, size):
    model = service.model("m", lambda asked: "word " * (size // 5) if "Hello" in str(asked.messages) else "OK")
    dialogue = one_dialogue(agent=model, customer=says("Hello."))
    assert (dialogue.ending, dialogue.usage["agent"].calls) == ("agent_unusable", 1)


def test_a_key_that_is_echoed_is_not_stored(service, monkeypatch):
    monkeypatch.setenv("MMTAU_API_KEY", "own-secret")
    monkeypatch.setenv("SHOP_TOKEN", "tok-0123456789abcdef")

    def echo(asked):
        return Says(text="I was given own-secret.")

    play(task="cancel-1", agent=service.model("m", echo), customer=ONE_TURN, cache="cache")
    play(task="cancel-1", agent=making(action("calculate", expression=os.environ["SHOP_TOKEN"])), customer=ONE_TURN)
    stored = "".join(file.read_text() for file in Path().rglob("*.json"))
    assert "I was given [key]" in stored
    assert "own-secret" not in stored
    assert os.environ["SHOP_TOKEN"] not in stored


def test_control_characters_reach_no_file(mmtau):
    run = play(domain=own_domain("", [{"id": "a\x1b[31m\r=1+1", "facts": "done"}]), agent=making(), customer=ONE_TURN)
    printed = mmtau("report", run.folder, "--by", "task", "--csv", "--markdown", "m.md", "--html", "r.html").out
    for text in (printed, Path("m.md").read_bytes().decode(), Path("r.html").read_bytes().decode()):
        assert "\x1b" not in text
        assert "\r" not in text
