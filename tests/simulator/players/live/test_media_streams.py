"""Calls in real time: to a bot built on Pipecat, and to bare sockets that misbehave."""

import base64
import json

import numpy as np
import pytest

from helpers.agents import example
from helpers.planted_bots import persona, socket_agent
from helpers.runs import play, report_of, says, values
from helpers.servers import free_port
from mmtau.simulator.records.mixdown import mix_down

CALL = {"task": "cancel-1", "channel": "voice", "line": "clean"}
ONE_TURN = says("Hello there.", "###STOP###")


def pipecat(*flags, **settings):
    port = free_port()
    with example("pipecat_bot.py", port, *flags, port=port):
        return play(**CALL | {"line": "phone"}, agent=f"ws://127.0.0.1:{port}", **settings)


def sound(seconds):
    noise = np.random.default_rng(0).integers(0, 256, round(8000 * seconds), np.uint8)
    return json.dumps({"event": "media", "media": {"payload": base64.b64encode(noise.tobytes()).decode()}})


@pytest.mark.realtime
def test_a_pipecat_bot_takes_a_call_uses_a_tool_and_its_planted_delay_is_measured():
    customer = says("Hello there.", "I want to cancel an order.", "It was a mistake.", "###STOP###")
    run = pipecat("--delay", 0.8, customer=customer, persona=persona())
    (dialogue,) = run.dialogues()
    report = report_of(run)
    assert [event.kind for event in dialogue.events] == ["message", "tool_call", "message"] * 3
    assert "many products" in dialogue.events[2].said
    assert report.metrics["latency_p50"].value == pytest.approx(0.8, abs=0.06)
    assert (values(report)["missed_windows"], values(report)["talk_over"]) == (0, 0)
    assert values(report_of(run, response_window=0.5))["missed_windows"] == 1
    assert report.metrics["wer"].reason == "the agent's transcript is not visible"


@pytest.mark.parametrize("yields", [True, False])
@pytest.mark.realtime
def test_a_bot_that_never_yields_is_reported_so_and_the_call_keeps_its_overlap(yields):
    run = pipecat(*["--never-yield"] * (not yields), customer=ONE_TURN, persona=persona(barges_in=1))
    (dialogue,) = run.dialogues()
    found = values(report_of(run))
    assert (found["yielded"], dialogue.turns) == (yields, 1)
    assert found["yield_time"] < 0.5 if yields else found["yield_time"] is None
    call = mix_down(run, dialogue)
    seconds_of_both = (np.abs(call.samples) > 0.01).all(axis=1).sum() / call.rate
    assert seconds_of_both < 0.3 if yields else seconds_of_both > 0.5


@pytest.mark.realtime
def test_the_stream_is_twilios_with_marks_clears_and_a_greeting():
    received = []

    def handle(socket):
        received.extend(json.loads(socket.recv()) for _ in range(3))
        for message in (
            sound(0.5),
            '{"event": "mark", "mark": {"name": "played"}}',
            sound(60),
            '{"event": "mark", "mark": {"name": "cleared"}}',
        ):
            socket.send(message)
        for message in map(json.loads, socket):
            received.append(message)
            if message.get("mark") == {"name": "played"}:
                socket.send('{"event": "clear"}')
                socket.send('{"event": "transcript", "said": "Welcome."}')

    with socket_agent(handle) as url:
        (dialogue,) = play(
            **CALL, agent={"model": url, "params": {"brand": "x"}}, customer=says("###STOP###")
        ).dialogues()
    connected, start, media = received[:3]
    assert (connected["event"], start["start"]["customParameters"]["brand"]) == ("connected", "x")
    assert (media["media"]["chunk"], len(base64.b64decode(media["media"]["payload"]))) == ("1", 160)
    assert [message["mark"]["name"] for message in received if "mark" in message] == ["played", "cleared"]
    assert (dialogue.events[0].said, dialogue.events[0].end < 2, received[-1]["event"]) == ("Welcome.", True, "stop")


@pytest.mark.parametrize(
    ("handle", "ending", "cause"),
    [
        (lambda socket: socket.socket.shutdown(2), "agent_crashed", "dropped the call"),
        (lambda socket: socket.close(), "agent_unusable", "hung up"),
        (lambda socket: socket.send("<html>"), "agent_unusable", "no Media Streams message"),
        (lambda socket: socket.send(" " * 2_000_000), "agent_unusable", "over 1,048,576 bytes"),
        (lambda socket: None, "agent_timeout", "said nothing"),
        (lambda socket: socket.send(sound(30)), "agent_timeout", "still talking"),
    ],
)
def test_a_bot_that_misbehaves_ends_its_call_with_the_cause(handle, ending, cause):
    with socket_agent(handle) as url:
        (dialogue,) = play(**CALL, agent=url, customer=says("Hi."), persona=persona(), timeout=1).dialogues()
    assert (dialogue.ending, dialogue.outcome.passed) == (ending, False)
    assert cause in dialogue.detail


def test_a_text_run_serves_as_the_twin(mmtau):
    mmtau("run", "--task", "cancel-1", "--out", "text")
    with socket_agent(lambda socket: socket.close()) as url:
        flags = ("run", "--channel", "text,voice", "--agent", url, "--twin", "text", "--json", "--task")
        assert "no scored text dialogue" in mmtau(*flags, "cancel-2", status=2).err
        assert "differs from this run: seed" in mmtau(*flags, "cancel-1", "--seed", 3, status=2).err
        report = mmtau(*flags, "cancel-1").json
    assert (report["metrics"]["mrs"]["value"], report["metrics"]["mrs"]["n"], report["batch"]) == (
        0,
        1,
        {"new": 1, "reused": 1},
    )
