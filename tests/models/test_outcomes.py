"""Every model call ends in one outcome, under each tool protocol."""

import json

import pytest

from helpers import json_lines
from helpers.replies import chat_reply, read
from helpers.runs import one_dialogue, play, report_of, says
from helpers.servers import Refusal, Silence, tool_call
from mmtau.models.protocols import ToolConfig

ONE_TURN = says("Hello.", "###STOP###")
CALL = '{"name": "calculate", "arguments": {"expression": "1+1"}}'
CALCULATE = ToolConfig([{"type": "function", "function": {"name": "calculate", "parameters": {}}}])


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (tool_call("calculate", {"expression": "1"}), "native_call"),
        (f"<tool_call>{CALL}</tool_call>", "text_call"),
        ("Hello.", "reply"),
        (tool_call("calculate", '{"expression": '), "unparsable_call"),
        ('<tool_call>{"name": "calculate", </tool_call>', "unparsable_call"),
        ({"content": None}, "empty"),
        (tool_call("calculate", '{"expression": ', finish_reason="length"), "cut_off"),
        (Silence(1), "never_finished"),
        (Refusal(400, "This model's maximum context length is 4096 tokens"), "context_overflow"),
        (Refusal(400), "rejected"),
        (Refusal(429, "insufficient_quota"), "rejected"),
        ((200, {"error": "no choices"}), "rejected"),
        (Refusal(429), "rate_limited"),
        (Refusal(502), "retries_used_up"),
        ({"content": "", "finish_reason": "error"}, "retries_used_up"),
        (tool_call("calculate", '{"a": ' + "[" * 250 + "]" * 250 + "}"), "unparsable_call"),
    ],
)
def test_a_call_ends_in_one_recorded_outcome(server, reply, outcome, impatient):
    agent = {"model": server.model("a", reply), "timeout": 0.3 if isinstance(reply, Silence) else 60}
    used = one_dialogue(agent=agent, customer=ONE_TURN).usage
    assert used["agent"].outcomes == {outcome: used["agent"].calls}


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"[TOOL_CALLS] [{CALL}]",
        f"```json\n{CALL}\n```",
        '<|python_tag|>{"name": "calculate", "parameters": {"expression": "1+1"}}',
        "<tool_call><function=calculate><parameter=expression>1+1</parameter></function></tool_call>",
    ],
)
def test_calls_are_found_in_the_forms_that_templates_teach(text):
    reply = chat_reply(text, CALCULATE)
    assert ([(c.name, c.arguments) for c in reply.calls], reply.text) == ([("calculate", {"expression": "1+1"})], "")


def test_json_that_names_no_tool_is_only_text():
    text = '{"name": "Ana", "zip": "19122"}'
    assert chat_reply(text, CALCULATE).text == text


def test_real_servers_replies_are_read_as_what_they_are():
    expected = {"tool_call": "native_call", "max_tokens_mid_tool_call": "cut_off", "empty_reply_by_stop": "empty"}
    answers = [answer for answer in json_lines("facts/server-answers.jsonl") if answer["case"] in expected]
    assert len(answers) == 6
    for answer in answers:
        assert read("chat", answer["body"], CALCULATE).outcome == expected[answer["case"]]


@pytest.mark.parametrize(
    ("protocol", "replies", "keys", "listed"),
    [
        ("native", [tool_call("calculate", {"expression": "1+1"}), "Two."], {"tools"}, False),
        ("both", [f"<tool_call>{CALL}</tool_call>", "Two."], {"tools"}, True),
        ("text", [f"<tool_call>{CALL}</tool_call>", "Two."], set(), True),
        (
            "constrained",
            [f'{{"action": {CALL}}}', '{"action": {"say": "Two."}}'],
            {"response_format", "max_tokens"},
            True,
        ),
    ],
)
def test_each_protocol_gives_the_same_dialogue_and_is_recorded(server, protocol, replies, keys, listed):
    run = play(task="cancel-1", agent=server.model("a", *replies), customer=ONE_TURN, tool_protocol=protocol)
    (dialogue,) = run.dialogues()
    (first, second) = server.requests
    assert (dialogue.events[1].name, dialogue.events[1].error, dialogue.events[2].said) == ("calculate", False, "Two.")
    assert first.keys() - {"model", "messages"} == keys
    assert ('"name": "calculate"' in first["messages"][0]["content"]) is listed
    assert dialogue.events[1].result in second["messages"][-1]["content"]
    assert run.manifest.serving["agent a"].tool_protocol == protocol


def test_fidelity_is_given_pooled_and_per_dialogue(server, mmtau):
    good = tool_call("calculate", {"expression": "1"})
    broken = tool_call("calculate", "{")
    agent = server.model("a", *[broken] * 9, "Hm.", good, "Hm.")
    run = play(task="cancel-1,cancel-2", agent=agent, customer=ONE_TURN, concurrency=1)
    fidelity = report_of(run).metrics["fidelity"]
    assert (fidelity.value, fidelity.mean_of_ratios) == (0.1, 0.5)
    assert "0.10 pooled over turns, 0.50 per dialogue" in mmtau("report", run.folder, "--all").out


def test_a_prompt_that_stops_growing_was_cut(server):
    def capped(request):
        return {"content": "I see.", "prompt_tokens": min(len(json.dumps(request)) // 4, 4200)}

    server.probes = True
    talker = says("Some more words. " * 40)
    dialogue = one_dialogue(agent=server.model("a", capped), customer=talker)
    assert (dialogue.ending, dialogue.scored) == ("context_overflow", False)
    assert 2 < dialogue.turns < 20


def test_compare_warns_when_agents_were_served_differently(server, mmtau):
    for protocol in ("native", "text"):
        play(limit=1, agent=server.model("a", "No."), max_turns=1, tool_protocol=protocol, out=protocol)
    assert "served differently" in mmtau("compare", "native", "text").out
