"""A chat model behind any of the APIs. Every request ends in one recorded outcome."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .apis import CODECS
from .apis.codec import TOKEN_CAPS, Codec, Completion, Finish, JsonShape, Request
from .connection import ATTEMPTS, Answer, Connection
from .cut_prompts import SMALLEST_CACHED_PROMPT, looks_cut, uncacheable
from .dialects import dialect_for, first_api, mended, other_api
from .endpoints import LOCAL, Endpoint
from .errors import Cause, ServerError
from .messages import Api, ChatMessage
from .plain_json import storable
from .prices import Price
from .protocols import CONSTRAINED_SECONDS, CONSTRAINED_TOKENS, NO_TOOLS, ToolConfig
from .replies import NOTHING_TO_USE, Reply, read_reply
from .reply_cache import CACHE, recall, remember
from .usage import Meter, Tokens, Usage

if TYPE_CHECKING:
    from .local.connection import LocalConnection

TIMEOUT_SECONDS = 300.0
SMALLEST_CAP = 16
_FAULTS_OF_THE_MODEL: dict[Cause | None, Finish] = {"cap_used_up": "cut_off", "malformed_call": "malformed_call"}
"""Some services answer with an error where others give these reasons for finishing."""


class ChatModel:
    """A model that can be asked for replies, whichever API or server it is behind."""

    def __init__(
        self,
        endpoint: Endpoint,
        params: Mapping[str, Any],
        price: Price | None = None,
        seconds: float | None = None,
        api: Api | None = None,
    ) -> None:
        self.endpoint = endpoint
        self.params = dict(params)
        self.price = price
        self._seconds = seconds or TIMEOUT_SECONDS
        if endpoint.provider == LOCAL:
            api = "chat"
        self.dialect = dialect_for(endpoint, api or first_api(endpoint, params))
        self.api_is_fixed = api is not None or endpoint.api_is_named
        self.counts_tokens = False
        """Whether the server's token counts are known to follow the prompt, so that they can show it being cut."""
        self._count_omits_cached: bool | None = None
        self._takes_schema: dict[str, bool] = {}

    @cached_property
    def connection(self) -> "Connection | LocalConnection":
        """A local model is loaded on first use."""
        if self.endpoint.provider != LOCAL:
            return Connection(self.endpoint)
        from .local.connection import LocalConnection

        return LocalConnection(self.endpoint.model, self.params)

    @property
    def codec(self) -> Codec:
        return CODECS[self.dialect.api]

    @property
    def has_own_cap(self) -> bool:
        """Whether the user's params cap the reply's tokens."""
        return any(name in self.params for name in TOKEN_CAPS)

    def use_api(self, api: Api) -> None:
        """From now on, whatever a server points to: a run keeps to the API that it records."""
        if api != self.dialect.api:
            self.dialect = dialect_for(self.endpoint, api)
        self.api_is_fixed = True

    async def complete(
        self,
        messages: Sequence[ChatMessage],
        meter: Meter,
        tool_config: ToolConfig = NO_TOOLS,
        *,
        shape: JsonShape | None = None,
        max_tokens: int | None = None,
        will_continue: bool = False,
        more_tokens_than: int = 0,
        attempts: int = ATTEMPTS,
    ) -> Reply:
        """One reply, or a ServerError. Either is charged to `meter`.

        `will_continue` says that a later request will add to these messages. `more_tokens_than` is the size of a
        prompt that this one only adds to.
        """
        seconds = self._seconds
        if tool_config.is_constrained:
            shape = tool_config.shape()
            seconds = min(seconds, CONSTRAINED_SECONDS)
            if not self.has_own_cap:
                max_tokens = max_tokens or CONSTRAINED_TOKENS
        request = Request(
            self.endpoint.model, messages, self.params, tool_config.native_tools, shape, max_tokens, will_continue
        )
        try:
            reply, answer = await self._ask(request, tool_config, seconds, attempts)
        except ServerError as error:
            meter.usage += Usage(calls=1, outcomes={error.outcome: 1}, retries=error.retries)
            raise
        if await self._was_cut(request, reply.tokens.input, more_tokens_than, meter):
            meter.usage += self._usage(replace(reply, outcome="context_overflow"), answer, seconds=0)
            raise ServerError("context_overflow", f"the server silently cut the prompt to {reply.tokens.input} tokens")
        if reply.outcome == "filtered":
            meter.usage += self._usage(reply, answer, seconds=0)
            raise ServerError("filtered", f"the content filter of {self.endpoint.url} withheld the reply")
        meter.usage += self._usage(reply, answer, answer.seconds if answer else 0)
        return reply

    async def complete_as_json(
        self, messages: Sequence[ChatMessage], meter: Meter, schema: dict[str, Any], strict: bool = True
    ) -> Reply:
        """Held to the schema by any server that can. For the others, the prompt must show it too."""
        written = json.dumps(schema)
        if self.endpoint.provider == LOCAL or self._takes_schema.get(written) is False:
            return await self.complete(messages, meter)
        try:
            reply = await self.complete(messages, meter, shape=JsonShape("answer", schema, strict))
        except ServerError as error:
            if error.fault != "server_rejected" or error.status == 403 or error.cause:
                raise
            # A refusal need not name the schema. Only a reply without it shows that it was the cause.
            reply = await self.complete(messages, meter)
            self._takes_schema.setdefault(written, False)
        else:
            self._takes_schema[written] = True
        return reply

    async def close(self) -> None:
        if "connection" in vars(self):
            await self.connection.close()

    async def _ask(
        self, request: Request, tool_config: ToolConfig, seconds: float, attempts: int
    ) -> tuple[Reply, Answer | None]:
        """The answer is None if the reply came from `--cache`."""
        prefix = f"call_{len(request.messages)}"
        while True:
            dialect = self.dialect
            codec = self.codec
            body = codec.encode(request, dialect)
            cache = CACHE.get()
            cached_at = cache.path(self.endpoint.url, body) if cache else None
            if cached_at and (recalled := recall(cached_at)):
                return read_reply(self._decode(codec, recalled, prefix), tool_config, prefix), None
            try:
                answer = await self.connection.post(codec, body, seconds, attempts)
            except ServerError as error:
                if finish := _FAULTS_OF_THE_MODEL.get(error.cause):
                    unbilled = Answer(None, 0, error.retries)
                    return read_reply(Completion("", (), finish, Tokens()), tool_config, prefix), unbilled
                if self.dialect is dialect:  # or another request has learnt something meanwhile
                    self._learn_from(error, request)
                continue
            reply = read_reply(self._decode(codec, answer.body, prefix), tool_config, prefix)
            if cached_at and reply.outcome not in (*NOTHING_TO_USE, "filtered"):  # or resuming could not mend it
                remember(cached_at, answer.body)
            return reply, answer

    def _learn_from(self, error: ServerError, request: Request) -> None:
        """Raises the error, unless it shows another way to send the same request."""
        if api := other_api(self.dialect.api, error):
            if self.api_is_fixed:
                error.fix = f"This model needs {CODECS[api].title} for that. Give --api {api}, with a new --out."
                raise error
            if lacking := [name for name in self.params if name in CODECS[api].lacks]:
                error.fix = f"This model needs {CODECS[api].title}, which has no {lacking[0]}. Take it out of params."
                raise error
            self.use_api(api)
        elif dialect := mended(self.dialect, request, error):
            self.dialect = dialect
        else:
            raise error

    def _decode(self, codec: Codec, body: Any, call_prefix: str) -> Completion:
        try:
            return codec.decode(body, call_prefix)
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError):
            shown = self.endpoint.without_key(storable(str(body)))[:200]
            raise ServerError("server_rejected", f"{self.endpoint.url} answered with no completion: {shown}") from None

    def _usage(self, reply: Reply, answer: Answer | None, seconds: float) -> Usage:
        models = (reply.model,) if reply.model else ()
        if answer is None:
            return Usage(calls=1, cached=1, outcomes={reply.outcome: 1}, models=models)
        tokens = reply.tokens
        return Usage(
            calls=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            reasoning_tokens=tokens.reasoning,
            seconds=seconds,
            cost=0 if answer.body is None else self._cost(tokens),
            outcomes={reply.outcome: 1},
            retries=answer.retries,
            models=models,
        )

    def _cost(self, tokens: Tokens) -> float | None:
        if not self.price or not tokens.input or self._count_omits_cached:
            return None
        return self.price.of(tokens)

    async def _was_cut(self, request: Request, tokens_read: int, more_than: int, meter: Meter) -> bool:
        """A gateway that leaves cached tokens out of its count looks the same, so the first suspicion is tested."""
        if self.endpoint.provider not in (None, "ollama", LOCAL):
            return False  # a hosted service refuses what does not fit, and OpenRouter's hosts count differently
        if self._count_omits_cached or not looks_cut(request.messages, tokens_read, more_than, self.counts_tokens):
            return False
        if self._count_omits_cached is None and self.endpoint.provider is None:
            recount = await self._recount(request, meter)
            if recount > tokens_read + SMALLEST_CACHED_PROMPT:
                self._count_omits_cached = True
                return False
            if recount:
                self._count_omits_cached = False
        return True

    async def _recount(self, request: Request, meter: Meter) -> int:
        """The prompt's tokens when none can be cached, or 0 if the server will not say."""
        fresh = replace(request, messages=uncacheable(request.messages), max_tokens=SMALLEST_CAP, will_continue=False)
        try:
            reply, answer = await self._ask(fresh, NO_TOOLS, self._seconds, ATTEMPTS)
        except ServerError:
            return 0
        paid = self._usage(reply, answer, seconds=0)
        meter.usage += paid.model_copy(update={"calls": 0, "outcomes": {}})
        return reply.tokens.input
