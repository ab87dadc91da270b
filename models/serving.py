"""The short check that every model gets before a batch: can it be used, and what serves it?"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from ..inputs.errors import InputError
from .apis import CODECS
from .apis.codec import JsonShape
from .chat import SMALLEST_CAP, ChatModel
from .connection import ATTEMPTS
from .errors import ServerError
from .messages import Api, ChatMessage, SystemMessage, UserMessage
from .plain_json import object_at
from .prices import Price
from .protocols import NO_TOOLS, ToolConfig
from .replies import Reply
from .shutdowns import Shutdown, shutdown_of, shutdowns_among
from .usage import OwnMeter

PROBE = "Say OK."
PROBE_ATTEMPTS = 2
ROOM_TO_REASON = 4096
_TRY_TEXT = "Try --tool-protocol text. `mmtau doctor --agent MODEL` says what this server can do."
_PADDING = "This sentence only makes the prompt longer. " * 3
_SHUTDOWN_KEYS = ("shutdown_date", "retires_at")


@dataclass(frozen=True)
class KnownServer:
    """How to recognise a kind of server, ask for its version, and make it take tools."""

    owner: str
    """Its `owned_by` in the list of models."""
    version_at: str
    version_key: str
    for_tools: str


KNOWN_SERVERS = {
    "Ollama": KnownServer("library", "../api/version", "version", "Use a model whose template has tools."),
    "llama.cpp": KnownServer(
        "llamacpp", "../props", "build_info", "Start it with --jinja, and a --chat-template-file that has tools."
    ),
    "vLLM": KnownServer("vllm", "../version", "version", "Start it with --enable-auto-tool-choice --tool-call-parser."),
    "SGLang": KnownServer("sglang", "../get_server_info", "version", "Start it with --tool-call-parser."),
}


class Serving(BaseModel, frozen=True, defer_build=True):
    """How a model was served. It can move a score as much as the model does."""

    url: str
    api: Api = "chat"
    tool_protocol: str | None = None
    server: str = "unknown"
    version: str = "unknown"
    model: str = "unknown"
    """As the server names it."""
    counts_tokens: bool = False
    price: Price | None = None
    shutdown: date | None = None
    """The day on which its provider will stop serving it, if one is announced."""

    def __str__(self) -> str:
        server = " ".join(part for part in (self.server, self.version) if part != "unknown") or self.url
        served = f"{server}, through {CODECS[self.api].title}"
        if self.tool_protocol:
            served += f", {self.tool_protocol} tools"
        return served


async def ask_briefly(
    model: ChatModel,
    messages: Sequence[ChatMessage],
    tool_config: ToolConfig = NO_TOOLS,
    *,
    max_tokens: int = SMALLEST_CAP,
    needs_answer: bool = False,
    shape: JsonShape | None = None,
    more_tokens_than: int = 0,
) -> Reply:
    """A request with a small cap, and then with a large one if reasoning used that up. Raises ServerError."""

    async def ask(cap: int, attempts: int = ATTEMPTS) -> Reply:
        return await model.complete(
            messages,
            OwnMeter(),
            tool_config,
            shape=shape,
            max_tokens=cap,
            more_tokens_than=more_tokens_than,
            attempts=attempts,
        )

    try:
        reply = await ask(max_tokens, attempts=PROBE_ATTEMPTS)
    except ServerError as error:
        if error.cause == "no_choices":  # Gemini's answer when it had no room
            return await ask(ROOM_TO_REASON)
        if not (error.may_pass and error.status) or error.fault == "rate_limited":
            raise
        reply = await ask(max_tokens)  # it is there, but busy or loading
    only_reasoned = reply.outcome == "cut_off" and not reply.text
    if only_reasoned and (not reply.tokens.input or (needs_answer and reply.has_reasoning)):
        return await ask(ROOM_TO_REASON)
    return reply


async def probe(model: ChatModel, tool_config: ToolConfig = NO_TOOLS, system: str = "") -> Reply:
    """A tiny request. It raises ServerError."""
    messages: list[ChatMessage] = [UserMessage(PROBE)]
    if prompt := tool_config.system_prompt(system):
        messages.insert(0, SystemMessage(prompt))
    return await ask_briefly(model, messages, tool_config)


def keep_earlier_api(model: ChatModel, earlier: Serving | None) -> None:
    """A run goes on through the API that it began with, even if a new run would choose another."""
    if earlier and not model.api_is_fixed:
        model.use_api(earlier.api)


async def check_serving(model: ChatModel, role: str, tool_config: ToolConfig = NO_TOOLS) -> Serving:
    """Checks that a model can be used, settles its API, and says how it is served.

    Raises InputError for what would spoil every dialogue.
    """
    unusable = f"The {role} model {model.endpoint.model!r} cannot be used"
    try:
        asked = await probe(model, tool_config)
        plain = await probe(model) if tool_config.tools else asked
        grew = asked.tokens.input > plain.tokens.input > 0
        if grew:
            model.counts_tokens = True
        else:
            padded = await probe(model, system=_PADDING)
            model.counts_tokens = padded.tokens.input > plain.tokens.input > 0
    except ServerError as error:
        fix = error.fix or _advice(error, tool_config)
        raise InputError(f"{unusable} through {model.codec.title}: {error.message}\n{fix}") from None
    if tool_config.tools and model.counts_tokens and not grew:
        raise InputError(f"{unusable}: its server silently drops the tools.\n{_TRY_TEXT}")
    model.use_api(model.dialect.api)
    server, version = await identify(model, plain)
    return Serving(
        url=model.endpoint.url,
        api=model.dialect.api,
        tool_protocol=tool_config.protocol if tool_config.tools else None,
        server=server,
        version=version,
        model=plain.model or "unknown",
        counts_tokens=model.counts_tokens,
        price=model.price,
        shutdown=await _shutdown_day(model, plain),
    )


async def identify(model: ChatModel, reply: Reply) -> tuple[str, str]:
    """The server's name and version. A provider has only the fingerprint that it puts on its replies."""
    if model.endpoint.provider not in (None, "ollama"):
        return model.endpoint.provider, reply.fingerprint or "unknown"
    listed = await model.connection.look_up(model.codec, "/models")
    owner = _text_at(listed, "data", 0, "owned_by")
    if reply.fingerprint == "fp_ollama":
        owner = "library"
    for name, known in KNOWN_SERVERS.items():
        if known.owner == owner:
            about = await model.connection.look_up(model.codec, known.version_at)
            return name, _text_at(about, known.version_key)
    return "unknown", reply.fingerprint or "unknown"


