"""The doctor on what vLLM and SGLang are documented to answer. Neither runs without a GPU."""

import json

from helpers.servers import Refusal

CALL = '<tool_call>{"name": "get_order", "arguments": {"order_id": "W1"}}</tool_call>'
NO_PARSER = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'


def serve(server, owner, version_path, with_tools):
    def answer(request):
        tokens = len(json.dumps(request)) // 4
        last = request["messages"][-1]["content"]
        if tokens > 4096:
            return Refusal(400, "This model's maximum context length is 4096 tokens.")
        if "tools" in request and with_tools:
            return with_tools
        said = CALL if "order W" in last and "response_format" not in request else "OK"
        return {"content": said, "prompt_tokens": tokens}

    server.probes = True
    server.pages = {"/v1/models": {"data": [{"id": "m", "owned_by": owner}]}, version_path: {"version": "1.2.3"}}
    return server.model("m", answer)


def test_vllm_without_a_parser_refuses_tools(server, mmtau):
    model = serve(server, "vllm", "/version", Refusal(400, NO_PARSER))
    printed = mmtau("doctor", "--agent", model).out
    assert "on vLLM 1.2.3" in printed
    assert "Run with --tool-protocol text.\nFor native calls: Start it with --enable-auto-tool-choice" in printed
    assert "--tool-protocol text" in mmtau("run", "--agent", model, status=2).err


def test_sglang_without_a_parser_leaves_calls_as_text(server, mmtau):
    found = mmtau("doctor", "--agent", serve(server, "sglang", "/get_server_info", None), "--json").json
    assert (found["serving"]["server"], found["protocols"]["native"]) == ("SGLang", {"text_call": 3})
    assert "For native calls: Start it with --tool-call-parser." in found["advice"]
    assert "context of 16,000 tokens" in found["advice"][-1]


def test_tools_refused_in_mid_run_leave_dialogues_unscored_and_stop_the_run(server, mmtau):
    result = mmtau("run", "--agent", server.model("m", Refusal(400, NO_PARSER)), "--json", status=3)
    assert result.json["metrics"]["pass1"]["value"] is None
    assert 12 <= result.json["endings"]["server_rejected"] < 30
    assert "Stopped early" in result.err


def test_a_server_that_is_still_loading_is_checked_once_it_is_ready(server, mmtau):
    def drops_tools(request):
        tokens = len(json.dumps(request["messages"])) // 4
        return Refusal(503, "Loading model") if len(server.requests) < 5 else {"content": "OK", "prompt_tokens": tokens}

    server.probes = True
    assert "silently drops the tools" in mmtau("run", "--agent", server.model("m", drops_tools), status=2).err
