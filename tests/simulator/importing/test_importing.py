import json
import shutil
from pathlib import Path

import pytest

from helpers import shared
from helpers.servers import tool_call
from mmtau.inputs.json_stream import read_values
from mmtau.simulator import Run

LOG = {
    "id": "call-1",
    "messages": [
        {"role": "system", "content": "Confirm first."},
        {"role": "assistant", "content": "Welcome."},
        {"role": "user", "content": [{"type": "text", "text": "Close my account."}]},
        {"role": "assistant"} | tool_call("close_account", {"id": "7"}),
        {"role": "tool", "tool_call_id": "call_1", "content": "Error: locked"},
        {"role": "assistant"} | tool_call("close_account", "{broken"),
        {"role": "tool", "tool_call_id": "call_1", "content": "closed"},
        {"role": "user", "content": "Bye. ###STOP###"},
    ],
}


def test_tau_benchs_results_give_its_published_row(mmtau):
    printed = mmtau("import", shared("dialogues/tau-bench-gpt-4o-airline.json"), "--out", "r").out
    assert "--irreversible" in printed
    metrics = mmtau("report", "r", "--json").json["metrics"]
    assert [round(metrics[f"pass{k}"]["value"], 3) for k in (1, 2, 3, 4)] == [0.420, 0.273, 0.220, 0.200]
    assert metrics["ias"]["value"] is None


@pytest.mark.parametrize("domain", ["retail", "telecom"])
def test_tau2_benchs_results_keep_their_rewards_calls_and_known_tools(mmtau, domain):
    source = shared(f"dialogues/tau2-results-{domain}.json")
    played = {simulation["task_id"]: simulation for simulation in json.loads(source.read_text())["simulations"]}
    mmtau("import", source, "--out", "r")
    run = Run.open("r")
    assert len(run.ids()) == len(played)
    assert any(tool.effect == "irreversible" for tool in run.manifest.domains[domain].tools)
    for dialogue in run.dialogues():
        theirs = played[dialogue.task.id]
        assert dialogue.outcome.passed is (theirs["reward_info"]["reward"] == 1)
        results = [(m["content"], m["error"]) for m in theirs["messages"] if m["role"] == "tool"]
        assert [(event.result, event.error) for event in dialogue.events if event.kind == "tool_call"] == results
    assert "mock-agent" in mmtau("report", "r").out


def test_chat_logs_become_events_and_named_tools_are_judged(mmtau):
    Path("logs.jsonl").write_text("\ufeff" + "\r\n".join(map(json.dumps, [LOG, LOG | {"reward": 1}])), "utf-8")
    mmtau("import", "logs.jsonl", "--out", "r", "--irreversible", "Close_Account")
    first, second = sorted(Run.open("r").dialogues(), key=lambda dialogue: dialogue.scenario.trial)
    assert [(event.turn, getattr(event, "error", None)) for event in first.events] == [
        (0, None),
        (1, None),
        (1, True),
        (1, False),
        (2, None),
    ]
    assert (first.turns, first.outcome.passed, second.outcome.passed) == (1, None, True)
    metrics = mmtau("report", "r", "--json").json["metrics"]
    assert (metrics["pass1"]["n"], metrics["ias"]["value"], metrics["ias"]["n"]) == (1, 0, 4)
    assert "is in use" in mmtau("import", "logs.jsonl", "--out", "r", status=2).err


