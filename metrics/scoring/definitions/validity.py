"""How far a run's tasks and customers let its other figures be trusted."""

from ...judging.labels import KINDS
from ..count import Count
from ..metric import per_dialogue
from ..played import Played
from ..pool import Estimate, Pool

_CUSTOMER_KINDS = [name for name, kind in KINDS.items() if kind.module == "customer"]


@per_dialogue(
    "pass^1, customer faults left out",
    "passes where the customer kept to the scenario",
    undefined="no dialogue",
    module="customer",
)
def pass1_clean(played: Played) -> Count | None:
    verdict = played.verdict
    if verdict.status("customer") != "labelled" or any(label.is_fault for label in verdict.labels(*_CUSTOMER_KINDS)):
        return None
    return Count.of([played.passed_checks])


def _without_interval(pool: Pool) -> Estimate | None:
    """It is a fact about these tasks, so it has no sampling error."""
    if not pool.total("do_nothing").denominator:
        return None
    return Estimate(pool.pooled("do_nothing"))


@per_dialogue(
    "Do-nothing floor",
    "the pass^1 of an agent that does nothing",
    undefined="no dialogue",
    section="headline",
    good=None,
    estimator=_without_interval,
)
def do_nothing(played: Played) -> Count | None:
    outcome = played.dialogue.outcome
    if not outcome or outcome.passed is None or outcome.source != "checked":
        return None
    domain = played.manifest.domains[played.dialogue.scenario.domain]
    return Count.of([played.case.task.id in domain.passed_by_idle])


@per_dialogue(
    "Not understood", "agent messages that the scripted customer could not follow", undefined="no message", good="low"
)
def not_understood(played: Played) -> Count | None:
    if not played.manifest.has_scripted_customer:
        return None
    return Count(len(played.dialogue.not_understood), len(played.case.messages("agent")))
