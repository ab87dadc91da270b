"""What a service's errors and odd replies lead to, and whose fault they are."""

import json
from itertools import count, cycle

import pytest

from helpers.judging import says_yes
from helpers.runs import one_dialogue, play, report_of, says
from helpers.servers import free_port
from helpers.services import Refused, Says, Service, Tunnel
from mmtau.inputs import InputError

ONE_TURN = says("Hello.", "###STOP###")
SUM = ("calculate", {"expression": "1+1"})
QUOTA = "You exceeded your current quota, please check your plan and billing details."
NO_CREDIT = Refused.by_openai(QUOTA, 429, type="insufficient_quota", code="insufficient_quota")
DAILY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}, {"retryDelay": "20s"}]


pytestmark = pytest.mark.usefixtures("impatient")


@pytest.mark.parametrize(
    ("refusal", "ending", "fix"),
    [
        (NO_CREDIT, "no_credit", "Add credit"),
        (Refused.by_openai("Spent.", 429, code="project_spend_limit_exceeded"), "no_credit", "raise the limit"),
        (Refused.by_anthropic("Your credit balance is too low to access the API."), "no_credit", "Add credit"),
        (Refused(200, {"error": {"code": 402, "message": "Insufficient credits"}}), "no_credit", "Add credit"),
        (Refused(403, {"error": {"code": 403, "message": "Key limit exceeded."}}), "no_credit", "raise the limit"),
        (Refused.by_gemini("Your prepayment credits are depleted.", 429), "no_credit", "Add credit"),
        (Refused.by_openai("Incorrect API key.", 401, code="invalid_api_key"), "key_refused", "MMTAU_API_KEY"),
        (Refused.by_gemini("Not valid.", details=[{"reason": "API_KEY_INVALID"}]), "key_refused", "Check the key"),
        (Refused.by_openai("It has been deprecated.", 404, code="model_not_found"), "model_unavailable", "retired"),
        (Refused.by_anthropic("model: m", 404, "not_found_error"), "model_unavailable", "retired"),
        (Refused.by_gemini(QUOTA, 429, "RESOURCE_EXHAUSTED", DAILY), "quota_used_up", "renewed"),
    ],
)
def test_lost_access_stops_the_run_at_once_with_the_fix_and_the_run_resumes(service, mmtau, refusal, ending, fix):
    agent = service.model("m", ["No."] * 5 + [refusal])
    flags = ("run", "--agent", agent, "--limit", 10, "--max-turns", 1, "--concurrency", 1, "--out", "r", "--json")
    stopped = mmtau(*flags, status=3)
    assert stopped.json["endings"] == {"turn_limit": 5, ending: 1, "not_run": 14}
    assert stopped.json["usage"]["agent"]["retries"] == 0
    assert fix in stopped.err
    service.model("m", "No.")
    assert mmtau(*flags).json["batch"] == {"new": 15, "reused": 5}


def test_no_credit_is_told_before_a_batch_after_one_request(service, mmtau):
    agent = service.model("m", refuses_all=NO_CREDIT)
    said = mmtau("run", "--agent", agent, status=2).err
    assert (QUOTA in said, "insufficient_quota" in said, "Add credit" in said) == (True, True, True)
    assert len(service.received) == 1


def test_a_judge_with_no_credit_stops_the_run_and_the_judging(service, mmtau):
    judge = service.model("j", NO_CREDIT)
    stopped = mmtau("run", "--judge", judge, "--concurrency", 1, "--out", "r", "--json", status=3)
    assert stopped.json["batch"]["new"] == 1
    assert "The judge j cannot go on" in stopped.err
    assert "Add credit" in mmtau("judge", "r", "--judge", judge, status=2).err
    service.model("j", says_yes)
    mmtau("judge", "r", "--judge", judge)


