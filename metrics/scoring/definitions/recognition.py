"""How well the recogniser heard."""

from ..count import Count
from ..hearing import word_errors
from ..metric import per_dialogue
from ..played import Played


@per_dialogue(
    "Word error rate",
    "words that the recogniser got wrong",
    undefined="no speech",
    good="low",
    is_share=False,
    needs_transcript=True,
)
def wer(played: Played) -> Count:
    return Count(*word_errors(played.case.messages()))


@per_dialogue(
    "Fields heard exactly", "critical fields that survived the line", undefined="none was spoken", needs_transcript=True
)
def heard_exactly(played: Played) -> Count:
    return Count.of(hearing.exact for hearing in played.case.hearings)
