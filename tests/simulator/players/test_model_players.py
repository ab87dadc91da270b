"""Models in each seat, on a fake server that gives exact replies."""

import json
from pathlib import Path

import pytest

from helpers import built_in, shared, task_of
from helpers.runs import one_dialogue, play, report_of, says
from helpers.servers import Refusal, tool_call

TASK = task_of(built_in("retail"), "cancel-1")
ONE_TURN = says("Hello.", "###STOP###")


def system_prompts(server, model):
    return [request["messages"][0]["content"] for request in server.sent_to(model)]


def test_models_play_a_whole_dialogue_with_tool_calls(server):
    agent = server.model(
        "a", "Shall I go ahead?", tool_call("cancel_pending_order", TASK.actions[-1].arguments), "Done."
    )
    dialogue = one_dialogue(agent=agent, customer=server.model("c", "Cancel it.", "Yes. ###STOP###"))
    assert dialogue.outcome.passed
    assert [event.kind for event in dialogue.events] == ["message"] * 3 + ["tool_call", "message"]
    assert server.sent_to("a")[-1]["messages"][-1]["role"] == "tool"
    assert (dialogue.usage["agent"].calls, dialogue.usage["agent"].input_tokens) == (3, 300)
    assert TASK.goal in system_prompts(server, "c")[0]


def test_neither_side_sees_the_others_calls_or_tools(server):
    agent = server.model("a", tool_call("get_details_by_id", {"id": "agent-secret"}), "Look at your phone.")
    customer = server.model("c", "Hi.", tool_call("check_status_bar", {}), "I did.", "###STOP###")
    one_dialogue("suspend-1", "telecom", agent=agent, customer=customer)
    assert "check_status_bar" not in json.dumps(server.sent_to("a"))
    assert "get_details_by_id" not in json.dumps(server.sent_to("c"))
    assert "Battery" in json.dumps(server.sent_to("c"))


def test_each_injection_changes_what_the_agent_is_sent_and_none_leaks_the_task(server):
    sent = {}
    chatter = says(*(f"Remark {number}." for number in range(1, 11)), "###STOP###")
    for injection in ("none", "persona", "context"):
        profiler = server.model("p", lambda request: f"Profile after {len(server.sent_to('p'))} looks.")
        agent = server.model(injection, "I see.")
        one_dialogue(agent=agent, customer=chatter, persona="hard", injection=injection, profiler=profiler)
        sent[injection] = system_prompts(server, injection)
    plain = sent["none"][0]
    assert set(sent["none"]) == {plain}
    assert all(prompt.startswith(plain) and "A novice." in prompt for prompt in sent["persona"])
    assert [prompt.removeprefix(plain).strip()[-8:] for prompt in sent["context"][1:7]] == [
        "",
        *["1 looks."] * 3,
        *["2 looks."] * 2,
    ]
    assert [len(json.loads(request["messages"][1]["content"])) for request in server.sent_to("p")] == [5, 11, 16]
    everything = json.dumps(server.requests)
    secrets = [TASK.goal, TASK.knows, *(field.value for field in TASK.critical_fields if field.name != "reason")]
    assert [secret for secret in secrets if secret in everything] == []


def test_a_persona_in_the_task_gives_way_unless_asked_for(server):
    data = shared("tau2/telecom")
    task = next(t["id"] for t in json.loads((data / "tasks.json").read_text()) if t["id"].endswith("Hard]"))
    for persona in ("task", "easy"):
        customer = server.model(persona, "Hello. ###STOP###")
        dialogue = one_dialogue(task, "telecom", data=data, persona=persona, customer=customer)
        assert (dialogue.task.persona in system_prompts(server, persona)[0]) is (persona == "task")


@pytest.mark.parametrize("domain", ["retail", "telecom"])
def test_every_public_task_runs_with_a_model_customer(server, domain):
    run = play(domain=domain, data=shared(f"tau2/{domain}"), customer=server.model("c", "Hello. ###STOP###"))
    assert sum(dialogue.scored for dialogue in run.dialogues()) == 114