def test_a_wrong_key_is_named_and_never_shown(hosted, mmtau, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-wrong")
    said = mmtau("run", "--agent", "anthropic/claude", status=2).err
    assert "Incorrect API key provided: [key]" in said
    assert "Check the key in ANTHROPIC_API_KEY" in said


def test_a_retired_model_says_when_it_ended(hosted, mmtau):
    assert "gpt-5 was retired on 2026-12-11" in mmtau("run", "--agent", "openai/gpt-5", status=2).err


def test_an_announced_end_is_warned_of(hosted, mmtau):
    hosted.model("gpt-4.1")
    hosted.model("gpt-5.5", shutdown="2099-01-01")
    players = ("--agent", "openai/gpt-4.1", "--customer", "openai/gpt-5.5")
    said = mmtau("run", *players, "--limit", 1, "--max-turns", 1).err
    assert "shut down on 2027-01-14" in said
    assert "gpt-5.5 is to be shut down on 2099-01-01" in said
    planned = mmtau("run", *players, "--channel", "voice", "--tts", "openai/tts-1#nova", "--dry-run", "--json").json
    assert [note.split()[0] for note in planned["notes"]] == ["gpt-4.1", "tts-1"]


UPSTREAM = json.dumps({"error": {"message": "prompt is too long: 300000 tokens"}})


@pytest.mark.parametrize(
    ("refusal", "ending", "words"),
    [
        (Refused.by_gemini("Too many states."), "server_rejected", "(400, invalid_argument): Too many states."),
        (Refused.by_gemini("The input token count (9) exceeds the maximum."), "context_overflow", "token count (9)"),
        (Refused.by_openai("Input tokens exceed the configured limit."), "context_overflow", "configured limit"),
        (Refused.by_openai("Too much.", code="context_length_exceeded"), "context_overflow", "Too much."),
        (
            Refused(400, {"error": {"message": "Provider error", "metadata": {"raw": UPSTREAM}}}),
            "context_overflow",
            "300000",
        ),
        (Refused.by_openai("It was filtered.", code="content_filter"), "filtered", "It was filtered."),
        (Refused.by_anthropic("Overloaded", 529, "overloaded_error"), "server_unreachable", "Overloaded"),
        (Refused.by_openai("The team's limit was reached.", 403), "server_rejected", "limit was reached"),
        (Refused.by_openai("No such file.", 404, param="input"), "server_rejected", "No such file."),
        (Refused(502, "<h1>Bad gateway</h1>"), "server_unreachable", "Bad gateway"),
        (Refused(400, {"detail": [{"input": "insufficient_quota"}]}), "server_rejected", "insufficient_quota"),
    ],
)
def test_an_error_is_classed_by_its_status_code_and_body_and_keeps_its_words(service, refusal, ending, words):
    dialogue = one_dialogue(agent=service.model("m", refusal), customer=ONE_TURN)
    assert (dialogue.ending, dialogue.scored) == (ending, False)
    assert words in dialogue.detail


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("chat", {"error": {"code": 502, "message": "Upstream failed"}}),
        ("chat", {"error": {"code": 429, "message": "Upstream is rate-limited"}}),
        ("chat", {"choices": None}),
        ("responses", {"status": "failed", "error": {"code": "server_error", "message": "Oops"}, "output": []}),
    ],
)
def test_an_error_inside_a_200_is_tried_again(service, api, body):
    numbers = count()
    agent = service.model("m", lambda _: Refused(200, body) if next(numbers) % 10 == 0 else "No.")
    dialogues = list(play(limit=2, agent=agent, api=api, max_turns=5).dialogues())
    assert all(dialogue.scored for dialogue in dialogues)
    assert sum(dialogue.usage["agent"].retries for dialogue in dialogues) >= 2


