"""What a run costs, with cached, cache-writing and reasoning tokens."""

from datetime import UTC, datetime

import pytest

from helpers.judging import says_yes
from helpers.runs import play, says
from mmtau.models.prices import Price, listed_price
from mmtau.models.usage import Tokens


@pytest.mark.parametrize(
    ("name", "traits", "rates"),
    [
        ("openai/gpt-5.5", {}, (5, 30, 0.5, 0)),
        ("openai/gpt-5.6-terra", {"takes_breakpoints": True}, (2, None, 0.2, 2.5)),
        ("anthropic/claude-sonnet-4-6", {"maker": "anthropic"}, (3, 15, 0.3, 3.75)),
        ("gemini/gemini-2.5-flash", {"maker": "gemini"}, (0.3, 2.5, 0.03, 0)),
    ],
)
def test_cached_written_and_reasoning_tokens_are_priced_and_the_policy_is_cached(hosted, name, traits, rates):
    hosted.model(name.partition("/")[2], "I see.", thinks=300, **traits)
    run = play(domain="retail", limit=2, agent=name, customer=says("Hm."), max_turns=3, concurrency=1)
    used = [dialogue.usage["agent"] for dialogue in run.dialogues()]
    fresh, output, read, write = rates
    output = output or listed_price(name, {}).output
    cached, written, thought = (hosted.counted(what) for what in ("cached", "written", "thought"))
    expected = fresh * (hosted.counted("prompt") - cached - written) + read * cached + write * written
    expected += output * (hosted.counted("output") + thought)
    assert sum(u.cost for u in used) == pytest.approx(expected / 1e6)
    assert sum(u.reasoning_tokens for u in used) == thought == 1800
    assert [counts.cached > 0.9 * counts.prompt for _, counts in hosted.answered] == [False] + [True] * 5


def test_a_plan_is_priced_with_no_key_and_no_price(mmtau):
    planned = mmtau("run", "--dry-run", "--agent", "openai/gpt-5.5", "--limit", 10, "--json").json
    assert planned["cost"] > 1
    assert f"on {datetime.now(UTC).date()}" in planned["prices"]["openai/gpt-5.5"]["source"]


def test_a_budget_needs_no_price_and_the_run_dates_those_that_it_used(hosted, mmtau):
    hosted.model("gpt-5.5", "No.", thinks=1000)
    hosted.model("gpt-5.4-mini", says_yes)
    flags = ("--agent", "openai/gpt-5.5", "--judge", "openai/gpt-5.4-mini", "--max-turns", 1, "--json")
    report = mmtau("run", *flags, "--max-cost", 0.3, status=3).json
    assert 0.2 < sum(used["cost"] for used in report["usage"].values()) <= 0.3
    assert all("genai-prices" in serving["price"]["source"] for serving in report["serving"].values())


def test_the_users_price_wins(hosted):
    hosted.model("gpt-5.5", "No.")
    (dialogue,) = play(task="cancel-1", agent="openai/gpt-5.5", price="gpt-5.5=100/0/10", max_turns=2).dialogues()
    used = dialogue.usage["agent"]
    assert used.cache_read_tokens
    assert used.cost == pytest.approx((100 * used.input_tokens - 90 * used.cache_read_tokens) / 1e6)


@pytest.mark.parametrize("name", ["openai/gpt-99", "ollama/gpt-5.5", "gpt-5.5@http://127.0.0.1:1/v1", "azure/mine"])
def test_an_unknown_price_stays_unknown(name, mmtau):
    assert listed_price(name, {}) is None
    assert "is unknown" in mmtau("run", "--agent", name, "--max-cost", 1, status=2).err


def test_a_long_prompt_and_a_service_tier_have_their_own_rates():
    usual = listed_price("openai/gpt-5.5", {})
    assert usual.of(Tokens(272_001)) == pytest.approx(2 * usual.of(Tokens(272_000)), rel=1e-3)
    assert listed_price("openai/gpt-5.5", {"service_tier": "flex"}).input == usual.input / 2


def test_a_price_for_no_model_of_the_run_is_warned_of(service, mmtau):
    flags = ("run", "--agent", service.model("mine"), "--price", "mnie=1/1", "--limit", 1, "--max-turns", 1)
    assert "The price of 'mnie' is not used" in mmtau(*flags).err
    assert "'mnie' is not used" in mmtau(*flags, "--dry-run", "--json").json["notes"][0]


def test_a_budget_that_meets_an_unknown_cost_says_that(service, mmtau):
    flags = ("run", "--agent", service.model("m"), "--max-turns", 1, "--out", "r")
    mmtau(*flags, "--limit", 1)
    said = mmtau(*flags, "--limit", 2, "--price", "m=1/1", "--max-cost", 5, status=3).err
    assert "the cost of a dialogue is unknown" in said
    assert "is spent" not in said


def test_token_counts_that_do_not_add_up_never_make_a_cost_negative():
    assert Price.model_validate("10/10/0/0").of(Tokens(input=0, cache_read=1000)) == 0