@pytest.mark.parametrize(
    ("second_line", "flags", "message"),
    [
        ("{", (), "line 2: not valid JSON"),
        ('{"turns": []}', (), 'line 2: has no "messages"'),
        ('{"messages": [{"role": "bot"}]}', (), "the role 'bot'"),
        ('{"messages": [{"role": "assistant", "tool_calls": [3]}]}', (), "not in OpenAI's form"),
        ('{"messages": [], "reward": "good"}', (), "the reward"),
        ("[" * 100_000, (), "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_log_is_named_and_nothing_is_written(mmtau, second_line, flags, message):
    Path("logs.jsonl").write_text(f"{json.dumps(LOG)}\n{second_line}")
    assert message in mmtau("import", "logs.jsonl", "--out", "r", *flags, status=2).err
    assert not Path("r").exists()


def test_a_reward_that_is_no_number_is_refused_and_not_read_as_a_failure(mmtau):
    Path("logs.jsonl").write_text('{"reward": NaN, "messages": [{"role": "user", "content": "Hi."}]}')
    assert "line 1: the reward" in mmtau("import", "logs.jsonl", "--out", "r", status=2).err


def test_a_tool_that_the_log_lacks_gets_a_warning(mmtau):
    Path("logs.jsonl").write_text(json.dumps(LOG))
    warned = mmtau("import", "logs.jsonl", "--out", "r", "--irreversible", "close_acount").err
    assert "Did you mean 'close_account'" in warned


def test_the_same_command_finishes_an_import_that_was_stopped(mmtau):
    Path("logs.jsonl").write_text("\n".join(json.dumps(LOG | {"id": number % 3}) for number in range(9)))
    mmtau("import", "logs.jsonl", "--out", "r")
    whole = {path: path.read_bytes() for path in Path("r/dialogues").iterdir()}
    for path in list(whole)[::2]:
        path.unlink()
    assert mmtau("report", "r", "--json", status=None).json["dialogues"]["unscored"] == 5
    mmtau("import", "logs.jsonl", "--out", "r")
    assert {path: path.read_bytes() for path in Path("r/dialogues").iterdir()} == whole
    Path("logs.jsonl").write_text("\n".join(json.dumps(LOG | {"id": number}) for number in range(9)))
    assert "is in use" in mmtau("import", "logs.jsonl", "--out", "r", status=2).err


@pytest.mark.parametrize("indent", [None, 1])
def test_a_file_is_read_the_same_wherever_its_pieces_end(monkeypatch, indent):
    entries = [LOG | {"reward": 12.5e-3, "note": 'é\n"' * number, "flag": True} for number in range(30)]
    Path("logs.json").write_text(json.dumps(entries, indent=indent), "utf-16")
    monkeypatch.setattr("mmtau.inputs.json_stream.MEGABYTE", 7)
    assert [value for _, value, _ in read_values(Path("logs.json"))] == entries


@pytest.mark.parametrize("source", ["experiment", "experiment/results.json", "."])
def test_tau2s_calls_give_its_own_turn_taking_figures(mmtau, source):
    folder = shared("dialogues/tau2-voice")
    if source == ".":
        results = json.loads((folder / "experiment/results.json").read_bytes())
        results["simulations"] = [json.loads(path.read_bytes()) for path in folder.glob("experiment/simulations/*")]
        Path("one.json").write_text(json.dumps(results, sort_keys=True))
    mmtau("import", "one.json" if source == "." else folder / source, "--out", "r")
    ours = mmtau("report", "r", "--json").json["metrics"]
    theirs = json.loads((folder / "expected_metrics.json").read_bytes())
    keys = {"response_latency_mean": "latency_mean", "yield_latency_mean": "yield_time", "yield_rate": "yielded"}
    for key in theirs.keys() - {"counts"}:
        assert ours[keys.get(key, key)]["value"] == pytest.approx(theirs[key], abs=0.01), key


def test_tau2s_ticks_keep_their_words_times_and_tool_calls(mmtau):
    shutil.copytree(shared("cases/files/13-tau2-voice-results/voice"), "voice", copy_function=shutil.copyfile)
    played = json.loads(Path("voice/simulations/s0.json").read_bytes())
    played["ticks"][1]["agent_tool_calls"] = [{"id": "c", "name": "calculate", "arguments": {"expression": "3+3"}}]
    played["ticks"][2]["agent_tool_results"] = [{"id": "c", "role": "tool", "content": "6", "error": False}]
    Path("voice/simulations/s0.json").write_text(json.dumps(played))
    mmtau("import", "voice", "--out", "r")
    (dialogue,) = Run.open("r").dialogues()
    asked, call, answer = dialogue.events
    assert (asked.said, asked.start, asked.end, call.result) == ("When do you shut?", 0, 0.4, "6")
    assert (answer.said, answer.start, dialogue.outcome.passed) == ("At six.", 0.4, True)
