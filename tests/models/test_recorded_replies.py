"""Real replies of OpenAI, Azure, Anthropic, Gemini and OpenRouter, against what their SDKs and genai-prices read."""

import json
from datetime import UTC, datetime

import anthropic
import genai_prices
import openai
import pytest

from helpers import json_lines
from helpers.replies import read
from mmtau.models.apis import CODECS
from mmtau.models.apis.codec import Dialect, Request
from mmtau.models.endpoints import Endpoint
from mmtau.models.messages import UserMessage
from mmtau.models.prices import listed_price
from mmtau.models.protocols import ToolConfig
from mmtau.models.refusals import Refusal

ANY_TOOL = ToolConfig([{"type": "function", "function": {"name": "any", "parameters": {}}}])


@pytest.fixture(scope="module")
def recorded():
    rows = json_lines("providers/recorded.jsonl")
    assert len(rows) == 167
    return rows


def answered(recorded, api=None):
    return [row for row in recorded if row["status"] == 200 and api in (None, row["api"])]


def as_the_sdk_reads(api, body):
    """The text, and each tool call's id, name and arguments."""
    if api == "responses":
        reply = openai.types.responses.Response.construct(**body)
        calls = [item for item in reply.output if item.type == "function_call"]
        return reply.output_text, [(call.call_id, call.name, json.loads(call.arguments)) for call in calls]
    if api == "messages":
        blocks = anthropic.types.Message.construct(**body).content
        calls = [(block.id, block.name, block.input) for block in blocks if block.type == "tool_use"]
        return "".join(block.text for block in blocks if block.type == "text"), calls
    message = openai.types.chat.ChatCompletion.construct(**body).choices[0].message
    calls = [
        (c.id or "call_0", c.function.name, json.loads(c.function.arguments or "{}")) for c in message.tool_calls or ()
    ]
    return message.content or "", calls


def test_every_reply_is_read_to_its_text_and_tool_calls(recorded):
    assert len(answered(recorded)) == 159
    for row in answered(recorded):
        text, calls = as_the_sdk_reads(row["api"], row["response"])
        reply = read(row["api"], row["response"], ANY_TOOL)
        assert CODECS[row["api"]].failure_in(row["response"]) is None
        assert (reply.text, [(c.id, c.name, c.arguments) for c in reply.calls]) == (text.strip(), calls), row["case"]
        assert reply.outcome == ("native_call" if calls else "reply")
        assert reply.model == row["response"]["model"]


def usage_by_genai_prices(row):
    provider, flavour = ("anthropic", "default") if row["api"] == "messages" else ("openai", row["api"])
    body = row["response"] | {"model": "claude-opus-4-6" if provider == "anthropic" else "gpt-5.5"}
    return genai_prices.extract_usage(body, provider_id=provider, api_flavor=flavour).usage


def test_every_reply_is_read_to_its_usage(recorded):
    for row in answered(recorded):
        tokens = read(row["api"], row["response"]).tokens
        expected = usage_by_genai_prices(row)
        total = row["response"]["usage"].get("total_tokens", expected.input_tokens + expected.output_tokens)
        assert (tokens.input, tokens.input + tokens.output) == (expected.input_tokens, total), row["case"]
        assert tokens.cache_read == (expected.cache_read_tokens or 0)
        assert tokens.cache_write == (expected.cache_write_tokens or 0)
        assert tokens.reasoning <= tokens.output


def test_geminis_thinking_is_output(recorded):
    first = next(row for row in recorded if row["provider"] == "gemini")
    tokens = read("chat", first["response"]).tokens
    assert (tokens.input, tokens.output, tokens.reasoning) == (35, 74, 62)


def test_costs_are_those_of_genai_prices(recorded):
    priced = 0
    for row in (row for row in answered(recorded) if row["provider"] in ("openai", "anthropic", "azure")):
        model = row["response"]["model"]
        if price := listed_price(f"{row['provider']}/{model}", {}):
            usage = usage_by_genai_prices(row)
            expected = genai_prices.calc_price(
                usage, model, provider_id=row["provider"], genai_request_timestamp=datetime.now(UTC)
            )
            assert price.of(read(row["api"], row["response"]).tokens) == pytest.approx(float(expected.total_price))
            priced += 1
    assert priced > 130


def sent_back(api, body):
    request = Request("m", [UserMessage("Hi."), read(api, body, ANY_TOOL).message], {})
    written = CODECS[api].encode(request, Dialect(api))
    return written["input"][1:] if api == "responses" else written["messages"][1]


def test_reasoning_goes_back_unchanged(recorded):
    for row in answered(recorded, "responses"):
        assert sent_back("responses", row["response"]) == row["response"]["output"]
    for row in answered(recorded, "messages"):
        given = [block for block in row["response"]["content"] if block.get("text", ".").strip()]
        assert sent_back("messages", row["response"])["content"] == given
    signed = 0
    for row in answered(recorded, "chat"):
        given = row["response"]["choices"][0]["message"]
        for key in given.keys() & {"extra_content", "reasoning_details"}:
            assert sent_back("chat", row["response"])[key] == given[key]
            signed += 1
    assert signed == 7


def test_every_refusal_is_classed_and_shown_in_the_services_words(recorded):
    refused = [row for row in recorded if row["status"] != 200]
    assert len(refused) == 8
    for row in refused:
        said = row["response"]["error"]
        error = Refusal.read(row["status"], json.dumps(row["response"]), {}).explain(Endpoint("m", "url", None, None))
        assert error.fault == ("rate_limited" if row["status"] == 429 else "server_rejected")
        assert said["message"] in str(error)
        assert said.get("metadata", {}).get("raw", "") in str(error)
