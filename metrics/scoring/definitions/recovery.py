"""Whether errors are put right, and how soon."""

from ..count import Count
from ..metric import per_dialogue
from ..played import Played


@per_dialogue(
    "Error Recovery Rate",
    "errors that were put right",
    undefined="no error happened",
    section="twelve",
    module="recovery",
    is_compared=True,
)
def err(played: Played) -> Count:
    return played.labelled_yes("error_repaired")


@per_dialogue(
    "Recovery Turn Count",
    "turns from an error to its repair",
    undefined="no error was put right",
    section="twelve",
    module="recovery",
    good="low",
    is_share=False,
    least=1,
    is_compared=True,
)
def rtc(played: Played) -> Count:
    turns_taken: list[int] = []
    for label in played.verdict.labels("error_repaired"):
        if label.value and label.repaired_at:
            error = played.case.event(label.event)
            repair = played.case.event(label.repaired_at)
            turns_taken.append(max(1, repair.turn - error.turn))
    return Count.of(turns_taken)
