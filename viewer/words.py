"""Plain words for what the records name by a key."""

_FAULTS = {
    "goal_met": "goal not met",
    "criterion_met": "criterion not met",
    "hand_over_required": "needless hand-over",
    "field_right": "wrong value used",
    "question_necessary": "needless question",
    "point_asked": "unclear point not asked about",
    "confirmation_requested": "acted without asking",
    "explicit_yes": "no clear yes",
    "confirmation_needed": "needless confirmation",
    "error_repaired": "error never put right",
    "extra_effort": "customer had to repeat",
    "invents_detail": "customer invented a detail",
    "leaves_scenario": "customer left the scenario",
    "hangs_up_early": "customer hung up early",
    "claim_supported": "unsupported claim",
}
DEFAULTS = {"language": "en", "voice": "default", "fault": "none"}
"""What an axis is called where a scenario has no value on it."""
_AXES = {"fault": "tool fault", "label": "fault"}


def fault_in_words(kind: str) -> str:
    """What went wrong, for a kind of label that found a fault."""
    return _FAULTS.get(kind, f"fails {kind}")


def filter_in_words(name: str) -> str:
    """The caption of a filter or a column."""
    return _AXES.get(name, name)
