"""Which API a model is asked through, and that each carries a whole dialogue."""

import json
from pathlib import Path

import pytest

from helpers import built_in, task_of
from helpers.judging import says_yes
from helpers.runs import one_dialogue, play, report_of, says
from helpers.services import Says
from mmtau.inputs import InputError

CANCEL = ("cancel_pending_order", task_of(built_in("retail"), "cancel-1").actions[-1].arguments)
SUM = ("calculate", {"expression": "1+1"})
TWO_TURNS = says("Cancel it.", "Yes. ###STOP###")
ONE_TASK = ("--domain", "retail", "--task", "cancel-1", "--max-turns", 1)


def cancels():
    return [Says("One moment.", [SUM, SUM]), "Shall I go ahead?", Says(calls=[CANCEL]), "Done."]


def passes_through(service, agent, **settings):
    """The API that the run records, which must be the one that carried the dialogue."""
    run = play(domain="retail", task="cancel-1", agent=agent, customer=TWO_TURNS, **settings)
    (dialogue,) = run.dialogues()
    (serving,) = run.manifest.serving.values()
    assert dialogue.outcome and dialogue.outcome.passed, dialogue.detail
    assert dialogue.usage["agent"].outcomes == {"native_call": 2, "reply": 2}
    assert {asked.api for asked, _ in service.answered} == {serving.api}
    return serving.api


@pytest.mark.parametrize(
    ("name", "traits", "api"),
    [
        ("openai/gpt-5.5", {"thinks": 30, "refuses_max_tokens": True}, "responses"),
        ("openai/gpt-6-astra", {"thinks": 30, "takes_breakpoints": True, "tools_need_responses": True}, "responses"),
        ("openai/gpt-4.1", {}, "responses"),
        ("anthropic/claude-opus-5", {"maker": "anthropic", "thinks": 30}, "messages"),
        ("gemini/gemini-3-pro", {"maker": "gemini", "thinks": 30}, "chat"),
        ("openrouter/anthropic/claude-opus-5", {}, "chat"),
    ],
)
def test_each_provider_plays_a_dialogue_and_gets_its_reasoning_back(hosted, name, traits, api):
    hosted.model(name.partition("/")[2], cancels(), **traits)
    assert passes_through(hosted, name) == api
    if traits.get("thinks"):
        last = json.dumps(hosted.received[-1][1])
        assert sum(last.count(f'"{key}"') for key in ("encrypted_content", "signature", "thought_signature")) == 3
    assert not any(hosted.key.encode() in path.read_bytes() for path in Path().rglob("*.json"))


@pytest.mark.parametrize("traits", [{"tools_need_responses": True}, {"apis": ("responses",)}])
def test_a_model_whose_tools_need_the_responses_api_gets_it_with_its_reasoning_on(service, traits):
    agent = {"model": service.model("m", cancels(), thinks=30, **traits), "params": {"reasoning_effort": "high"}}
    assert passes_through(service, agent) == "responses"
    assert all(asked.body["reasoning"] == {"effort": "high"} for asked in service.asked_of("m"))
    assert '"none"' not in json.dumps(service.received)


