"""How much time and effort a dialogue costs the customer."""

from ..count import Count
from ..metric import per_dialogue, per_twins
from ..played import Played
from ..tally import Tally

_BROKE_OFF = ("call_limit", "agent_unusable", "agent_crashed", "agent_timeout")


@per_dialogue(
    "Turn Efficiency",
    "fewest turns needed over turns taken",
    undefined="the fewest turns are unknown",
    section="twelve",
    is_compared=True,
)
def te(played: Played) -> Count | None:
    judged_fewest = next((label.value for label in played.verdict.labels("fewest_turns")), None)
    fewest = played.dialogue.task.fewest_turns or judged_fewest
    turns = played.dialogue.turns
    if not fewest or not turns:
        return None
    if played.dialogue.ending in _BROKE_OFF:
        return Count(0, 1)
    if turns >= fewest:
        return Count(fewest / turns, 1)
    # So short a dialogue was as efficient as can be if it passed, and gave up if it did not.
    return Count.of([played.passed])


@per_twins(
    "Turn Overhead",
    "extra turns that voice takes",
    section="twelve",
    good="low",
    is_share=False,
    least=-1,
    is_compared=True,
)
def to(voice: Tally, text: Tally) -> Count:
    return Count(voice.turns - text.turns, text.turns)


@per_dialogue(
    "User Effort Score",
    "repeats and corrections in a dialogue",
    undefined="no dialogue",
    section="twelve",
    module="effort",
    good="low",
    is_share=False,
    is_compared=True,
    is_correctable=True,
)
def ues(played: Played) -> Count | None:
    if played.verdict.status("effort") != "labelled":
        return None
    planned = played.case.planned_changes
    labels = played.verdict.labels("extra_effort")
    return Count(float(sum(bool(label.value) for label in labels if label.event not in planned)), 1)
