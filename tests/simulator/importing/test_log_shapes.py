"""One dialogue, written by each SDK's own types where Python has them, reads the same."""

import json
from pathlib import Path

import anthropic.types as claude
import botocore.session
import pytest
from botocore.validate import validate_parameters
from google.protobuf.json_format import MessageToDict
from langchain_core import messages as lc
from langchain_core.load import dumpd
from openai.types import responses
from openai.types.chat import ChatCompletionMessage
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from mmtau.simulator import Run

POLICY = "Get a yes first."
ASKS = "Close K42 and K43."
WAIT = "One moment."
ENDS = "K42 is closed."
SCHEMA = {"type": "object", "properties": {"account": {"type": "string"}}}
CALLS = [("a", {"account": "K42"}, "closed", False), ("b", {"account": "K43"}, "locked", True)]
EXPECTED = [
    ASKS,
    WAIT,
    ("close", {"account": "K42"}, "closed", False),
    ("close", {"account": "K43"}, "locked", True),
    ENDS,
]


def anthropic():
    blocks = [
        claude.ThinkingBlock(type="thinking", thinking="Hmm.", signature="s"),
        claude.TextBlock(type="text", text=WAIT),
        *(claude.ToolUseBlock(type="tool_use", id=key, name="close", input=given) for key, given, _, _ in CALLS),
    ]
    results = [
        claude.ToolResultBlockParam(
            type="tool_result", tool_use_id=key, content=[{"type": "text", "text": text}], is_error=failed
        )
        for key, _, text, failed in reversed(CALLS)
    ]
    messages = [
        {"role": "user", "content": ASKS},
        {"role": "assistant", "content": [block.model_dump() for block in blocks]},
        {"role": "user", "content": results},
    ]
    request = {
        "system": [{"type": "text", "text": POLICY}],
        "messages": messages,
        "tools": [{"name": "close", "input_schema": SCHEMA}],
    }
    return {"request": request, "response": {"role": "assistant", "content": [{"type": "text", "text": ENDS}]}}


def responses_api():
    def said(text):
        content = [responses.ResponseOutputText(type="output_text", text=text, annotations=[])]
        return responses.ResponseOutputMessage(
            id="m", type="message", role="assistant", status="completed", content=content
        )

    items = [
        responses.ResponseReasoningItem(id="r", type="reasoning", summary=[]),
        said(WAIT),
        responses.ResponseFunctionToolCall(
            id="fc", type="function_call", call_id="a", name="close", arguments='{"account": "K42"}'
        ),
        responses.ResponseFunctionToolCallOutputItem(
            id="o", type="function_call_output", call_id="a", output="closed", status="completed"
        ),
        responses.response_output_item.McpCall(
            id="b", type="mcp_call", server_label="s", name="close", arguments='{"account": "K43"}'
        ).model_copy(update={"error": "locked"}),
    ]
    asked = {"role": "user", "content": [{"type": "input_text", "text": ASKS}]}
    tools = [{"type": "function", "name": "close", "parameters": SCHEMA}, {"type": "web_search"}]
    given = [asked, *(item.model_dump(warnings=False) for item in items)]
    return {"instructions": POLICY, "input": given, "output": [said(ENDS).model_dump()], "tools": tools}


def bedrock():
    uses = [{"toolUse": {"toolUseId": key, "name": "close", "input": given}} for key, given, _, _ in CALLS]
    results = [
        {"toolResult": {"toolUseId": key, "content": [{"text": text}], "status": "error" if failed else "success"}}
        for key, _, text, failed in CALLS
    ]
    request = {
        "modelId": "m",
        "system": [{"text": POLICY}, {"cachePoint": {"type": "default"}}],
        "messages": [
            {"role": "user", "content": [{"text": ASKS}]},
            {
                "role": "assistant",
                "content": [{"reasoningContent": {"reasoningText": {"text": "Hmm."}}}, {"text": WAIT}, *uses],
            },
            {"role": "user", "content": results},
        ],
        "toolConfig": {"tools": [{"toolSpec": {"name": "close", "inputSchema": {"json": SCHEMA}}}]},
    }
    converse = botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse")
    validate_parameters(request, converse.input_shape)
    reply = {"output": {"message": {"role": "assistant", "content": [{"text": ENDS}]}}}
    return {"input": {"inputBodyJson": request}, "output": {"outputBodyJson": reply}}