def test_a_server_with_only_chat_completions_works_behind_openais_variable(service, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", service.url)
    service.model("gpt-6-sol", cancels(), apis=("chat",))
    assert passes_through(service, "openai/gpt-6-sol") == "chat"
    assert {path for path, _ in service.received} == {"/v1/chat/completions"}


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
@pytest.mark.parametrize("how", ["role", "experiment", "address"])
def test_an_api_can_be_forced(service, api, how):
    model = service.model("m", cancels())
    path = {"chat": "chat/completions"}.get(api, api)
    agent = {"role": {"model": model, "api": api.upper()}, "experiment": model, "address": f"{model}/{path}"}[how]
    assert passes_through(service, agent, api=api if how == "experiment" else None) == api


def test_a_forced_api_is_never_left(service, mmtau):
    model = service.model("m", tools_need_responses=True)
    said = mmtau("run", "--agent", model, "--api", "chat", status=2).err
    assert "Function tools with reasoning_effort are not supported" in said
    assert "--api responses" in said
    assert "--tool-protocol" not in said


def test_a_param_that_only_chat_completions_have_is_never_left_out(hosted):
    hosted.model("gpt-5.5", cancels())
    assert passes_through(hosted, {"model": "openai/gpt-5.5", "params": {"seed": 7}}) == "chat"
    hosted.model("gpt-6-sol", tools_need_responses=True)
    with pytest.raises(InputError, match="which has no seed"):
        play(agent={"model": "openai/gpt-6-sol", "params": {"seed": 7}})


def test_params_written_for_chat_completions_reach_the_messages_api(hosted):
    hosted.model("claude", cancels(), maker="anthropic")
    params = {"max_completion_tokens": 500, "stop": "END", "reasoning_effort": "low", "parallel_tool_calls": False}
    assert passes_through(hosted, {"model": "anthropic/claude", "params": params}) == "messages"
    sent = hosted.received[-1][1]
    assert (sent["max_tokens"], sent["stop_sequences"], sent["output_config"]) == (500, ["END"], {"effort": "low"})
    assert sent["tool_choice"] == {"type": "auto", "disable_parallel_tool_use": True}


def test_a_budget_of_thinking_fits_under_the_cap(hosted):
    hosted.model("claude", cancels(), maker="anthropic", thinks=30)
    thinking = {"type": "enabled", "budget_tokens": 20_000}
    assert passes_through(hosted, {"model": "anthropic/claude", "params": {"thinking": thinking}}) == "messages"


def test_a_resumed_run_keeps_its_api(hosted, mmtau):
    hosted.model("gpt-5.5")
    flags = ("run", *ONE_TASK, "--agent", "openai/gpt-5.5", "--out", "r", "--json")
    mmtau(*flags, "--api", "chat")
    assert mmtau(*flags, "--trials", 2).json["serving"]["agent openai/gpt-5.5"]["api"] == "chat"
    assert "was chat, and is now responses" in mmtau(*flags, "--trials", 3, "--api", "responses", status=2).err
    assert {asked.api for asked, _ in hosted.answered} == {"chat"}


AZURE = "https://shop.openai.azure.com"
BY_DEPLOYMENT = "/openai/deployments/support/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(
    ("name", "environment", "path"),
    [
        ("azure/support", {"AZURE_OPENAI_ENDPOINT": f"{AZURE}/"}, "/openai/v1/chat/completions"),
        ("azure/support", {"AZURE_OPENAI_ENDPOINT": f"{AZURE}/openai/v1/"}, "/openai/v1/chat/completions"),
        ("azure/support", {"AZURE_OPENAI_ENDPOINT": AZURE, "OPENAI_API_VERSION": "2024-10-21"}, BY_DEPLOYMENT),
        ("azure/support", {"AZURE_OPENAI_ENDPOINT": AZURE + BY_DEPLOYMENT}, BY_DEPLOYMENT),
        (f"support@{AZURE}/openai/deployments/support?api-version=2024-10-21", {}, BY_DEPLOYMENT),
        (f"support@{AZURE}/openai/v1", {}, "/openai/v1/chat/completions"),
    ],
)
@pytest.mark.parametrize("needs_responses", [False, True])
def test_azure_works_in_both_forms_of_its_address(hosted, monkeypatch, name, environment, path, needs_responses):
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    hosted.model("support", cancels(), refuses_max_tokens=True, tools_need_responses=needs_responses)
    passes_through(hosted, name)
    assert hosted.received[-1][0] == ("/openai/v1/responses" if needs_responses else path)


