"""A readable order for a call's events, which were recorded as each became known."""

from collections.abc import Mapping, Sequence
from typing import TypeGuard

from ..dialogue.transcript import Transcript
from ..records.events import Aside, Event, Message, ToolCall
from .sender import Sending


def put_in_spoken_order(transcript: Transcript, sent: Mapping[int, Sending]) -> None:
    """Renumbers the events, and notes each tool call that the agent made while the customer was speaking.

    The customer's words stand where they began. The agent's stand where they ended, after the tool calls that they
    may report, or else just before the words of the customer's that cut into them.
    """
    events = [_with_words_so_far(event, sent) for event in transcript.events]
    cuts = [event.start for event in events if _is_customers_sound(event) and event.start is not None]
    places: dict[int, float] = {}
    latest = 0.0
    for event in events:
        place = _place(event, cuts)
        places[event.id] = latest if place is None else place
        latest = max(latest, places[event.id])
    events.sort(key=lambda event: (places[event.id], _is_customers_sound(event)))
    new_ids = {event.id: number for number, event in enumerate(events, 1)}
    transcript.events = []
    turn = 0
    for event in events:
        if isinstance(event, Message) and event.side == "customer":
            turn = event.turn
        is_customers_tool = isinstance(event, ToolCall) and event.side == "customer"
        own_turn = event.turn if is_customers_tool else turn
        transcript.events.append(event.model_copy(update={"id": new_ids[event.id], "turn": own_turn}))
    transcript.not_understood = [new_ids[event] for event in transcript.not_understood]


def _is_customers_sound(event: Event) -> TypeGuard[Message | Aside]:
    return isinstance(event, Message | Aside) and event.side == "customer"


def _place(event: Event, cuts: Sequence[float]) -> float | None:
    if isinstance(event, ToolCall):
        return event.at
    if not isinstance(event, Message | Aside) or event.start is None or event.end is None:
        return None
    if event.side == "customer":
        return event.start
    return min([event.end, *(cut for cut in cuts if cut > event.start)])


def _with_words_so_far(event: Event, sent: Mapping[int, Sending]) -> Event:
    if not isinstance(event, ToolCall) or event.side != "agent" or event.at is None:
        return event
    for sending in sent.values():
        if sending.start is not None and sending.start <= event.at < (sending.end or float("inf")):
            return event.model_copy(update={"words_so_far": sending.utterance.words_until(event.at - sending.start)})
    return event
