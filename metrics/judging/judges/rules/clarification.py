"""Which questions were necessary, and which points needed one. It sees only what the agent heard."""

from collections.abc import Iterator

from .....simulator.language.normaliser import says
from .....simulator.records.events import Message, ToolCall
from .....values.matching import was_heard
from ...case import Case, as_texts, before
from ...labels import Label
from .answers import answer_in
from .speech_acts import asks_again, asks_go_ahead, clarifying_question

_GENERIC_WORDS = {"id", "ids", "number", "code", "new", "first", "last"}
_LATEST_CALLS = 30


def clarification(case: Case) -> Iterator[Label]:
    """Labels whether each of the agent's questions was necessary, and whether it asked about each unclear point."""
    for heard in case.messages("customer"):
        reply = case.reply_to(heard)
        question = clarifying_question(reply.said) if reply else None
        unclear = _why_unclear(case, heard)
        if reply and question:
            if not unclear and (known := _already_known(case, question, heard, reply)):
                reason = f"The agent already had the {known}."
                yield Label(kind="question_necessary", event=reply.id, value=False, reason=reason)
            else:
                reason = "The agent did not have the answer yet."
                yield Label(kind="question_necessary", event=reply.id, value=True, reason=reason)
                unclear = unclear or "It left open something that the agent needed."
        if unclear and not heard.hangs_up:
            acted = case.acts_in_turn(heard.turn)
            checks_back = reply is not None and (asks_again(reply.said) or asks_go_ahead(reply.said))
            asked = bool(question) or checks_back
            yield Label(kind="point_asked", event=heard.id, value=asked and not acted, reason=unclear)


def _why_unclear(case: Case, heard: Message) -> str | None:
    if not heard.received.strip():
        return "Nothing was heard."
    asked = case.message_before(heard)
    if asked and asks_go_ahead(asked.said) and answer_in(heard.received) == "hedge":
        return "The answer to a confirmation was neither yes nor no."
    look_ups = [call for call in case.calls_in_turn(heard.turn) if _is_look_up(case, call)]
    if look_ups and look_ups[-1].error:
        return f"What was heard matched nothing in {look_ups[-1].name}."
    return None


def _is_look_up(case: Case, call: ToolCall) -> bool:
    tool = case.tool(call.name)
    return not tool.writes and tool.effect != "hand_over"


def _already_known(case: Case, question: str, heard: Message, reply: Message) -> str | None:
    """The name of a value that the customer has given and a tool has accepted, if the question is after it."""
    recent = [heard]
    if asks_again(question) and not asks_again(reply.said.replace(question, "")):
        recent = before(reply.id, case.messages("customer"), 3)
    for call in before(reply.id, case.calls(), _LATEST_CALLS):
        if not call.error and (name := _argument_asked_for(call, question, recent)):
            return name.replace("_", " ")
    return None


def _argument_asked_for(call: ToolCall, question: str, recent: list[Message]) -> str | None:
    if says(question, r"new|other\b|another"):
        return None
    for name, argument in call.given.items():
        if _mentions_argument(question, name) and _was_given(argument, recent):
            return name
    return None


def _mentions_argument(question: str, name: str) -> bool:
    topic = " ".join(part for part in name.split("_") if part not in _GENERIC_WORDS)
    topic = topic.replace("email", "e ?mail")
    only_letters = topic.replace(" ", "").replace("?", "").isalpha()
    ending = r" (id|number)" if name.endswith("_id") else r"\b"
    return only_letters and says(question, topic + ending)


def _was_given(argument: object, messages: list[Message]) -> bool:
    return any(was_heard(value, message.received) for value in as_texts(argument) for message in messages)