def langchain():
    also_in_content = {"type": "tool_use", "id": "a", "name": "close", "input": {"account": "K42"}}
    calls = [{"id": key, "name": "close", "args": given} for key, given, _, _ in CALLS]
    return [
        lc.SystemMessage(POLICY),
        lc.HumanMessage(ASKS),
        lc.AIMessage([{"type": "text", "text": WAIT}, also_in_content], tool_calls=calls),
        *(
            lc.ToolMessage(text, tool_call_id=key, status="error" if failed else "success")
            for key, _, text, failed in CALLS
        ),
        lc.AIMessage(ENDS),
    ]


def ai_sdk():
    """As the SDK's reference gives ModelMessage."""
    calls = [
        {"type": "tool-call", "toolCallId": key, "toolName": "close", "input": given} for key, given, _, _ in CALLS
    ]
    results = [
        {
            "type": "tool-result",
            "toolCallId": key,
            "toolName": "close",
            "output": {"type": "error-text" if failed else "text", "value": text},
        }
        for key, _, text, failed in CALLS
    ]
    replies = [
        {
            "role": "assistant",
            "content": [{"type": "reasoning", "text": "Hmm."}, {"type": "text", "text": WAIT}, *calls],
        },
        {"role": "tool", "content": results},
        {"role": "assistant", "content": ENDS},
    ]
    return {"system": POLICY, "messages": [{"role": "user", "content": ASKS}], "response": {"messages": replies}}


def ai_sdk_ui():
    """As its reference gives UIMessage."""
    parts = [
        {"type": "step-start"},
        {"type": "text", "text": WAIT, "state": "done"},
        {
            "type": "tool-close",
            "toolCallId": "a",
            "state": "output-available",
            "input": {"account": "K42"},
            "output": "closed",
        },
        {
            "type": "dynamic-tool",
            "toolName": "close",
            "toolCallId": "b",
            "state": "output-error",
            "input": {"account": "K43"},
            "errorText": "locked",
        },
        {"type": "text", "text": ENDS},
    ]
    said = [
        ("system", [{"type": "text", "text": POLICY}]),
        ("user", [{"type": "text", "text": ASKS}]),
        ("assistant", parts),
    ]
    return [{"id": role, "role": role, "parts": parts} for role, parts in said]


