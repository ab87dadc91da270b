"""The difference in a metric between two sets of dialogues, paired scenario by scenario."""

from collections import defaultdict
from collections.abc import Sequence

from .catalogue import describe, is_built_in
from .count import Count
from .statistics.paired import BETWEEN_SHARES, UNBOUNDED, Difference, paired_difference
from .tally import Tally

_NOTHING = Count(0, 0)


def difference(key: str, first: Sequence[Tally], second: Sequence[Tally], apart: str = "agent") -> Difference | None:
    """First minus second, over the scenarios that differ at most on the axis `apart`, and that both have scored."""
    is_pass_rate = describe(key).is_pass_rate
    others = {tally.scenario.apart_from(apart): tally for tally in second if tally.scored}
    pairs = defaultdict[tuple[str, str], list[tuple[Count, Count]]](list)
    for tally in first:
        other = others.get(tally.scenario.apart_from(apart))
        if not tally.scored or not other:
            continue
        if is_pass_rate and not (key in tally.counts and key in other.counts):
            continue  # one side's judge has not ruled
        pairs[tally.task].append((tally.counts.get(key, _NOTHING), other.counts.get(key, _NOTHING)))
    by_task: list[float] = []
    for task in pairs.values():
        ours = Count.total(count for count, _ in task)
        theirs = Count.total(count for _, count in task)
        if ours.denominator and theirs.denominator:
            by_task.append(ours.ratio - theirs.ratio)
    return paired_difference(by_task, BETWEEN_SHARES if is_known_share(key) else UNBOUNDED)


def is_known_share(key: str) -> bool:
    """Whether the metric is sure to lie between 0 and 1. One of your own may give any number."""
    return is_built_in(key) and describe(key).is_share