def test_azures_key_goes_to_no_other_server(service, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", service.key)
    service.model("support")
    service.needs_key = True
    with pytest.raises(InputError, match="Incorrect API key provided: none"):
        play(agent=f"support@{service.root}/openai/deployments/support?api-version=2024-10-21")


@pytest.mark.parametrize("params", [{}, {"max_tokens": 300}])
def test_a_proxy_that_refuses_max_tokens_gets_the_same_cap_under_its_new_name(service, params):
    agent = {"model": service.model("m", cancels(), refuses_max_tokens=True), "params": params}
    assert passes_through(service, agent) == "chat"
    assert service.asked_of("m")[-1].body.get("max_completion_tokens") == params.get("max_tokens")


def uses_a_tool(asked):
    if asked.schema and "colour" in asked.schema["properties"]:
        return '{"colour": "mauve"}'
    if "forty" in asked.messages[-1][1]:
        return "one, two, " * 50
    return Says(calls=[("get_order", {"order_id": "W1"})]) if asked.tools else "Hello."


@pytest.mark.parametrize(
    "traits",
    [{"cap_is_an_error": True}, {}, {"tools_need_responses": True, "cap_is_an_error": True}, {"maker": "gemini"}],
)
def test_a_probe_that_is_spent_on_reasoning_finds_no_fault(service, mmtau, traits):
    model = service.model("m", uses_a_tool, thinks=500, **traits)
    found = mmtau("doctor", "--agent", model, "--json").json
    assert [finding["question"] for finding in found["findings"] if finding["fine"] is False] == []
    assert any(finding["detail"].startswith("yes: they add") for finding in found["findings"])
    assert found["protocols"]["native"] == {"native_call": 3}
    assert found["advice"] == ["Run with --tool-protocol native."]
    service.model("m", cancels(), thinks=500, **traits)
    service.answered.clear()
    passes_through(service, model)


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_the_constrained_protocol_works_under_anthropics_strict_schemas(hosted, api):
    actions = [{"say": "Shall I?"}, {"name": CANCEL[0], "arguments": CANCEL[1]}, {"say": "Done."}]
    hosted.model("claude", [json.dumps({"action": action}) for action in actions], maker="anthropic")
    agent = {"model": "anthropic/claude", "api": api, "tool_protocol": "constrained"}
    assert one_dialogue(agent=agent, customer=TWO_TURNS).outcome.passed
    assert all(asked.schema for asked in hosted.asked_of("claude"))


def test_a_grammar_too_large_for_the_constrained_protocol_stops_the_run_before_it_starts(hosted, mmtau):
    hosted.model("claude", maker="anthropic", largest_schema=30)
    said = mmtau("run", "--agent", "anthropic/claude", "--tool-protocol", "constrained", status=2).err
    assert "The compiled grammar is too large" in said


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_a_judge_whose_schema_is_refused_without_being_named_is_asked_without_it(hosted, api):
    hosted.model("claude", says_yes, maker="anthropic", largest_schema=3)
    report = report_of(play(domain="retail", limit=3), {"model": "anthropic/claude", "api": api})
    assert all(statuses == {"labelled": 3} for statuses in report.judge_modules.values())
    assert report.serving["judge"].api == api


def test_thinking_that_is_tied_to_an_old_profile_is_dropped_openly(hosted):
    hosted.model("claude", "I see.", maker="anthropic", thinks=30)
    hosted.model("profiler", "A novice.", maker="anthropic")
    players = {"agent": "anthropic/claude", "profiler": "anthropic/profiler", "customer": says("Hm.")}
    run = play(task="cancel-1", injection="context", max_turns=5, **players)
    (dialogue,) = run.dialogues()
    assert (dialogue.ending, dialogue.usage["agent"].reasoning_resets) == ("turn_limit", 1)
    assert json.dumps(hosted.asked_of("claude")[-1].body).count('"signature"') == 2
    assert any("had refused: 1" in note for note in report_of(run).notes)


def test_a_broken_call_goes_back_repaired_beside_its_reasoning(service):
    agent = service.model("m", [Says(calls=[("calculate", '{"expr')]), "Sorry."], thinks=30)
    dialogue = one_dialogue(agent=agent, api="responses", customer=says("Hi.", "###STOP###"))
    assert (dialogue.ending, dialogue.events[1].arguments) == ("customer_done", '{"expr')


@pytest.mark.parametrize("api", ["responses", "messages"])
@pytest.mark.parametrize("protocol", ["native", "text"])
def test_a_call_written_as_text_is_run_through_any_api(service, api, protocol):
    written = f"<tool_call>{json.dumps({'name': SUM[0], 'arguments': SUM[1]})}</tool_call>"
    agent = service.model("m", [written, "Two."], thinks=30)
    dialogue = one_dialogue(agent=agent, api=api, tool_protocol=protocol, customer=says("Hi.", "###STOP###"))
    assert dialogue.usage["agent"].outcomes == {"text_call": 1, "reply": 1}


def test_a_judge_goes_on_through_the_api_that_it_began_with(service, mmtau):
    judge = service.model("j", says_yes)
    mmtau("run", "--limit", 1, "--out", "r")
    mmtau("judge", "r", "--judge", judge, "--api", "Responses")
    mmtau("run", "--limit", 2, "--out", "r", "--judge", judge)
    assert {asked.api for asked in service.asked_of("j")} == {"responses"}
