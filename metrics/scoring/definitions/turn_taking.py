"""How the agent takes turns in a live call."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from ..count import Count
from ..figure import Figure
from ..metric import from_pool, per_dialogue
from ..played import Played
from ..pool import Estimate, Pool
from ..statistics.intervals import quantile
from ..tally import Tally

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
    return _quantile(pool, lambda tally: tally.latencies, 0.5)


@from_pool(
    "Latency, 95th percentile",
    "seconds that one answer in twenty takes or exceeds",
    undefined=_NO_CALL,
    section="live",
    good="low",
    is_share=False,
)
def latency_p95(pool: Pool) -> Estimate | None:
    return _quantile(pool, lambda tally: tally.latencies, 0.95)


@per_dialogue(
    "Latency, mean",
    "seconds from the customer's last sound to the agent's first",
    undefined=_NO_CALL,
    section="live",
    good="low",
    is_share=False,
)
def latency_mean(played: Played) -> Count:
    return Count.of(played.timing.latencies)


@from_pool(
    "Wait for the answer, median",
    'seconds to the real answer, past any "one moment"',
    undefined=_NO_CALL,
    section="live",
    good="low",
    is_share=False,
)
def answer_wait_p50(pool: Pool) -> Estimate | None:
    return _quantile(pool, lambda tally: tally.answer_waits, 0.5)


@from_pool(
    "Wait for the answer, 95th percentile",
    "seconds that one real answer in twenty takes or exceeds",
    undefined=_NO_CALL,
    section="live",
    good="low",
    is_share=False,
)
def answer_wait_p95(pool: Pool) -> Estimate | None:
    return _quantile(pool, lambda tally: tally.answer_waits, 0.95)


@per_dialogue("Response rate", "turns answered before the customer spoke again", undefined=_NO_CALL, section="live")
def response_rate(played: Played) -> Count:
    return Count.of(seconds is not None for seconds in played.timing.latencies)


@per_dialogue(
    "Interruptions",
    "times for each customer turn that the agent began to speak over them",
    undefined=_NO_CALL,
    section="live",
    good="low",
    is_share=False,
)
def agent_interruption_rate(played: Played) -> Count | None:
    timing = played.timing
    return None if timing.agent_interruptions is None else Count(timing.agent_interruptions, len(timing.latencies))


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


@per_dialogue("Backchannels ignored", "those that the agent talked through", undefined="no backchannel", section="live")
def selectivity_backchannel(played: Played) -> Count:
    return Count.of(seconds is None for seconds in played.timing.backchannels)


@per_dialogue(
    "Coughs ignored", "those that neither stopped nor started the agent", undefined="no cough", section="live"
)
def selectivity_vocal_tic(played: Played) -> Count:
    return Count.of(played.timing.vocal_tics or ())


@per_dialogue(
    "Side talk ignored",
    "words to someone else that neither stopped nor started the agent",
    undefined="no words to someone else",
    section="live",
)
def selectivity_non_directed(played: Played) -> Count:
    return Count.of(played.timing.non_directed or ())


def _quantile(pool: Pool, seconds_in: Callable[[Tally], Sequence[float]], level: float) -> Estimate | None:
    by_task = defaultdict[tuple[str, str], list[float]](list)
    for tally in pool.scored:
        if seconds := seconds_in(tally):
            by_task[tally.unit] += seconds
    if not by_task:
        return None
    value, low, high = quantile(list(by_task.values()), level)
    return Estimate(Figure(value=value, low=low, high=high, n=sum(map(len, by_task.values()))))