def spans():
    def text(role, words):
        return {"role": role, "parts": [{"type": "text", "content": words}]}

    calling = text("assistant", WAIT)
    calling["parts"] += [
        {"type": "tool_call", "id": key, "name": "close", "arguments": given} for key, given, _, _ in CALLS
    ]
    results = [
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": key, "response": words}]}
        for key, _, words, _ in CALLS
    ]

    def chat(sent, returned, operation="chat"):
        lists = {
            "input.messages": sent,
            "output.messages": [returned],
            "system_instructions": text("system", POLICY)["parts"],
        }
        return {"gen_ai.operation.name": operation} | {
            f"gen_ai.{key}": json.dumps(value) for key, value in lists.items()
        }

    exporter = InMemorySpanExporter()
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("test")
    whole = chat([text("user", ASKS)], text("assistant", ENDS), "invoke_agent") | {"gen_ai.conversation.id": "c1"}
    with tracer.start_as_current_span("invoke_agent", attributes=whole):
        for attributes in (
            chat([text("user", ASKS)], calling),
            {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": "b", "error.type": "Locked"},
            {"http.request.method": "GET"},
            chat([text("user", ASKS), calling, *results], text("assistant", ENDS)),
        ):
            tracer.start_span("step", attributes=attributes).end()
    return exporter.get_finished_spans()[::-1]


SHAPES = {
    "anthropic": lambda: json.dumps(anthropic()),
    "responses": lambda: json.dumps(responses_api()),
    "bedrock": lambda: json.dumps(bedrock()),
    "langchain dicts": lambda: json.dumps(lc.messages_to_dict(langchain())),
    "langchain dumpd": lambda: json.dumps({"messages": dumpd(langchain())}),
    "langchain model_dump": lambda: json.dumps({"messages": [message.model_dump() for message in langchain()]}),
    "ai sdk": lambda: json.dumps(ai_sdk()),
    "ai sdk ui": lambda: json.dumps(ai_sdk_ui(), indent=2),
    "otel console": lambda: "\n".join(span.to_json() for span in spans()),
    "otlp": lambda: json.dumps(MessageToDict(encode_spans(spans()))),
}


def imported(mmtau, text):
    Path("log.json").write_text(text)
    printed = mmtau("import", "log.json", "--out", "r", "--irreversible", "close").out
    run = Run.open("r")
    (dialogue,) = run.dialogues()
    steps = [e.said if e.kind == "message" else (e.name, e.arguments, e.result, e.error) for e in dialogue.events]
    return run, steps, printed


@pytest.mark.parametrize("shape", SHAPES)
def test_every_word_and_tool_call_is_read(mmtau, shape):
    run, steps, _ = imported(mmtau, SHAPES[shape]())
    assert steps == EXPECTED
    assert (run.manifest.domains["imported"].policy, run.manifest.unread) == (POLICY, None)


@pytest.mark.parametrize("shape", ["anthropic", "responses", "bedrock"])
def test_a_tools_schema_is_kept(mmtau, shape):
    run, _, _ = imported(mmtau, SHAPES[shape]())
    assert [(tool.name, tool.parameters) for tool in run.manifest.domains["imported"].tools] == [("close", SCHEMA)]


def test_a_refusal_and_the_transcript_of_audio_are_words(mmtau):
    spoken = ChatCompletionMessage(
        role="assistant", audio={"id": "a", "data": "", "expires_at": 0, "transcript": "Hello."}
    )
    messages = [
        {"role": "user", "content": [{"type": "input_audio", "transcript": "Hi."}]},
        spoken.model_dump(),
        ChatCompletionMessage(role="assistant", refusal="I cannot.").model_dump(),
        {"role": "assistant", "content": [responses.ResponseOutputRefusal(type="refusal", refusal="No.").model_dump()]},
    ]
    assert imported(mmtau, json.dumps({"messages": messages}))[1] == ["Hi.", "Hello.", "I cannot.", "No."]


def test_what_cannot_be_read_is_named_in_the_dialogue_and_in_every_report(mmtau):
    messages = [
        {
            "role": "user",
            "content": [{"type": "text", "text": "This one."}, {"type": "image_url", "image_url": {"url": "x"}}],
        },
        {"role": "tool", "tool_call_id": "lost", "content": "ok"},
        {"role": "assistant", "content": "Done.", "tool_uses": [{"name": "close"}]},
    ]
    _, steps, printed = imported(mmtau, json.dumps({"messages": messages}))
    assert steps == ["This one. [not read: image_url]", "Done."]
    for text in (printed, mmtau("report", "r", "--json").json["notes"][0]):
        assert all(kind in text for kind in ("image_url (1)", "the key tooluses", "a tool result with no tool call"))


def test_a_tool_call_with_no_name_is_reported(mmtau):
    nameless = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"arguments": "{}"}}]}
    _, _, printed = imported(mmtau, json.dumps({"messages": [{"role": "user", "content": "Hi."}, nameless]}))
    assert "the name of a tool call (1)" in printed


def test_junit_shows_what_a_stopped_import_lacks(mmtau):
    log = {"messages": [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}]}
    Path("logs.jsonl").write_text("\n".join(json.dumps(log | {"id": name}) for name in "abc"))
    mmtau("import", "logs.jsonl", "--out", "r")
    next(Path("r/dialogues").iterdir()).unlink()
    mmtau("report", "r", "--junit", "j.xml", status=3)
    assert '<error message="1 are missing"' in Path("j.xml").read_text()


def test_spans_without_the_content_of_messages_are_refused(mmtau):
    span = {"context": {"trace_id": "1"}, "attributes": {"gen_ai.operation.name": "chat"}}
    Path("spans.json").write_text(json.dumps(span))
    assert "have no gen_ai.input.messages" in mmtau("import", "spans.json", "--out", "r", status=2).err
