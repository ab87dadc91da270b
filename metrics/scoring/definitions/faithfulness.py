"""Whether what the agent says is true of the record."""

from ..count import Count
from ..metric import per_dialogue
from ..played import Played


@per_dialogue(
    "Faithfulness",
    "the agent's claims that the record supports",
    undefined="the agent made no claim that can be checked",
    module="faithfulness",
    is_compared=True,
    count_open=lambda played: len(played.verdict.open_points("claim_supported")),
)
def faithfulness(played: Played) -> Count:
    return played.labelled_yes("claim_supported")
