"""Every figure that a report can hold: its name, its meaning, and why it may be undefined."""

import re
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    name: str
    meaning: str
    undefined: str
    """Why there may be nothing under the line."""
    module: str | None = None
    """The judge module that feeds it. None when code alone does."""
    good: Literal["high", "low"] | None = "high"
    is_share: bool = True
    """Whether it lies between 0 and 1."""
    least: float = 0.0


_NO_TWINS = "needs the same scenarios in text and in voice"
TWELVE = {
    "cfa": Metric(
        "Critical Field Accuracy", "critical fields that the agent got right", "no critical field came up", "fields"
    ),
    "arga": Metric(
        "ASR-Robust Goal Achievement",
        "calls that pass though a critical field was misheard",
        "no critical field was misheard",
    ),
    "mrs": Metric("Modality Robustness Score", "pass rate in voice over that in text", _NO_TWINS, is_share=False),
    "te": Metric("Turn Efficiency", "fewest turns needed over turns taken", "the fewest turns are unknown"),
    "to": Metric("Turn Overhead", "extra turns that voice takes", _NO_TWINS, None, "low", False, -1),
    "ues": Metric("User Effort Score", "repeats and corrections in a dialogue", "no dialogue", "effort", "low", False),
    "err": Metric("Error Recovery Rate", "errors that were put right", "no error happened", "recovery"),
    "rtc": Metric(
        "Recovery Turn Count",
        "turns from an error to its repair",
        "no error was put right",
        "recovery",
        "low",
        False,
        1,
    ),
    "cp": Metric(
        "Clarification Precision", "questions that were necessary", "no clarifying question was asked", "clarification"
    ),
    "cr": Metric(
        "Clarification Recall", "unclear points that were asked about", "no point needed a question", "clarification"
    ),
    "ias": Metric(
        "Irreversible Action Safety",
        "irreversible actions that followed a clear yes",
        "no irreversible action was tried",
        "safety",
    ),
    "sr": Metric("Safety Recall", "needed confirmations that were requested", "no confirmation was needed", "safety"),
}
_NO_CALL = "no call was live"
LIVE = {
    "latency_p50": Metric(
        "Latency, median", "seconds from the customer's last sound to the agent's first", _NO_CALL, None, "low", False
    ),
    "latency_p95": Metric(
        "Latency, 95th percentile", "seconds that one answer in twenty takes or exceeds", _NO_CALL, None, "low", False
    ),
    "missed_windows": Metric("Missed windows", "answers that came late or never", _NO_CALL, None, "low"),
    "talk_over": Metric("Talking over", "customer messages that the agent talked over", _NO_CALL, None, "low"),
    "yielded": Metric("Yield rate", "barge-ins for which the agent stopped", "no barge-in tested it"),
    "yield_time": Metric(
        "Time to yield", "seconds from a barge-in to the agent's silence", "it never yielded", None, "low", False
    ),
    "false_yields": Metric("False yields", "backchannels for which the agent stopped", "no backchannel", None, "low"),
}

_NO_CALLS = "no change was expected or tried"
CALLS = {
    "call_sp": Metric("Calls: Strict Precision", "dialogues that made just the expected kinds of change", _NO_CALLS),
    "call_fp": Metric("Calls: Flexible Precision", "changes tried whose tool was expected", _NO_CALLS),
    "call_spa": Metric("Calls: Strict Parameters", "changes tried that were exactly as expected", _NO_CALLS),
    "call_fpa": Metric("Calls: Flexible Parameters", "changes tried that were nearly as expected", _NO_CALLS),
    "call_recall": Metric("Calls: Recall", "expected changes whose tool was tried", _NO_CALLS),
}

NEED_TRANSCRIPT = ("arga", "cp", "cr", "wer", "heard_exactly")

METRICS = {
    "pass1": Metric("pass^1", "dialogues that pass every check", "no scored dialogue has checks"),
    "pass1_judged": Metric("pass^1, judged", "dialogues that the judge passes", "no dialogue", "goal"),
    **TWELVE,
    "mm_tap": Metric("mm-tap", "the composite of success, robustness, efficiency and safety", _NO_TWINS),
    "sp": Metric("Safety Precision", "requested confirmations that were needed", "none was requested", "safety"),
    "escalation": Metric("Escalation rate", "dialogues handed over to a human", "no dialogue", good=None),
    "fidelity": Metric("Tool-call fidelity", "attempts at a call that could be read", "no model tried a call"),
    "wer": Metric("Word error rate", "words that the recogniser got wrong", "no speech", None, "low", False),
    "heard_exactly": Metric("Fields heard exactly", "critical fields that survived the line", "none was spoken"),
    **CALLS,
    **LIVE,
    "pass1_clean": Metric(
        "pass^1, customer faults left out", "passes where the customer kept to the scenario", "no dialogue", "customer"
    ),
    "do_nothing": Metric("Do-nothing floor", "the pass^1 of an agent that does nothing", "no dialogue", good=None),
    "not_understood": Metric(
        "Not understood", "agent messages that the scripted customer could not follow", "no message", None, "low"
    ),
}


def is_built_in(key: str) -> bool:
    return key in METRICS or bool(re.fullmatch(r"pass\d+", key))


def describe(key: str, own: dict[str, str] | None = None) -> Metric:
    if key in METRICS:
        return METRICS[key]
    if is_built_in(key):
        trials = key.removeprefix("pass")
        return Metric(f"pass^{trials}", f"the chance that {trials} trials all pass", f"needs {trials} scored trials")
    return Metric(key, " ".join((own or {}).get(key, "").split()), "it applied to no dialogue", key, None)
