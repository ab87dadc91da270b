"""A chat log's messages, in the shape of OpenAI, Anthropic, Bedrock, Gemini, LangChain or the AI SDK."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...domains.task import Side
from ...inputs.errors import InputError
from ...models.plain_json import object_at
from .blocks import Block, as_list, first_of, parts_of_block, plain_keys, request_in, request_with_result, result_in
from .parts import Instruction, Part, Request, Result, Unread, Words, joined

_SIDES: dict[str, Side] = {
    "user": "customer",
    "human": "customer",
    "customer": "customer",
    "assistant": "agent",
    "ai": "agent",
    "model": "agent",
    "agent": "agent",
}
_INSTRUCTS = ("system", "developer")
_ANSWERS = ("tool", "function")
_HOLD_REQUESTS = ("toolcalls", "invalidtoolcalls", "functioncall")
_KNOWN_TOOL_KEYS = (*_HOLD_REQUESTS, "toolinvocations", "toolcallchunks")
_HOLD_MESSAGES = ("messages", "contents", "items", "input", "prompt")


def parts_of_log(written: dict[str, Any], place: str) -> list[Part] | None:
    """A request's instructions and messages, and then the reply's, if it is there. None if it has no messages."""
    request, reply = request_and_reply(written)
    held = first_of(request, *_HOLD_MESSAGES)
    if held is None:
        return None
    if isinstance(held, str) and "messages" not in request:
        held = [{"role": "user", "content": held}]
    if not isinstance(held, list):
        raise InputError(f"{place}: messages: should be a list.")
    instructions = first_of(request, "system", "instructions", "systeminstruction")
    opening = [{"role": "system", "content": object_at(instructions).get("parts", instructions)}]
    found = parts_of_messages(opening, place) if instructions else []
    return found + parts_of_messages([*as_list(held), *_messages_in_reply(reply)], place)


def request_and_reply(written: dict[str, Any]) -> tuple[Block, Block]:
    """A log may keep the two apart, as Bedrock's own does, or have the keys of both."""
    entry = plain_keys(written)
    given = plain_keys(first_of(entry, "request", "input"))
    returned = plain_keys(first_of(entry, "response", "output"))
    request = entry | (plain_keys(given.get("inputbodyjson")) or given)
    reply = plain_keys(returned.get("outputbodyjson")) or returned
    if reply:
        return request, reply
    if isinstance(text := entry.get("response"), str):
        return request, {"output": text}
    return request, {key: entry[key] for key in ("output", "choices") if key in entry}


def is_message(value: Any) -> bool:
    """Whether an object is one message, and no whole log."""
    entry = plain_keys(value)
    is_named = any(isinstance(entry.get(key), str) for key in ("role", "type"))
    return is_named and not entry.keys() & {"messages", "attributes"}


def parts_of_messages(messages: Sequence[Any], place: str) -> list[Part]:
    """`place` says where the log is, in an error."""
    found: list[Part] = []
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            raise InputError(f"{place}: message {number} is not an object with a role and its content.")
        found += _parts_of_message(object_at(message), f"{place}: message {number}")
    return found


def _messages_in_reply(reply: Block) -> list[Any]:
    if "role" in reply:
        return [reply]
    if choices := as_list(first_of(reply, "choices", "candidates")):
        return as_list(first_of(plain_keys(choices[0]), "message", "content"))
    output = first_of(reply, "messages", "output", "message")
    if isinstance(output, str):
        return [{"role": "assistant", "content": output}]
    return as_list(object_at(output).get("message", output))


def _parts_of_message(written: dict[str, Any], place: str) -> list[Part]:
    message = _unwrapped(plain_keys(written))
    role = str(first_of(message, "role", "type")).strip().lower()
    content = as_list(first_of(message, "parts", "content", "text"))
    if role in _ANSWERS:
        return _results_in(message, content)
    if role in _INSTRUCTS:
        said = joined([part for block in content for part in parts_of_block(block, "agent")])
        return [Instruction(part.text) for part in said if isinstance(part, Words)]
    if role in _SIDES:
        return _said_and_called(message, content, _SIDES[role], place)
    if "role" not in message and "type" in message:  # an item of the Responses API
        return parts_of_block(written, "agent")
    raise InputError(f"{place} has the role {role!r}. Use user, assistant, tool or system.")


def _unwrapped(message: Block) -> Block:
    """LangChain stores a message's fields under `data`, or under `kwargs` beside the name of its class."""
    if "kwargs" in message:
        name = str(as_list(message.get("id") or "")[-1])
        message = {"type": name} | plain_keys(message["kwargs"])
    elif isinstance(message.get("data"), dict):
        message = {"type": message.get("type")} | plain_keys(message["data"])
    if isinstance(kind := message.get("type"), str):
        message["type"] = kind.removesuffix("Chunk").removesuffix("Message")
    extra = plain_keys(message.get("additionalkwargs"))
    if message.get("toolcalls") or message.get("invalidtoolcalls"):
        extra = {key: value for key, value in extra.items() if key not in _HOLD_REQUESTS}
    return message | {key: value for key, value in extra.items() if not message.get(key)}


def _results_in(message: Block, content: list[Any]) -> list[Part]:
    if "toolmessages" in message:
        return [result_in(plain_keys(each)) for each in as_list(message["toolmessages"])]
    typed = [block for block in content if "type" in object_at(block)]
    results: list[Part] = [
        part for block in typed for part in parts_of_block(block, "agent") if isinstance(part, Result)
    ]
    return results or [result_in(message)]


def _said_and_called(message: Block, content: list[Any], side: Side, place: str) -> list[Part]:
    found = [part for block in content for part in parts_of_block(block, side)]
    for key in ("refusal", "audio"):
        if message.get(key) and not (key == "audio" and found):
            found += parts_of_block({"type": key, key: message[key]}, side)
    in_content = {part.id for part in found if isinstance(part, Request) and part.id}
    found += (request for request in _requests_in(message, side, place) if request.id not in in_content)
    if "parts" not in message:
        for invocation in as_list(message.get("toolinvocations")):
            found += request_with_result(plain_keys(invocation), side)
    for key, value in message.items():
        is_about_tools = ("tool" in key or "function" in key) and isinstance(value, list | dict)
        if is_about_tools and value and key not in _KNOWN_TOOL_KEYS:
            found.append(Unread(f"the key {key}"))
    return joined(found)


def _requests_in(message: Block, side: Side, place: str) -> Iterator[Request]:
    for key in _HOLD_REQUESTS:
        for written in as_list(message.get(key) or None):
            if not isinstance(written, dict):
                raise InputError(f"{place} has tool_calls that are not in OpenAI's form, or any other SDK's.")
            yield request_in(plain_keys(written), side)
