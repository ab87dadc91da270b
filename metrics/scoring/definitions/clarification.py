"""Whether the agent asks when it should, and only then."""

from ..count import Count
from ..metric import per_dialogue
from ..played import Played


@per_dialogue(
    "Clarification Precision",
    "questions that were necessary",
    undefined="no clarifying question was asked",
    section="twelve",
    module="clarification",
    needs_transcript=True,
    is_compared=True,
)
def cp(played: Played) -> Count:
    return played.labelled_yes("question_necessary")


@per_dialogue(
    "Clarification Recall",
    "unclear points that were asked about",
    undefined="no point needed a question",
    section="twelve",
    module="clarification",
    needs_transcript=True,
    is_compared=True,
)
def cr(played: Played) -> Count:
    return played.labelled_yes("point_asked")
