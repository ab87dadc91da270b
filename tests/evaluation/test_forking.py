"""A fork begins exactly as its parent did, or is refused."""

import asyncio
import json
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from helpers import ROOT
from helpers.own_domains import own_domain
from helpers.runs import play
from mmtau.domains.task import Action
from mmtau.evaluation import fork
from mmtau.inputs.errors import InputError
from mmtau.models.apis.chat_completions import ChatCompletions
from mmtau.models.apis.codec import Dialect, Request
from mmtau.models.messages import AssistantMessage, RequestedCall, UserMessage
from mmtau.simulator import Run
from mmtau.simulator.records.dialogue import calls, messages
from mmtau.simulator.records.forks import Added, Called, Refused, Said
from mmtau.simulator.records.timing import Timing
from mmtau.simulator.running.forks import experiment_of, open_forker
from mmtau.simulator.running.openings import opening_of

# What they hear depends on the line's noise, so a fork that drew other noise would differ.
ENGINES = """
import zlib
import numpy as np
from mmtau.models.speech import Audio

def speak(text, voice):
    return Audio(np.sin(np.arange(1600 + len(text), dtype=np.float32) / 5) / 4, 16000)

def hear(audio):
    return "Hello." if zlib.crc32(audio.samples.tobytes()) % 2 else "I want to cancel an order."
"""


def forked(run, dialogue, at, out="forks", **changed):
    forks = asyncio.run(fork(run, dialogue.id, at, out=out, **changed))
    return sorted(forks.dialogues(), key=lambda played: played.scenario.trial)


def played_on(run, openings):
    """A fork for each dialogue, event and change, with the players made once."""

    async def all_forks():
        async with open_forker(run, experiment_of(run, list(run.dialogues()))) as forker:
            return [
                await forker.runner.play(parent.scenario, None, opening_of(run, parent, at, change))
                for parent, at, change in openings
            ]

    return asyncio.run(all_forks())


def cancellation_in(dialogue):
    return next(call for call in calls(dialogue.events) if call.name == "cancel_pending_order")


def assert_same_at_every_event(run):
    places = [(parent, at, None) for parent in run.dialogues() for at in range(len(parent.events) + 1)]
    for (parent, at, _), again in zip(places, played_on(run, places), strict=True):
        assert again.parent.event == at
        assert again.model_copy(update={"parent": None}) == parent, (parent.id, at)


def test_with_no_change_it_equals_its_parent_at_every_event_in_text():
    assert_same_at_every_event(play(limit=5, persona="none,hard", injection="context"))


def test_with_no_change_it_meets_the_same_noise():
    Path("engines.py").write_text(ENGINES)
    engines = {"tts": "python:engines.py:speak", "asr": "python:engines.py:hear"}
    run = play(limit=1, persona="hard", channel="voice", line="noisy", max_turns=4, **engines)
    assert len({message.heard for parent in run.dialogues() for message in messages(parent.events, "customer")}) == 2
    assert_same_at_every_event(run)


@pytest.mark.heavy
def test_with_no_change_it_equals_its_parent_at_every_event_in_real_voice():
    assert_same_at_every_event(play(limit=5, channel="voice"))


def test_a_message_is_heard_otherwise_and_the_fork_names_its_parent(mmtau):
    run = play(domain="retail", task="cancel-1", out="parent")
    (parent,) = run.dialogues()
    printed = mmtau("fork", "parent", "cancel-1", "--at", 1, "--heard", "A human, please.", "--out", "forks").out
    assert "event 1" in printed
    (child,) = Run.open("forks").dialogues()
    assert (child.events[0].said, child.events[0].heard) == (parent.events[0].said, "A human, please.")
    assert child.events[1:] != parent.events[1:]
    assert (child.parent.id, child.parent.event) == (parent.id, 1)
    assert "no estimate" in mmtau("report", "forks").out
    assert f"a fork of {parent.id}" in mmtau("show", "forks", child.id).out
    assert run.ids() == [parent.id]


def test_later_trials_draw_anew_after_the_kept_events_and_can_be_forked_again():
    run = play(domain="retail", task="cancel-1", persona="hard")
    (parent,) = run.dialogues()
    first, *others = forked(run, parent, 2, trials=4)
    assert first.events == parent.events
    assert all(other.events[:2] == parent.events[:2] for other in others)
    assert len({other.model_dump_json(include={"events"}) for other in others}) > 1
    last = others[-1]
    (again,) = forked(Run.open("forks"), last, len(last.events) - 1, out="again")
    assert again.events == last.events


def test_the_same_command_resumes_and_another_is_refused(mmtau):
    play(domain="retail", task="cancel-1", out="parent")
    command = ("fork", "parent", "cancel-1", "--out", "forks", "--at")
    mmtau(*command, 2)
    assert "2 new, 1 reused" in mmtau(*command, 2, "--trials", 3).err
    assert "it holds forks of" in mmtau(*command, 3, "--trials", 3, status=2).err
    assert "it holds forks of" in mmtau("run", "--task", "cancel-1", "--out", "forks", status=2).err


def test_another_agent_plays_on_only_where_it_would_have_begun_alike():
    run = play(domain="retail", task="cancel-1", agent="baseline:skip-confirmation")
    (parent,) = run.dialogues()
    cancel = cancellation_in(parent)
    (careful,) = forked(run, parent, cancel.id - 1, agent="baseline")
    assert "Shall I go ahead?" in careful.events[cancel.id - 1].said
    with pytest.raises(InputError, match=f"Event {cancel.id} was cancel_pending_order.*the agent now says"):
        forked(run, parent, cancel.id, agent="baseline", out="refused")
    assert not Path("refused").exists()


