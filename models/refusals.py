"""A service's refusal: read from its status, codes and body, and explained in its own words."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

from .endpoints import Endpoint
from .errors import Cause, ServerError, ServerFault
from .plain_json import object_at, storable
from .rate_limits import LONGEST_ASKED_WAIT, asked_wait, exceeds_limit
from .shutdowns import shutdown_of

MOST_WORDS_SHOWN = 600
_CODE_KEYS = ("code", "type", "status", "reason", "quotaId")

_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|spend_limit|billing_(not_active|hard_limit|error)")
_NO_CREDIT_WORDS = re.compile(
    r"credit balance is too low to access|reached your specified .{0,20}usage limits"
    r"|prepayment credits are depleted|^key limit exceeded"
)
_BAD_KEY = re.compile(r"api_key_invalid|invalid_api_key|authentication_error|unauthenticated|expiredtoken")
_BAD_KEY_WORDS = re.compile(r"api key (not valid|expired)|pass a valid api key|token .{0,40}expired")
_NO_MODEL = re.compile(r"model_not_found|model_decommissioned|model_deprecated|deploymentnotfound")
_NEEDS_RESPONSES = re.compile(r"v1/responses|use the responses api|not a chat model|operationnotsupported")
_NEEDS_CHAT = re.compile(r"not supported (with|in|by) the (responses api|v1/responses)")
_CAP_USED_UP = re.compile(r"(max_tokens|output limit) was reached")
_STALE_REASONING = re.compile(r"bound to a different conversation|invalid_encrypted_content|item with id 'rs_")
_FILTERED = re.compile(r"content_filter|content_policy|responsibleaipolicy|invalid_prompt|_policy(_violation)?\b")
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|prompt is too long|input is too long|input token count"
    r"|input tokens exceed|request_too_large"
)


@dataclass(frozen=True)
class Refusal:
    """What a service said when it refused a request, in the same form for every service."""

    status: int
    words: str
    """The service's message, with that of the service behind it."""
    codes: str = ""
    """Every code in the body, in lower case. A service's message often lacks them."""
    param: str = ""
    details: list[dict[str, Any]] = field(default_factory=list[dict[str, Any]])
    headers: Mapping[str, str] = field(default_factory=dict[str, str])

    @classmethod
    def read(cls, status: int, body: Any, headers: Mapping[str, str]) -> "Refusal":
        """`body` is text or its JSON, with or without the wrappers that Gemini and gateways put round an error."""
        errors = list(_errors_in(body))
        words = " ".join(dict.fromkeys(str(error["message"]) for error in errors if error.get("message")))
        details = [object_at(detail) for error in errors for detail in _listed(error.get("details"))]
        violations = [object_at(found) for detail in details for found in _listed(detail.get("violations"))]
        inner = [object_at(error, "innererror") for error in errors]
        codes = (part.get(key) for part in (*errors, *details, *violations, *inner) for key in _CODE_KEYS)
        return cls(
            status=status,
            words=storable(" ".join((words or str(body)).split())),
            codes=" ".join(dict.fromkeys(code.lower() for code in codes if isinstance(code, str))),
            param=str(errors[0].get("param") or ""),
            details=details + violations,
            headers=headers,
        )

    @classmethod
    def inside_200(cls, error: dict[str, Any], headers: Mapping[str, str]) -> "Refusal":
        """It was the service behind a gateway that failed, so only a limit and an empty account are taken as ours."""
        code = error.get("code")
        if code in (429, "rate_limit_exceeded"):
            return cls.read(429, error, headers)
        return cls.read(402 if code == 402 else 502, error, headers)

    @property
    def wait(self) -> float | None:
        """The seconds that the service asks for."""
        return asked_wait(self.headers, self.words, self.details)

    def explain(self, endpoint: Endpoint) -> ServerError:
        """As one of our errors, which says whether to try again, and what the user can do."""
        fault, cause = self._classify()
        said = endpoint.without_key(self.words)[:MOST_WORDS_SHOWN]
        label = endpoint.without_key(", ".join(filter(None, [str(self.status), self.codes, self.param])))[:200]
        message = f"{endpoint.url} refused ({label}): {said}"
        return ServerError(fault, message, self.status, cause=cause, fix=_fix(fault, cause, endpoint))

    def _classify(self) -> tuple[ServerFault, Cause | None]:
        words = self.words.lower()
        everything = f"{self.codes} {words}"
        if self.status == 429:
            return self._classify_limit(everything)
        if self.status == 402 or _NO_CREDIT.search(self.codes) or _NO_CREDIT_WORDS.search(words):
            return "no_credit", None
        if _FILTERED.search(self.codes) or "requires moderation" in words:
            return "filtered", None
        if _OVERFLOW.search(everything):
            return "context_overflow", None
        if self.status >= 500 or self.status in (408, 409):
            if "--jinja" in words:  # llama.cpp's refusal of tools
                return "server_rejected", None
            if "no_choices" in self.codes:
                return "server_unreachable", "no_choices"
            return "server_unreachable", None
        if self.status == 401 or _BAD_KEY.search(self.codes) or _BAD_KEY_WORDS.search(words):
            return "key_refused", None
        if cause := self._cause_of_rejection(everything):
            return "server_rejected", cause
        if (self.status in (404, 410) and self.param in ("", "model")) or _NO_MODEL.search(self.codes):
            return "model_unavailable", None
        return "server_rejected", None

    def _classify_limit(self, everything: str) -> tuple[ServerFault, Cause | None]:
        if _NO_CREDIT.search(everything) or _NO_CREDIT_WORDS.search(self.words.lower()):
            return "no_credit", None
        if exceeds_limit(self.words):
            return "rate_limited", "larger_than_limit"
        if "perday" in self.codes or (self.wait or 0) > LONGEST_ASKED_WAIT:
            return "quota_used_up", None
        return "rate_limited", None

    def _cause_of_rejection(self, everything: str) -> Cause | None:
        if _NEEDS_CHAT.search(everything):
            return "needs_chat"
        if _NEEDS_RESPONSES.search(everything):
            return "needs_responses"
        if self.status == 400 and _CAP_USED_UP.search(everything):
            return "cap_used_up"
        if "tool_use_failed" in self.codes:
            return "malformed_call"
        if _STALE_REASONING.search(everything):
            return "stale_reasoning"
        if exceeds_limit(self.words):
            return "larger_than_limit"
        return None


