"""What a serving layer does to requests, under each tool protocol."""

from collections import Counter
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any, TypeVar, get_args

from pydantic import BaseModel

from .apis.codec import TOKEN_CAPS, JsonShape, Request
from .chat import SMALLEST_CAP, TIMEOUT_SECONDS, ChatModel
from .errors import ServerError
from .messages import AssistantMessage, ChatMessage, RequestedCall, SystemMessage, ToolResultMessage, UserMessage
from .plain_json import find_json
from .protocols import NO_TOOLS, ToolConfig, ToolProtocol, strict_object
from .replies import Reply
from .serving import KNOWN_SERVERS, PROBE_ATTEMPTS, Serving, ask_briefly, check_serving, probe
from .shutdowns import Shutdown

T = TypeVar("T")
LONG_PROMPT_TOKENS = 8000
REPLY_TOKENS = 200
_TOOLS = [
    {
        "type": "function",
        "function": {"name": name, "description": about, "parameters": strict_object(order_id={"type": "string"})},
    }
    for name, about in (("get_order", "Look an order up."), ("cancel_order", "Cancel an order."))
]
_ERRANDS = ("Look up order W123.", "Cancel order W456 now. I confirm it.", "What is the status of order W789?")
_TOO_SHORT = "the reply was too short to tell"
_SYSTEM = "You are a shop's agent. Use a tool for every request."
_LONG_ERRANDS = (
    "Write the numbers from one to forty in words, with commas between.",
    "Explain in three sentences how a parcel is delivered.",
    "Describe a kitchen in fifty words.",
)


class Finding(BaseModel, frozen=True, defer_build=True):
    """The answer to one question about a server."""

    question: str
    fine: bool | None
    """None when it could not be told."""
    detail: str


class Diagnosis(BaseModel, frozen=True, defer_build=True):
    """All that `mmtau doctor` found out about a model's server, and its advice."""

    serving: Serving
    findings: tuple[Finding, ...]
    protocols: dict[ToolProtocol, dict[str, int]]
    """How three requests that need a call ended, under each protocol."""
    advice: tuple[str, ...]


async def diagnose(model: ChatModel) -> Diagnosis:
    """Tries a model's server in some 25 requests, and recommends how to run it."""
    await _outcome(probe(model, ToolConfig(_TOOLS)))  # with tools, as they may call for another API
    serving = await check_serving(model, "agent")
    tools = await _tools_arrive(model)
    findings = [*_basics(model, serving), *await _caps(model), tools]
    if tools.fine is not False and model.dialect.api == "chat":
        findings.append(await _broken_history(model))
    schemas = await _schemas_hold(model)
    context = await _long_prompt(model)
    findings += [schemas, context]

    protocols: dict[ToolProtocol, dict[str, int]] = {}
    for protocol in get_args(ToolProtocol):
        protocols[protocol] = await _try_protocol(model, ToolConfig(_TOOLS, protocol))
    sound = dict(protocols)
    if tools.fine is False:
        del sound["native"], sound["both"]
    if schemas.fine is False:
        del sound["constrained"]

    advice = _advise(sound)
    known = KNOWN_SERVERS.get(serving.server)
    if known and (tools.fine is False or protocols["native"].get("text_call")):
        advice.append(f"For native calls: {known.for_tools}")
    if context.fine is False:
        fix = "Give the server a context of 16,000 tokens or more, or dialogues will end unscored."
        if serving.server == "Ollama":
            fix += " Set OLLAMA_CONTEXT_LENGTH, or num_ctx in the Modelfile."
        advice.append(fix)
    if serving.shutdown:
        advice.append(str(Shutdown(model.endpoint.model, serving.shutdown)))
    return Diagnosis(serving=serving, findings=tuple(findings), protocols=protocols, advice=tuple(advice))


def _advise(sound: dict[ToolProtocol, dict[str, int]]) -> list[str]:
    """The most usable calls win. On a tie, the protocol nearest to native does."""
    usable = {name: ended.get("native_call", 0) + ended.get("text_call", 0) for name, ended in sound.items()}
    best = max(usable, key=lambda name: usable[name])
    advice = [f"Run with --tool-protocol {best}."]
    if not usable[best]:
        advice.append("The model made no usable call under any protocol, so expect it to fail.")
    return advice


async def _outcome(request: Awaitable[T]) -> T | ServerError:
    try:
        return await request
    except ServerError as error:
        return error


def _fine_after(error: ServerError) -> bool | None:
    """An error that may pass leaves the question open."""
    return None if error.may_pass else False


async def _send_as_written(model: ChatModel, body: dict[str, Any]) -> Any:
    """Past all that mmtau repairs and renames, to see what the server itself does. The answer's body, or the error."""
    answer = await _outcome(model.connection.post(model.codec, body, TIMEOUT_SECONDS, PROBE_ATTEMPTS))
    return answer if isinstance(answer, ServerError) else answer.body


def _brief_body(model: ChatModel, messages: list[ChatMessage], tool_config: ToolConfig = NO_TOOLS) -> dict[str, Any]:
    request = Request(model.endpoint.model, messages, model.params, tool_config.native_tools, max_tokens=SMALLEST_CAP)
    return model.codec.encode(request, replace(model.dialect, cache_marks=None))


def _basics(model: ChatModel, serving: Serving) -> list[Finding]:
    same = None
    if serving.model != "unknown":
        same = model.endpoint.model.casefold() in serving.model.casefold()
    counted = "yes" if serving.counts_tokens else "no, so costs are unknown and silent cuts cannot be seen"
    return [
        Finding(question="Does the model that was named answer?", fine=same, detail=f"it answers as {serving.model}"),
        Finding(question="Are tokens counted?", fine=serving.counts_tokens, detail=counted),
    ]