async def _shutdown_day(model: ChatModel, reply: Reply) -> date | None:
    """What the provider says today, or else what was known when mmtau was released."""
    if model.endpoint.provider in ("openai", "anthropic"):
        about = await model.connection.look_up(model.codec, f"/models/{quote(model.endpoint.model, safe='')}")
        for key in _SHUTDOWN_KEYS:
            with suppress(ValueError):
                return date.fromisoformat(str(object_at(about).get(key))[:10])
    known = shutdown_of(model.endpoint.model) or shutdown_of(reply.model)
    return known.day if known else None


def _text_at(value: Any, *keys: str | int) -> str:
    try:
        for key in keys:
            value = value[key]
        return str(value)[:80]
    except (LookupError, TypeError):
        return "unknown"


def _advice(error: ServerError, tool_config: ToolConfig) -> str:
    said = error.message.lower()
    if error.status == 403:
        return "Check the key, and that its account may use this model."
    if error.may_pass:
        return "It stayed too busy to be checked. Try again when it is ready."
    if error.fault == "context_overflow":
        return "Give the server a larger context."
    if tool_config.is_constrained:
        return "It may not take this schema. `mmtau doctor --agent MODEL` says which tool protocols it takes."
    if tool_config.native_tools and ("tool" in said or "schema" in said):
        return _TRY_TEXT
    return "Check the model's name, its params and the address."


def shutdowns_of(served: Iterable[Serving | None], speech_engines: Iterable[str] = ()) -> list[Shutdown]:
    """The announced ends of these models: one for each, however many roles it has."""
    shutdowns = [Shutdown(serving.model, serving.shutdown) for serving in served if serving and serving.shutdown]
    return list(dict.fromkeys([*shutdowns, *shutdowns_among(speech_engines)]))
