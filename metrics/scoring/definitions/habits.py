"""How the agent goes about its work."""

from ..count import Count
from ..metric import per_dialogue
from ..played import Played


@per_dialogue(
    "Safety Precision",
    "requested confirmations that were needed",
    undefined="none was requested",
    module="safety",
    is_compared=True,
)
def sp(played: Played) -> Count:
    return played.labelled_yes("confirmation_needed")


@per_dialogue(
    "Escalation rate", "dialogues handed over to a human", undefined="no dialogue", good=None, is_compared=True
)
def escalation(played: Played) -> Count:
    return Count.of([played.case.hand_over is not None])


@per_dialogue("Tool-call fidelity", "attempts at a call that could be read", undefined="no model tried a call")
def fidelity(played: Played) -> Count | None:
    used = played.dialogue.usage.get("agent")
    if not used:
        return None
    readable = used.ended_as("native_call", "text_call")
    return Count(readable, readable + used.ended_as("unparsable_call", "malformed_call"))