async def _caps(model: ChatModel) -> list[Finding]:
    """Chat completions have two names for the cap on a reply, and many servers honour only one."""
    findings: dict[str, Finding] = {}
    for errand in _LONG_ERRANDS:  # a small model may answer one too briefly to meet the cap
        body = _brief_body(model, [UserMessage(errand)])
        (usual,) = (name for name in TOKEN_CAPS if name in body)
        cap = body.pop(usual)
        for name in TOKEN_CAPS[:2] if model.dialect.api == "chat" else [usual]:
            if name not in findings or findings[name].detail == _TOO_SHORT:
                findings[name] = await _cap_is_honoured(model, body, name, cap)
    return list(findings.values())


async def _cap_is_honoured(model: ChatModel, body: dict[str, Any], name: str, cap: int) -> Finding:
    question = f"Is {name} honoured?"
    # Where the cap is ignored, a small model may write on for minutes. The newest models refuse `stop`.
    is_own_server = model.endpoint.provider in (None, "ollama") and model.dialect.api == "chat"
    stop = {"stop": ["thirty"]} if is_own_server else {}
    answer = await _send_as_written(model, body | {name: cap} | stop)
    if stop and isinstance(answer, ServerError) and "stop" in answer.message:
        answer = await _send_as_written(model, body | {name: cap})
    if isinstance(answer, ServerError):
        if answer.cause == "cap_used_up":
            return Finding(question=question, fine=True, detail="yes")
        return Finding(question=question, fine=_fine_after(answer), detail=answer.message)
    completion = model.codec.decode(answer, "call")
    if completion.tokens.output > cap:
        return Finding(question=question, fine=False, detail="ignored")
    if completion.finish == "cut_off" or completion.tokens.output == cap:
        return Finding(question=question, fine=True, detail="yes")
    return Finding(question=question, fine=None, detail=_TOO_SHORT)


async def _tools_arrive(model: ChatModel) -> Finding:
    question = "Do native tools reach the model?"
    offered = await _outcome(probe(model, ToolConfig(_TOOLS)))
    if isinstance(offered, ServerError):
        return Finding(question=question, fine=_fine_after(offered), detail=str(offered))
    plain = await _outcome(probe(model))
    if isinstance(plain, ServerError):
        return Finding(question=question, fine=None, detail=str(plain))
    if not model.counts_tokens:
        return Finding(question=question, fine=None, detail="they are accepted")
    added = offered.tokens.input - plain.tokens.input
    if added > 0:
        return Finding(question=question, fine=True, detail=f"yes: they add {added} tokens")
    return Finding(question=question, fine=False, detail="no: they are accepted, then silently dropped")


async def _broken_history(model: ChatModel) -> Finding:
    question = "May the history hold a broken call?"
    history: list[ChatMessage] = [
        UserMessage(_ERRANDS[0]),
        AssistantMessage("", (RequestedCall("call_1", "get_order", {}),)),
        ToolResultMessage("call_1", "Error: not JSON."),
    ]
    body = _brief_body(model, history, ToolConfig(_TOOLS))
    body["messages"][1]["tool_calls"][0]["function"]["arguments"] = '{"order_id": "W1'
    answer = await _send_as_written(model, body)
    if isinstance(answer, ServerError) and answer.cause != "cap_used_up":
        return Finding(question=question, fine=None, detail="no, but mmtau repairs such calls before it sends them")
    return Finding(question=question, fine=True, detail="yes")


async def _schemas_hold(model: ChatModel) -> Finding:
    question = "Are JSON schemas enforced?"
    shape = JsonShape("probe", strict_object(colour={"type": "string", "enum": ["mauve"]}), strict=True)
    reply = await _ask(model, [UserMessage("Say hello.")], NO_TOOLS, shape)
    if isinstance(reply, ServerError):
        return Finding(question=question, fine=_fine_after(reply), detail=str(reply))
    if find_json(reply.text) == {"colour": "mauve"}:
        return Finding(question=question, fine=True, detail="yes")
    return Finding(question=question, fine=False, detail="no: the reply did not fit")


async def _long_prompt(model: ChatModel) -> Finding:
    """Old messages are what a server drops, and each word here is one token or more."""
    question = f"Is a prompt of {LONG_PROMPT_TOKENS:,} tokens read whole?"
    words = "tiny brown foxes leap high " * 20
    talk: list[ChatMessage] = [UserMessage(words), AssistantMessage(words)]
    messages = [*talk * (LONG_PROMPT_TOKENS // 200), UserMessage("Say OK.")]
    reply = await _outcome(ask_briefly(model, messages, more_tokens_than=LONG_PROMPT_TOKENS - 1))
    if isinstance(reply, ServerError):
        fine = False if reply.fault == "context_overflow" else None
        return Finding(question=question, fine=fine, detail=str(reply))
    if not model.counts_tokens:
        return Finding(question=question, fine=None, detail="accepted")
    return Finding(question=question, fine=True, detail="yes")


async def _try_protocol(model: ChatModel, tool_config: ToolConfig) -> dict[str, int]:
    ended = Counter[str]()
    for errand in _ERRANDS:
        reply = await _ask(model, [SystemMessage(tool_config.system_prompt(_SYSTEM)), UserMessage(errand)], tool_config)
        ended[reply.outcome] += 1
    return dict(ended)


async def _ask(
    model: ChatModel, messages: list[ChatMessage], tool_config: ToolConfig, shape: JsonShape | None = None
) -> Reply | ServerError:
    request = ask_briefly(model, messages, tool_config, max_tokens=REPLY_TOKENS, needs_answer=True, shape=shape)
    return await _outcome(request)
