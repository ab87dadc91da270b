"""What a service says of its rate limits, in its headers and in its refusals."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

LONGEST_ASKED_WAIT = 15 * 60.0
Unit = Literal["tokens", "requests"]
_HEADERS: tuple[tuple[Unit, str], ...] = (
    ("tokens", "x-ratelimit-{}-tokens"),
    ("requests", "x-ratelimit-{}-requests"),
    ("tokens", "anthropic-ratelimit-input-tokens-{}"),
    ("requests", "anthropic-ratelimit-requests-{}"),
)
_SECONDS_IN = {"ms": 0.001, "millisecond": 0.001, "s": 1, "second": 1, "m": 60, "minute": 60, "h": 3600, "hour": 3600}
_AMOUNT_OF_TIME = r"(\d+(?:\.\d+)?) ?(millisecond|second|minute|hour|ms|s|m|h)s?(?![a-z])"
_TRY_AGAIN = re.compile(rf"(?:try again|retry) (?:in|after) ((?:{_AMOUNT_OF_TIME} ?)+)", re.IGNORECASE)
_LIMIT_AND_REQUEST = re.compile(r"Limit:? (\d+),.*?Requested:? ~?(\d+)")
_OPENAI_LIMIT = re.compile(r"on ((?:input |output )?(?:tokens|requests)) per (min|day)\b.{0,12}Limit:? (\d+)")
_ANTHROPIC_LIMIT = re.compile(r"([\d,]*\d) ((?:input |output )?(?:tokens|requests)) per minute")


@dataclass(frozen=True, slots=True)
class Allowance:
    """One limit as it stood when a request arrived: a bucket that refills steadily."""

    unit: Unit
    limit: float
    remaining: float
    refill_a_second: float

    def __str__(self) -> str:
        is_daily = self.limit / self.refill_a_second > _SECONDS_IN["hour"]
        period = "day" if is_daily else "minute"
        return f"{self.limit:,.0f} {self.unit} a {period}"


def allowances_in(headers: Mapping[str, str]) -> list[Allowance]:
    """The limits that a reply's headers state.

    `headers` has its names in lower case. A limit counts only with the time that it takes to refill.
    """
    found: list[Allowance] = []
    for unit, name in _HEADERS:
        if name.format("reset") not in headers:
            continue
        with suppress(KeyError, ValueError):
            limit = float(headers[name.format("limit")])
            remaining = float(headers[name.format("remaining")])
            until_full = _seconds_until(headers[name.format("reset")])
            if 0 <= remaining < limit and until_full > 0:
                found.append(Allowance(unit, limit, remaining, (limit - remaining) / until_full))
            elif remaining > 0:  # it is full, or as good as full, which outdates what was stated before
                found.append(Allowance(unit, limit, remaining, math.inf))
    return found


def asked_wait(headers: Mapping[str, str], words: str = "", details: Sequence[dict[str, Any]] = ()) -> float | None:
    """The seconds that a service asks us to wait, from the most exact place that names them.

    Retry-After comes last, as it is rounded up.
    """
    exact = [_duration(str(detail["retryDelay"])) for detail in details if "retryDelay" in detail]
    if said := _TRY_AGAIN.search(words):
        exact.append(_duration(said[1]))
    with suppress(KeyError, ValueError):
        exact.append(float(headers["retry-after-ms"]) / 1000)
    if exact:
        return max(0, *exact)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def exceeds_limit(words: str) -> bool:
    """Whether a refusal says that this one request needs more than the whole limit."""
    sizes = _LIMIT_AND_REQUEST.search(words)
    return bool(sizes and int(sizes[2]) > int(sizes[1]))


def limit_named_in(words: str, details: Sequence[dict[str, Any]] = ()) -> str | None:
    """Such as `30,000 tokens a minute`, if a refusal says which limit was reached."""
    if named := _OPENAI_LIMIT.search(words):
        unit, per, amount = named.groups()
        period = "day" if per == "day" else "minute"
        return f"{int(amount):,} {unit} a {period}"
    if named := _ANTHROPIC_LIMIT.search(words):
        return f"{named[1]} {named[2]} a minute"
    for detail in details:
        quota = str(detail.get("quotaId"))
        if "PerMinute" in quota and str(detail.get("quotaValue")).isdecimal():
            unit = "tokens" if "Token" in quota else "requests"
            return f"{int(detail['quotaValue']):,} {unit} a minute"
    return None


def _duration(written: str) -> float:
    """Such as `1m7.5s`, `644ms` or `20 seconds`."""
    return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in re.findall(_AMOUNT_OF_TIME, written.lower()))


def _seconds_until(written: str) -> float:
    """OpenAI gives a duration, and Anthropic a time."""
    if "T" in written:
        return datetime.fromisoformat(written).timestamp() - time.time()
    return _duration(written)
