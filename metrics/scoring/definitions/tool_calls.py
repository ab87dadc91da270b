"""UniToolCall's scores, for the changes that the agent tried in a dialogue."""

from ..count import Count
from ..metric import per_dialogue
from ..played import Played
from ..tool_calls import call_counts

_NONE = "no change was expected or tried"


@per_dialogue("Calls: Strict Precision", "dialogues that made just the expected kinds of change", undefined=_NONE)
def call_sp(played: Played) -> Count | None:
    matches = played.tool_call_matches
    return Count.of([matches.same_tools]) if matches else None


@per_dialogue("Calls: Flexible Precision", "changes tried whose tool was expected", undefined=_NONE)
def call_fp(played: Played) -> Count | None:
    return _call_by_call(played, "fp")


@per_dialogue("Calls: Strict Parameters", "changes tried that were exactly as expected", undefined=_NONE)
def call_spa(played: Played) -> Count | None:
    return _call_by_call(played, "spa")


@per_dialogue("Calls: Flexible Parameters", "changes tried that were nearly as expected", undefined=_NONE)
def call_fpa(played: Played) -> Count | None:
    return _call_by_call(played, "fpa")


@per_dialogue("Calls: Recall", "expected changes whose tool was tried", undefined=_NONE)
def call_recall(played: Played) -> Count | None:
    return _call_by_call(played, "recall")


def _call_by_call(played: Played, score: str) -> Count | None:
    matches = played.tool_call_matches
    return call_counts(matches)[score] if matches else None
