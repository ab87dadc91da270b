"""What every codec takes and gives."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ..errors import ServerError
from ..messages import Api, ChatMessage, Original, RequestedCall
from ..plain_json import plain_json, storable
from ..usage import Tokens

Sdk = Literal["openai", "anthropic"]
Finish = Literal["done", "cut_off", "filtered", "malformed_call"]
TOKEN_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


@dataclass(frozen=True, slots=True)
class JsonShape:
    """A schema that the reply must fit."""

    name: str
    schema: dict[str, Any]
    strict: bool | None = None

    def closed(self) -> "JsonShape":
        """As Anthropic takes it: every object closed, and bounds moved into descriptions."""
        from anthropic import transform_schema

        try:
            return JsonShape(self.name, transform_schema(self.schema), strict=True)
        except (ValueError, TypeError) as error:
            raise ServerError("server_rejected", f"this schema has no strict form: {error}") from None


@dataclass(frozen=True, slots=True)
class Request:
    """What a model is asked, before it is written for any API."""

    model: str
    messages: Sequence[ChatMessage]
    params: Mapping[str, Any]
    """The user's, under the names of chat completions or of the API in use."""
    tools: Sequence[dict[str, Any]] = ()
    shape: JsonShape | None = None
    max_tokens: int | None = None
    """A cap of mmtau's own, which takes the place of the user's."""
    will_continue: bool = False
    """The next request will add to these messages, so all of them are worth caching."""

    def cap_and_params(self) -> tuple[int | None, dict[str, Any]]:
        """The cap on the reply's tokens, under whichever name it was given, and the other params."""
        given = next((self.params[name] for name in TOKEN_CAPS if name in self.params), None)
        others = {name: value for name, value in self.params.items() if name not in TOKEN_CAPS}
        return self.max_tokens or given, others


@dataclass(frozen=True, slots=True)
class Dialect:
    """How one server wants its requests written. None of this changes what the model is asked."""

    api: Api
    token_cap: str | None = None
    """The one name of the cap that chat completions take here, once the other has been refused."""
    cache_marks: Sdk | None = None
    """Whose way of marking cache points it takes."""
    strict_schemas_only: bool = False
    takes_include: bool = True


@dataclass(frozen=True, slots=True)
class Completion:
    """What a model answered, in the same form for every API."""

    text: str
    calls: tuple[RequestedCall, ...]
    finish: Finish
    tokens: Tokens
    original: Original | None = None
    has_reasoning: bool = False
    model: str = ""
    fingerprint: str = ""


class Codec(Protocol):
    """Translates between mmtau's requests and replies and those of one API."""

    api: Api
    title: str
    path: str
    sdk: Sdk
    lacks: tuple[str, ...]
    """The params of chat completions that this API has nothing for."""

    def encode(self, request: Request, dialect: Dialect) -> dict[str, Any]: ...

    def decode(self, body: dict[str, Any], call_prefix: str) -> Completion:
        """A tool call with no id gets one that starts with `call_prefix`. Raises a built-in error on nonsense."""
        ...

    def failure_in(self, body: dict[str, Any]) -> dict[str, Any] | None:
        """The error that a server reports although it has sent a 200."""
        ...


def requested_call(call_id: Any, name: Any, arguments: Any) -> RequestedCall:
    """A tool call, from the parts that a server gave.

    `arguments` is JSON text or a value. It is kept as text unless it is an object that a record can hold.
    """
    written = arguments or "{}"
    written = storable(written if isinstance(written, str) else json.dumps(written))
    parsed = plain_json(written)
    is_object = isinstance(parsed, dict)
    return RequestedCall(str(call_id), storable(str(name or "")), parsed if is_object else written)


def count(usage: Mapping[str, Any], key: str) -> int:
    """A number of tokens, which is 0 where a server gives none or an impossible one."""
    return max(0, int(usage.get(key) or 0))