@pytest.mark.parametrize(
    ("api", "malformed"),
    [
        ("chat", Says(finish="malformed")),
        (
            "chat",
            Refused(200, {"choices": [{"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}]}),
        ),
        ("chat", Refused.by_openai("Failed to call a function.", code="tool_use_failed")),
        ("messages", Says(calls=[SUM], finish="malformed")),
    ],
)
def test_a_malformed_call_is_the_agents_and_lowers_fidelity(service, api, malformed):
    replies = cycle([malformed, Says(calls=[SUM]), "Two."])
    run = play(task="cancel-1", agent=service.model("m", lambda _: next(replies)), api=api, customer=ONE_TURN)
    report = report_of(run)
    assert report.usage["agent"].outcomes == {"malformed_call": 1, "native_call": 1, "reply": 1}
    assert report.metrics["fidelity"].value == 0.5
    assert one_dialogue(agent=service.model("n", malformed), api=api, customer=ONE_TURN).ending == "agent_unusable"


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_a_filtered_reply_is_paid_for_and_fails_nobody(service, api):
    agent = {"model": service.model("m", Says("Half a", finish="filtered")), "price": "1/1"}
    run = play(task="cancel-1", agent=agent, api=api, customer=ONE_TURN)
    report = report_of(run)
    assert (report.endings, report.dialogues.scored) == ({"filtered": 1}, 0)
    assert report.usage["agent"].outcomes == {"filtered": 1}
    assert report.usage["agent"].cost > 0


def test_a_cap_that_reasoning_uses_up_is_a_reply_cut_off_even_as_an_error(service):
    agent = {"model": service.model("m", thinks=500, cap_is_an_error=True), "params": {"max_tokens": 100}}
    dialogue = one_dialogue(agent=agent, customer=ONE_TURN)
    assert (dialogue.ending, dialogue.usage["agent"].outcomes) == ("agent_unusable", {"cut_off": 3})


def test_a_tool_call_that_anthropic_cuts_off_is_not_run(service):
    agent = service.model("m", [Says(calls=[("calculate", {})], finish="cut_off"), "Hello."])
    assert [event.kind for event in one_dialogue(agent=agent, api="messages", customer=ONE_TURN).events] == [
        "message"
    ] * 2


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
@pytest.mark.parametrize(("with_the_call", "said"), [("", "It is two."), ("I will add it up.", "I will add it up.")])
def test_silence_after_a_tool_result_does_not_fail_the_agent(service, api, with_the_call, said):
    def silent_after_a_result(asked):
        role, text = asked.messages[-1]
        if role == "tool":
            return ""
        return Says(with_the_call, [SUM]) if text == "Hello." else "It is two."

    dialogue = one_dialogue(agent=service.model("m", silent_after_a_result), api=api, customer=ONE_TURN)
    assert (dialogue.ending, dialogue.events[-1].said) == ("customer_done", said)
    assert dialogue.usage["agent"].outcomes["empty"] == 1


def test_silence_after_a_result_that_was_given_as_text_is_mended_too(service):
    def silent_after_a_result(asked):
        last = asked.messages[-1][1]
        if last == "Hello.":
            return '<tool_call>{"name": "calculate", "arguments": {"expression": "1+1"}}</tool_call>'
        return "" if "<tool_response>" in last else "It is two."

    dialogue = one_dialogue(agent=service.model("m", silent_after_a_result), tool_protocol="text", customer=ONE_TURN)
    assert (dialogue.ending, dialogue.events[-1].said) == ("customer_done", "It is two.")


def test_reasoning_that_another_deployment_cannot_read_is_left_out_once_and_counted(service):
    unreadable = Refused.by_openai("The encrypted content could not be verified.", code="invalid_encrypted_content")
    agent = service.model("m", ["One.", unreadable, "Two."], thinks=10)
    dialogue = one_dialogue(agent=agent, api="responses", customer=says("Hm."), max_turns=3)
    assert (dialogue.ending, dialogue.usage["agent"].reasoning_resets) == ("turn_limit", 1)
    assert all(asked.body["include"] for asked in service.asked_of("m"))


def test_one_refusal_does_not_stop_a_judge_from_using_a_schema_that_has_worked(service):
    numbers = count()
    judge = service.model("j", lambda asked: Refused.by_openai("Oops.") if next(numbers) == 3 else says_yes(asked))
    report_of(play(limit=2), judge)
    assert sum(asked.schema is None for asked in service.asked_of("j")) == 1


def test_headers_meant_for_anthropic_go_to_no_other_server(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway-Key: hunter2")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "hunter2")
    with pytest.raises(InputError):
        play(agent=f"absent@{server.url}/messages")
    assert server.headers
    assert "hunter2" not in str(server.headers)


def test_a_gateway_that_leaves_cached_tokens_out_is_no_overflow_and_has_no_known_cost(service):
    agent = {"model": service.model("m", "I see.", omits_cached=True), "price": "1/1"}
    dialogue = one_dialogue(agent=agent, customer=says("Hm."), max_turns=4)
    assert (dialogue.ending, dialogue.usage["agent"].outcomes) == ("turn_limit", {"reply": 4})
    assert dialogue.usage["agent"].cost is None


@pytest.mark.parametrize("with_total", [False, True])
def test_cached_tokens_that_a_gateway_gives_apart_are_added(service, with_total):
    def apart(asked):
        usage = {"prompt_tokens": 20 * len(asked.messages), "completion_tokens": 5, "cache_read_input_tokens": 4000}
        usage |= {"total_tokens": sum(usage.values())} if with_total else {}
        return Refused(200, {"choices": [{"message": {"content": "I see."}}], "usage": usage})

    used = one_dialogue(agent=service.model("m", apart), customer=says("Hm."), max_turns=2).usage["agent"]
    assert (used.input_tokens, used.cache_read_tokens, used.output_tokens) == (8120, 8000, 10)


@pytest.mark.parametrize("agent", ["m@{root}/v1", "m@{root}/v1/messages", "{root}/agent"])
def test_a_bad_certificate_is_called_that(certificate, mmtau, agent):
    with Service(certificate) as untrusted:
        said = mmtau("run", "--agent", agent.format(root=untrusted.root), status=2).err
    assert "is not trusted: self-signed certificate" in said.replace("self signed", "self-signed")
    assert "SSL_CERT_FILE" in said
    assert "Start the" not in said


def test_an_https_agent_is_reached_through_the_proxy(hosted):
    hosted.reply_to = lambda *_: ({"text": "Hello."}, {})
    assert one_dialogue(agent="https://agent.test/turn", customer=ONE_TURN).events[-1].said == "Hello."


@pytest.mark.parametrize("agent", ["openai/gpt-5.5", "https://agent.test/turn"])
def test_a_proxy_that_refuses_or_is_down_is_named_without_its_password(hosted, monkeypatch, agent):
    with Tunnel(hosted.port, status=407) as refusing:
        for proxy in (refusing.url, f"http://127.0.0.1:{free_port()}"):
            monkeypatch.setenv("HTTPS_PROXY", proxy.replace("://", "://me:hunter2@"))
            with pytest.raises(InputError, match=f"through the proxy {proxy.removeprefix('http://')}") as raised:
                play(agent=agent)
            assert "hunter2" not in str(raised.value)