@pytest.mark.parametrize("protocol", ["native", "text"])
def test_a_model_is_given_the_history_even_in_the_middle_of_a_turn(server, protocol):
    run = play(domain="retail", task="cancel-1")
    (parent,) = run.dialogues()
    look_up = calls(parent.events)[0]
    server.models = {"other": ["Found you."]}
    agent = {"model": f"other@{server.url}", "tool_protocol": protocol}
    (child,) = forked(run, parent, look_up.id, agent=agent, prompt="Be brief. {{policy}}")
    assert child.events[: look_up.id] == parent.events[: look_up.id]
    assert child.events[look_up.id].said == "Found you."
    sent = next(body["messages"] for body in server.sent_to("other") if "Be brief" in body["messages"][0]["content"])
    assert sent[1] == {"role": "user", "content": parent.events[0].heard}
    assert look_up.name in json.dumps(sent[-2])
    assert look_up.result in sent[-1]["content"]


def test_gemini_is_told_that_a_kept_tool_call_has_no_signature():
    kept = AssistantMessage("", (RequestedCall("kept00002", "look_up", {}),))
    for model, is_marked in (("gemini-3-pro", True), ("gpt-4.1", False)):
        body = ChatCompletions().encode(Request(model, [UserMessage("Hi."), kept], {}), Dialect("chat"))
        assert ("skip_thought_signature_validator" in json.dumps(body)) is is_marked


def test_each_kind_of_change_is_made_for_a_player_that_is_code():
    run = play(domain="retail", task="cancel-1")
    (parent,) = run.dialogues()
    cancel = cancellation_in(parent)
    other_reason = next(r for r in ("no longer needed", "ordered by mistake") if r != cancel.given["reason"])
    wrong = Action(name=cancel.name, arguments=cancel.given | {"reason": other_reason})
    changes = [
        (cancel.id, Called(action=wrong)),
        (cancel.id, Refused()),
        (1, Added(action=wrong)),
        (1, Said(text="Hi.")),
    ]
    called, refused, added, said = played_on(run, [(parent, at, change) for at, change in changes])
    assert called.events[cancel.id - 1].arguments == wrong.arguments
    assert not called.outcome.passed
    assert refused.events[cancel.id - 1].error
    assert (added.events[1].arguments, added.events[1].error) == (wrong.arguments, False)
    assert (said.events[0].said, said.events[0].heard) == ("Hi.", "Hi.")


def test_a_result_that_is_now_another_is_refused():
    run = play(domain="retail", task="cancel-1")
    (parent,) = run.dialogues()
    look_up = calls(parent.events)[0]
    events = [e.model_copy(update={"result": "someone_else"}) if e is look_up else e for e in parent.events]
    run.save(parent.model_copy(update={"events": tuple(events)}))
    with pytest.raises(InputError, match="its result is now another"):
        forked(run, parent, len(events))


def test_a_tool_call_is_not_sent_to_a_real_backend_again():
    requests = []

    class Backend(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    Path("players.py").write_text(
        "def agent(seat): return seat.call('refund').content or 'Done.'\ndef customer(seat): return 'Hi. ###STOP###'"
    )
    with HTTPServer(("127.0.0.1", 0), Backend) as backend:
        Thread(target=backend.serve_forever, daemon=True).start()
        folder = own_domain([], [{"facts": ["Done"]}])
        tools = {"backend": f"http://127.0.0.1:{backend.server_port}", "tools": [{"name": "refund", "effect": "write"}]}
        (folder / "tools.yaml").write_text(json.dumps(tools))
        run = play(domain=folder, agent="python:players.py:agent", customer="python:players.py:customer")
        (parent,) = run.dialogues()
        with pytest.raises(InputError, match="refund would be called on the real backend again"):
            forked(run, parent, 2)
        backend.shutdown()
    assert len(requests) == 1


def test_a_live_call_is_refused():
    run = play(domain="retail", task="cancel-1")
    (parent,) = run.dialogues()
    run.save(parent.model_copy(update={"timing": Timing()}))
    with pytest.raises(InputError, match="it was a live call"):
        forked(run, parent, 1)


def test_a_changed_domain_is_refused(mmtau):
    shutil.copytree(ROOT / "examples/library", "library")
    mmtau("run", "library/experiment.yaml", "--out", "parent")
    command = ("fork", "parent", Run.open("parent").ids()[0], "--at", 2, "--out")
    mmtau(*command, "before")
    Path("library/policy.md").write_text("Anything goes.")
    assert "has changed since" in mmtau(*command, "after", status=2).err


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (("--at", 99), "has no event 99"),
        (("--at", -1), "has no event -1"),
        (("--at", 0, "--heard", "Hi."), "needs an event"),
        (("--at", 1, "--heard", "Hi.", "--agent", "idle"), "changes one thing"),
        (("--at", 1, "--prompt", "Be brief."), "Only a model has a prompt"),
    ],
)
def test_bad_input_is_named(mmtau, flags, reason):
    play(domain="retail", task="cancel-1", out="parent")
    assert reason in mmtau("fork", "parent", "cancel-1", "--out", "forks", *flags, status=2).err
    assert not Path("forks").exists()


def test_an_imported_run_is_refused(mmtau):
    Path("log.jsonl").write_text(json.dumps({"id": "a", "messages": [{"role": "user", "content": "Hi."}]}))
    mmtau("import", "log.jsonl", "--out", "parent")
    assert "not played here" in mmtau("fork", "parent", "-", "--at", 1, "--out", "forks", status=2).err
