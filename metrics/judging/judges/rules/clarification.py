"""Which questions were necessary, and which points needed one. It sees only what the agent heard."""

from collections.abc import Iterator

from .....simulator.language.normaliser import says, was_heard
from .....simulator.records.events import Message, ToolCall
from ...case import Case, as_texts
from ...labels import Label
from .speech_acts import answer_in, asks_again, asks_go_ahead, before, clarifying_question, reply_to

_SAYS_NOTHING = {"id", "ids", "number", "code", "new", "first", "last"}


def clarification(case: Case) -> Iterator[Label]:
    for heard in case.messages("customer"):
        reply = reply_to(case, heard)
        question = reply and clarifying_question(reply.said)
        unclear = _unclear(case, heard)
        if reply and question:
            known = None if unclear else _already_known(case, question, heard, reply)
            reason = f"The agent already had the {known}." if known else "The agent did not have the answer yet."
            yield Label(kind="question_necessary", event=reply.id, value=not known, reason=reason)
            unclear = unclear or (None if known else "It left open something that the agent needed.")
        if unclear and not heard.hangs_up:
            acted = any(call.turn == heard.turn for call in case.guarded)
            asks = reply is not None and (asks_again(reply.said) or asks_go_ahead(reply.said))
            yield Label(kind="point_asked", event=heard.id, value=bool(question or asks) and not acted, reason=unclear)


def _unclear(case: Case, heard: Message) -> str | None:
    if not heard.received.strip():
        return "Nothing was heard."
    asked = before(case, heard)
    if asked and asks_go_ahead(asked.said) and answer_in(heard.received) == "hedge":
        return "The answer to a confirmation was neither yes nor no."
    look_ups = [call for call in case.calls() if call.turn == heard.turn and not case.tool(call.name).writes]
    look_ups = [call for call in look_ups if case.tool(call.name).effect != "hand_over"]
    if look_ups and look_ups[-1].error:
        return f"What was heard matched nothing in {look_ups[-1].name}."
    return None


def _already_known(case: Case, question: str, heard: Message, reply: Message) -> str | None:
    """The name of a value that the customer has given and a tool has accepted, if the question is after it."""
    recent = [heard]
    if asks_again(question) and not asks_again(reply.said.replace(question, "")):
        recent = [message for message in case.messages("customer") if message.id < reply.id][-3:]
    for call in case.calls():
        if call.id < reply.id and not call.error and (name := _asked_for(call, question, recent)):
            return name.replace("_", " ")
    return None


def _asked_for(call: ToolCall, question: str, recent: list[Message]) -> str | None:
    for name, argument in call.given.items():
        topic = " ".join(part for part in name.split("_") if part not in _SAYS_NOTHING).replace("email", "e ?mail")
        ending = r" (id|number)" if name.endswith("_id") else r"\b"
        asked = topic.replace(" ", "").replace("?", "").isalpha() and says(question, topic + ending)
        given = (was_heard(value, message.received) for value in as_texts(argument) for message in recent)
        if asked and not says(question, r"new|other\b|another") and any(given):
            return name
    return None