def _errors_in(body: Any) -> Iterator[dict[str, Any]]:
    """The error, and then the one that it passes on from upstream."""
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if listed := _listed(body):
        body = listed[0]
    inner = object_at(body).get("error") or object_at(body).get("detail") or body
    error = object_at(inner) or {"message": inner}
    yield error
    if upstream := object_at(error, "metadata").get("raw"):
        yield next(_errors_in(upstream))


def _listed(value: Any) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else []


def _fix(fault: ServerFault, cause: Cause | None, endpoint: Endpoint) -> str:
    if cause == "larger_than_limit":
        return "This one request is larger than the account's limit, so it can never be sent. Have the limit raised."
    match fault:
        case "no_credit":
            return "The account has no credit, or has reached its spending limit. Add credit, or raise the limit."
        case "key_refused":
            return f"Check the key in {endpoint.key_variable or 'the environment'}."
        case "quota_used_up":
            return "A quota is used up for hours. Go on when it has been renewed, or have it raised."
        case "model_unavailable":
            shutdown = shutdown_of(endpoint.model)
            if shutdown and shutdown.has_passed:
                return f"{endpoint.model} was retired on {shutdown.day}. Name another model."
            return "Check the model's name, that it is not retired, and the address, which usually ends in /v1."
        case _:
            return ""
