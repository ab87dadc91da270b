"""A LiveKit `AgentSession` with no room, on the real library."""

import sys

import pytest

from helpers.framework_calls import (
    ORDER,
    TRACKING,
    asks_for_tracking,
    call_in_tones,
    example_of,
    nothing_dialled_or_left_running,
)
from helpers.planted_bots import persona
from helpers.runs import play, report_of, says, values
from mmtau.simulator.records.dialogue import messages

AGENTS = "livekit:helpers.livekit_agents"


def planted(does):
    return {"model": f"{AGENTS}:planted", "params": {"does": does}}


def seen():
    return sys.modules["helpers.livekit_agents"].seen


@pytest.mark.realtime
def test_the_example_passes_a_task_with_a_tool_call():
    run = play(**TRACKING, agent=example_of("livekit"), customer=asks_for_tracking, persona=persona())
    (dialogue,) = run.dialogues()
    assert (dialogue.ending, dialogue.outcome.passed) == ("customer_done", True)
    assert {"order_id": ORDER} in [event.arguments for event in dialogue.events if event.kind == "tool_call"]
    assert dialogue.events[0].said == "Hello, how can I help?"
    assert "order" in messages(dialogue.events, "customer")[0].heard.lower()


@pytest.mark.heavy
def test_the_example_yields_to_a_barge_in_and_remembers_only_what_was_played():
    customer = says("Hello, I need some help.", "###STOP###")
    run = play(**TRACKING, agent=f"{AGENTS}:watched_example", customer=customer, persona=persona(barges_in=1))
    (dialogue,) = run.dialogues()
    cut = messages(dialogue.events, "agent")[1]
    remembered = [message for message in seen()["history"].messages() if message.role == "assistant"][1]
    assert values(report_of(run))["yielded"] == 1
    assert (cut.said[:13], cut.unplayed[-7:]) == ("I can look up", "number?")
    assert remembered.interrupted
    assert remembered.text_content.startswith("I can look up")
    assert "order number" not in remembered.text_content


@pytest.mark.realtime
def test_a_session_is_told_how_much_was_played_and_its_end_is_a_hang_up(monkeypatch):
    with nothing_dialled_or_left_running(monkeypatch):
        dialogue = call_in_tones(planted("pause_then_interrupt_then_hang_up"), says("Hello."))
    paused, interrupted = seen()["played"]
    (sound,) = dialogue.timing.tracks.agent
    assert (dialogue.ending, dialogue.detail) == ("agent_unusable", "it hung up on the customer")
    assert (paused.interrupted, paused.playback_position) == (False, pytest.approx(1.2))
    assert interrupted.interrupted
    assert 0.5 < interrupted.playback_position < 3
    assert sound.end - sound.start == pytest.approx(1.2 + 0.3 + interrupted.playback_position, abs=0.4)
    assert seen()["task"].cancelled()


@pytest.mark.parametrize(
    ("agent", "function"), [(f"{AGENTS}:fails_to_build", "fails_to_build"), (planted("crash"), "crash")]
)
def test_a_crash_is_reported_with_its_traceback(agent, function):
    dialogue = call_in_tones(agent, says("Hello."))
    assert (dialogue.ending, dialogue.detail) == ("agent_crashed", "ValueError: planted")
    assert f", in {function}\n" in dialogue.traceback


@pytest.mark.parametrize(
    ("agent", "ending", "cause"),
    [
        (f"{AGENTS}:returns_nothing", "agent_unusable", "returned None"),
        (f"{AGENTS}:never_returns", "agent_timeout", "did not start within 2 s"),
        (planted("ask_model"), "agent_timeout", "the model is down"),
    ],
)
@pytest.mark.realtime
def test_an_agent_that_cannot_talk_ends_its_call_with_the_cause(agent, ending, cause):
    dialogue = call_in_tones(agent, says("Hello."), timeout=2)
    assert dialogue.ending == ending
    assert cause in dialogue.detail


def test_a_missing_library_names_the_extra(mmtau, monkeypatch):
    monkeypatch.setitem(sys.modules, "livekit.agents", None)
    refused = mmtau("run", "--channel", "voice", "--limit", 1, "--agent", example_of("livekit"), status=2)
    assert "'.[livekit]'" in refused.err
