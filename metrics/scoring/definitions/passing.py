"""How often dialogues pass."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb

from ..count import Count
from ..metric import Metric, per_dialogue
from ..played import Played
from ..tally import Tally

_CHECKS_OF_BASIS = {"DB": ("state",), "ENV_ASSERTION": ("assertion",), "ACTION": ("call", "hand_over")}


@per_dialogue(
    "pass^1",
    "dialogues that pass every check",
    undefined="no scored dialogue has checks",
    section="headline",
    is_pass_rate=True,
    is_compared=True,
)
def pass1(played: Played) -> Count:
    return Count.of([played.passed_checks])


@per_dialogue(
    "pass^1, judged",
    "dialogues that the judge passes",
    undefined="no dialogue",
    section="headline",
    module="goal",
    is_pass_rate=True,
    is_compared=True,
    is_correctable=True,
)
def pass1_judged(played: Played) -> Count:
    return Count.of([played.passed_judge])


@per_dialogue(
    "tau2-bench's reward",
    "dialogues that pass by their task's own reward basis",
    undefined="no task of tau2-bench's could be decided",
    section="headline",
)
def tau2_reward(played: Played) -> Count | None:
    dialogue = played.dialogue
    bases = played.manifest.domains[dialogue.scenario.domain].reward_bases or {}
    if dialogue.task.id not in bases or not dialogue.outcome:
        return None
    basis = bases[dialogue.task.id]
    kinds = {"ending", *(kind for part in basis for kind in _CHECKS_OF_BASIS.get(part, ()))}
    holds = all(check.holds for check in dialogue.outcome.checks if check.kind in kinds)
    if "COMMUNICATE" in basis:  # tau2-bench looks for the bare characters
        said = [message.said.lower().replace(",", "") for message in played.case.messages("agent")]
        holds = holds and all(any(fact.lower() in text for text in said) for fact in dialogue.task.facts)
    if "NL_ASSERTION" in basis and dialogue.task.criteria:
        if played.verdict.status("goal") != "labelled":
            return None  # to count it only when it fails would bias the rate
        holds = holds and all(label.value for label in played.verdict.labels("criterion_met"))
    return Count.of([holds])


def _passed(played: Played) -> Count:
    return Count.of([played.passed])


PASSED = replace(pass1, key="passed", count=_passed, needs_pass=True)
"""pass^1 as the scoring decides it. Gates and other metrics use it, and no report lists it."""


def pass_k(k: int) -> Metric:
    """pass^k, estimated from all the trials of each scenario that has at least k."""

    def count_trials(trials: Sequence[Tally]) -> Count | None:
        counts = [trial.counts["pass1"] for trial in trials if "pass1" in trial.counts]
        if len(counts) < k:
            return None
        passes = round(Count.total(counts).numerator)
        return Count(comb(passes, k) / comb(len(counts), k), 1)

    return Metric(
        key=f"pass{k}",
        name=f"pass^{k}",
        meaning=f"the chance that {k} trials all pass",
        undefined=f"needs {k} scored trials",
        section="headline",
        count_trials=count_trials,
    )
