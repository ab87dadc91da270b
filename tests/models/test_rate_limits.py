"""A rate limit slows a batch and loses nothing."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest

from helpers.judging import says_yes
from helpers.runs import agent, call, customer, one_dialogue, play, report_of, says, stored, written
from helpers.services import Bucket, Refused
from mmtau.models.pacing import Pacer
from mmtau.models.rate_limits import allowances_in, asked_wait

ONE_TURN = says("Hello.", "###STOP###")


def test_a_wait_is_read_in_each_form():
    assert asked_wait({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert asked_wait({"retry-after": "9"}) == 9
    assert asked_wait({"retry-after": formatdate(time.time() + 60, usegmt=True)}) == pytest.approx(60, abs=10)
    assert asked_wait({"retry-after": "soon"}) is None
    assert asked_wait({"retry-after": "1"}, "Please try again in 644ms. Visit us.") == 0.644
    assert asked_wait({}, "Please try again in 1m7.5s.") == 67.5
    assert asked_wait({}, "Please retry after 20 seconds.") == 20
    assert asked_wait({}, "Quota.", [{"retryDelay": "12.5s"}]) == 12.5


def test_the_limits_in_openais_and_anthropics_headers_are_read():
    full_at = (datetime.now(UTC) + timedelta(seconds=30)).isoformat().replace("+00:00", "Z")
    headers = {
        f"x-ratelimit-{k}-requests": v for k, v in {"limit": "500", "remaining": "499", "reset": "120ms"}.items()
    }
    stated = {"limit": "30000", "remaining": "15000", "reset": full_at}
    headers |= {f"anthropic-ratelimit-input-tokens-{key}": value for key, value in stated.items()}
    found = {str(allowance): 60 * allowance.refill_a_second for allowance in allowances_in(headers)}
    assert found == pytest.approx({"500 requests a minute": 500, "30,000 tokens a minute": 30_000}, rel=0.2)


@pytest.mark.parametrize(
    "bucket",
    [
        *({"limit": 30_000, "tells": tells} for tells in ("headers", "ms", "seconds", "body", "nowhere")),
        {"limit": 60, "unit": "requests", "tells": "gemini", "speed": 20},
    ],
    ids=lambda bucket: bucket["tells"],
)
def test_every_dialogue_is_scored_and_judged_under_a_limit_that_all_roles_share(service, mmtau, bucket):
    def any_role(asked):
        return says_yes(asked) if asked.schema else "Hm."

    bucket = Bucket(**{"speed": 120} | bucket)
    model = service.model("m", any_role, bucket=bucket)
    flags = ("--domain", "retail", "--limit", 8, "--max-turns", 3, "--timeout", 5, "--json")
    result = mmtau("run", "--agent", model, "--customer", model, "--judge", model, *flags)
    assert result.json["endings"] == {"turn_limit": 8}
    assert all(statuses == {"labelled": 8} for statuses in result.json["judge_modules"].values())
    assert bucket.taken > 1.5 * bucket.limit
    assert bucket.refusals < len(service.answered) * (0.25 if bucket.tells == "headers" else 2)
    assert "m is at its rate limit" in result.err


def test_progress_shows_the_limit_and_the_time_left(service, mmtau, monkeypatch):
    monkeypatch.setattr("mmtau.cli.printing.progress._SECONDS_BETWEEN_LINES", 0.5)
    model = service.model("m", "Hm.", bucket=Bucket(30_000, speed=60))
    said = mmtau("run", "--agent", model, "--domain", "retail", "--limit", 8, "--max-turns", 4).err
    assert " left; m is at its rate limit of 30,000 tokens a minute" in said


def test_waiting_uses_up_no_attempt_and_none_of_the_agents_time(service):
    refusal = Refused.by_openai("Rate limit reached.", 429, {"retry-after-ms": 150})
    model = service.model("m", [refusal] * 20 + ["Hello."])
    dialogue = one_dialogue(agent=model, customer=ONE_TURN, timeout=2)
    used = dialogue.usage["agent"]
    assert (dialogue.ending, used.outcomes, used.retries) == ("customer_done", {"reply": 1}, 20)
    assert used.seconds < 2


def test_an_http_agents_limit_uses_up_no_attempt_either(service):
    refusals = [Refused(429, {}, {"retry-after-ms": 150})] * 20

    def busy_at_first(*_):
        if refusals:
            raise refusals.pop()
        return {"text": "Hello."}, {}

    service.reply_to = busy_at_first
    dialogue = one_dialogue(agent=f"{service.root}/agent", customer=ONE_TURN)
    assert (dialogue.ending, dialogue.usage["agent"].seconds < 2) == ("customer_done", True)


def test_a_request_that_can_never_fit_says_so_at_once(service):
    bucket = Bucket(1500)
    dialogue = one_dialogue(agent=service.model("m", bucket=bucket), customer=ONE_TURN)
    assert (dialogue.ending, bucket.refusals) == ("rate_limited", 1)
    assert "Limit 1500, Requested" in dialogue.detail
    assert "can never be sent" in dialogue.detail


def test_a_limit_that_never_lets_a_request_through_is_given_up_on_and_holds_up_no_other(service, impatient):
    model = service.model("m", lambda asked: Refused(429, {}) if "roaming" in asked.system else "No.")
    dialogues = play(limit=1, agent=model, max_turns=2).dialogues()
    assert {d.scenario.domain: d.ending for d in dialogues} == {"retail": "turn_limit", "telecom": "rate_limited"}


def test_a_record_too_large_for_the_judges_limit_is_shortened(service):
    run = stored([written(customer("Hi."), call("get_order_details", result="x " * 20_000), agent("Done."))])
    report = report_of(run, service.model("j", says_yes, bucket=Bucket(5000, speed=600)))
    assert all(statuses == {"labelled": 1} for statuses in report.judge_modules.values())
    assert any("shortened" in note for note in report.notes)


def stating(unit, limit, remaining, reset):
    stated = {"limit": limit, "remaining": remaining, "reset": reset}
    return {f"x-ratelimit-{key}-{unit}": str(value) for key, value in stated.items()}


async def test_a_limit_that_is_full_again_holds_nothing_back():
    pacer = Pacer("m")
    first = await pacer.admit(pacer.place(), 100)
    second = await pacer.admit(pacer.place(), 100)
    pacer.answered(first, 100, stating("tokens", 30_000, 0, "60s"))
    waiting = asyncio.create_task(pacer.admit(pacer.place(), 10_000))
    await asyncio.sleep(0)
    assert pacer.slowdown().limit == "30,000 tokens a minute"
    pacer.answered(second, 100, stating("tokens", 30_000, 30_000, "0s"))
    assert pacer.slowdown() is None
    await waiting


async def test_a_daily_limit_is_called_that_and_a_wait_of_hours_is_left_to_the_service():
    pacer = Pacer("m")
    pacer.answered(await pacer.admit(pacer.place(), 100), 100, stating("tokens", 100_000, 0, "24h"))
    await asyncio.wait_for(pacer.admit(pacer.place(), 10_000), timeout=30)
    assert [str(limit) for limit in allowances_in(stating("requests", 1000, 0, "24h"))] == ["1,000 requests a day"]


@pytest.mark.parametrize("command", [("run", "--limit", 1, "--max-turns", 1), ("doctor",)])
def test_a_wait_during_the_first_check_is_told(service, mmtau, command):
    refusals = [Refused.by_openai("Rate limit reached.", 429, {"retry-after": 2})]
    reply_to = service.reply_to

    def busy_at_first(*request):
        if refusals:
            raise refusals.pop()
        return reply_to(*request)

    service.reply_to = busy_at_first
    assert "m is at its rate limit" in mmtau(*command, "--agent", service.model("m")).err
