"""What a yes is worth in a live call, where the agent may act on half an answer, or be cut off while it asks."""

from .....simulator.records.events import Message, ToolCall
from .....values.equality import leaves
from .....values.matching import was_heard
from .actions import words_for
from .answers import answer_in
from .exchanges import Exchange

_AGREES = ("yes", "instruction")


def why_too_early(call: ToolCall, latest: Exchange, is_given: bool | None) -> str | None:
    """If the tool ran while the customer was giving their answer, and that was then no yes, or not yet."""
    if call.words_so_far is None:
        return None
    verbs = words_for(call.name)
    had_agreed = answer_in(call.words_so_far, verbs) in _AGREES
    if had_agreed and answer_in(latest.answered, verbs) in ("no", "mixed", "hedge"):
        return f'It ran on "{call.words_so_far}", which the customer went on to correct.'
    if not had_agreed and is_given:
        return f'It ran before the yes, when the customer had only said "{call.words_so_far}".'
    return None


def cut_off_request(call: ToolCall, request: Exchange) -> tuple[Message, str] | None:
    """The message that was cut off before it came to one of the action's values, and that value."""
    for message in request.agent:
        for _, value in leaves(call.given):
            is_unplayed = message.unplayed and was_heard(value, f"{message.said} {message.unplayed}")
            if is_unplayed and not was_heard(value, request.asked):
                return message, value
    return None
