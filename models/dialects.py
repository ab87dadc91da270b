"""Which API a model is asked through, and in which form. A server's refusal can teach us another."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .apis import CODECS
from .apis.codec import Dialect, Request, Sdk
from .endpoints import Endpoint
from .errors import ServerError
from .messages import Api

_GPT_VERSION = re.compile(r"gpt-(\d)(?:\.(\d+))?(?!\d)")
_FIRST_GPT_WITH_CACHE_MARKS = (5, 6)


def first_api(endpoint: Endpoint, params: Mapping[str, Any]) -> Api:
    """The provider's own API, unless that would mean leaving out one of the user's params."""
    if endpoint.api_is_named or not any(name in params for name in CODECS[endpoint.api].lacks):
        return endpoint.api
    return "chat"


def dialect_for(endpoint: Endpoint, api: Api) -> Dialect:
    """What is known before the first request."""
    token_cap = "max_completion_tokens" if endpoint.provider == "openai" else None
    return Dialect(api, token_cap, _cache_marks(endpoint, api))


def other_api(api: Api, error: ServerError) -> Api | None:
    """The API that a refusal points to."""
    if error.cause == "needs_responses" and api == "chat":
        return "responses"
    if error.cause == "needs_chat" and api == "responses":
        return "chat"
    return None


def mended(dialect: Dialect, request: Request, error: ServerError) -> Dialect | None:
    """Another way to write the same request, if the refusal names something that asks nothing of the model."""
    if error.fault != "server_rejected" or error.cause:
        return None
    said = error.message.lower()
    if dialect.cache_marks and ("prompt_cache" in said or "cache_control" in said):
        return replace(dialect, cache_marks=None)
    if dialect.api == "responses" and dialect.takes_include and re.search(r"\binclude\b|encrypted content", said):
        return replace(dialect, takes_include=False)
    if dialect.api != "chat":
        return None
    if not dialect.token_cap and "max_tokens" in said and re.search("max_completion_tokens|unsupported_param", said):
        return replace(dialect, token_cap="max_completion_tokens")
    if request.shape and not dialect.strict_schemas_only and "json_schema.strict" in said:
        return replace(dialect, strict_schemas_only=True)
    return None


def _cache_marks(endpoint: Endpoint, api: Api) -> Sdk | None:
    """Other models cache the opening of a prompt unasked, or not at all."""
    if api == "messages":
        return "anthropic"
    if endpoint.provider == "openrouter" and endpoint.model.startswith("anthropic/"):
        return "anthropic" if api == "chat" else None
    gpt = _GPT_VERSION.search(endpoint.model.lower())
    if gpt and (int(gpt[1]), int(gpt[2] or 0)) >= _FIRST_GPT_WITH_CACHE_MARKS:
        return "openai"
    return None
