"""How the agent takes turns in a live call."""

from collections import defaultdict

from ..count import Count
from ..figure import Figure
from ..metric import from_pool, per_dialogue
from ..played import Played
from ..pool import Estimate, Pool
from ..statistics.intervals import quantile

_NO_CALL = "no call was live"


@from_pool(
    "Latency, median",
    "seconds from the customer's last sound to the agent's first",
    undefined=_NO_CALL,
    section="live",
    good="low",
    is_share=False,
)
def latency_p50(pool: Pool) -> Estimate | None:
    return _latency(pool, 0.5)


@from_pool(
    "Latency, 95th percentile",
    "seconds that one answer in twenty takes or exceeds",
    undefined=_NO_CALL,
    section="live",
    good="low",
    is_share=False,
)
def latency_p95(pool: Pool) -> Estimate | None:
    return _latency(pool, 0.95)


@per_dialogue("Missed windows", "answers that came late or never", undefined=_NO_CALL, section="live", good="low")
def missed_windows(played: Played) -> Count:
    window = played.scoring.response_window
    return Count.of(seconds is None or seconds > window for seconds in played.timing.latencies)


@per_dialogue(
    "Talking over", "customer messages that the agent talked over", undefined=_NO_CALL, section="live", good="low"
)
def talk_over(played: Played) -> Count:
    return Count.of(played.timing.talked_over)


@per_dialogue("Yield rate", "barge-ins for which the agent stopped", undefined="no barge-in tested it", section="live")
def yielded(played: Played) -> Count:
    return Count.of(seconds is not None for seconds in played.timing.barge_ins)


@per_dialogue(
    "Time to yield",
    "seconds from a barge-in to the agent's silence",
    undefined="it never yielded",
    section="live",
    good="low",
    is_share=False,
)
def yield_time(played: Played) -> Count:
    return Count.of(played.timing.barge_ins)


@per_dialogue(
    "False yields", "backchannels for which the agent stopped", undefined="no backchannel", section="live", good="low"
)
def false_yields(played: Played) -> Count:
    return Count.of(seconds is not None for seconds in played.timing.backchannels)


def _latency(pool: Pool, level: float) -> Estimate | None:
    by_task = defaultdict[tuple[str, str], list[float]](list)
    for tally in pool.scored:
        if tally.latencies:
            by_task[tally.task] += tally.latencies
    if not by_task:
        return None
    value, low, high = quantile(list(by_task.values()), level)
    return Estimate(Figure(value=value, low=low, high=high, n=sum(map(len, by_task.values()))))