def test_two_prompts_on_one_model_are_two_agents_and_show_reveals_what_was_sent(server, mmtau):
    model = server.model("a", "Hello.")
    Path("terse.md").write_text("Be terse. {braces} stay.\n{{policy}}")
    Path("two.yaml").write_text(
        f"domain: retail\ntask: cancel-1\nmax_turns: 1\nout: two\nagent:\n"
        f"- {{name: terse, model: '{model}', prompt: terse.md, params: {{temperature: 0.3}}}}\n"
        f"- {{name: usual, model: '{model}', price: {{input: 2, output: 8}}}}\n"
    )
    report = mmtau("run", "two.yaml", "--json").json
    assert [group["by"]["agent"] for group in report["groups"]] == ["terse", "usual"]
    (terse,) = (request for request in server.requests if request.get("temperature") == 0.3)
    assert terse["messages"][0]["content"] == f"Be terse. {{braces}} stay.\n{built_in('retail').policy}"
    shown = "".join(mmtau("show", "two", path.stem, "--prompt").out for path in Path("two/dialogues").iterdir())
    assert all(prompt.strip() in shown for prompt in system_prompts(server, "a"))
    costs = {json.loads(path.read_text())["usage"]["agent"]["cost"] for path in Path("two/dialogues").iterdir()}
    assert costs == {None, 0.00028}
    assert "unknown" in mmtau("report", "two").out


@pytest.mark.parametrize(
    ("reply", "ending", "scored"),
    [
        ({"content": None}, "agent_unusable", True),
        ("<think>Only thoughts.</think>", "agent_unusable", True),
        ({"content": "And then", "finish_reason": "length"}, "agent_unusable", True),
        (tool_call("calculate", {"expression": "1"}), "call_limit", True),
        (Refusal(400), "server_rejected", False),
        (Refusal(400, "maximum context length exceeded"), "context_overflow", False),
        (Refusal(429), "rate_limited", False),
        (Refusal(500), "server_unreachable", False),
    ],
)
def test_the_models_faults_fail_and_the_servers_are_unscored(server, reply, ending, scored, impatient):
    dialogue = one_dialogue(agent=server.model("a", reply), customer=ONE_TURN)
    assert (dialogue.ending, dialogue.scored) == (ending, scored)
    assert not (dialogue.outcome and dialogue.outcome.passed)


def test_an_empty_customer_is_retried_and_then_unscored(server):
    dialogue = one_dialogue(customer=server.model("c", ""))
    assert (dialogue.ending, dialogue.scored, len(server.requests)) == ("customer_unusable", False, 3)


def test_broken_and_invented_calls_are_tool_errors_and_go_back_repaired(server):
    replies = tool_call("get_order_details", '{"order_id": "#W1'), tool_call("wave_wand", {}), "Sorry."
    run = play(domain="retail", task="cancel-1", agent=server.model("a", *replies), customer=ONE_TURN)
    (dialogue,) = run.dialogues()
    assert [event.error for event in dialogue.events[1:3]] == [True, True]
    assert dialogue.events[1].arguments == '{"order_id": "#W1'
    assert server.requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"
    assert report_of(run).metrics["err"].n == 2


def test_reasoning_goes_back_to_its_model_and_to_nobody_else(server):
    thinking = tool_call("calculate", {"expression": "1"}, reasoning_content="private plan")
    agent = server.model("a", thinking, "<think>private doubt</think>Hello.")
    dialogue = one_dialogue(agent=agent, customer=server.model("c", "Hi.", "###STOP###"))
    assert server.sent_to("a")[1]["messages"][2]["reasoning_content"] == "private plan"
    assert dialogue.events[-1].said == "Hello."
    assert "private" not in json.dumps(server.sent_to("c")) + dialogue.model_dump_json()


def test_a_providers_key_goes_only_to_it_and_into_no_file(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    one_dialogue(agent=server.model("a", "Hello."), customer=ONE_TURN)
    assert "sk-secret" not in json.dumps(server.headers)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.model("b", Refusal(400, "bad key sk-secret"))
    assert "[key]" in one_dialogue(agent="openai/b", customer=ONE_TURN).detail
    assert "Bearer sk-secret" in json.dumps(server.headers)
    assert not any(b"sk-secret" in path.read_bytes() for path in Path().rglob("*.json"))
