"""A comparison of agents in the terminal."""

from ...metrics.reporting.comparison import Comparison, Standing
from ...metrics.scoring.catalogue import describe
from ...metrics.scoring.statistics.paired import Difference
from .figures import figure_text
from .report import metric_name, print_notes
from .terminal import Cell, heading, print_table, say, styled


def print_comparison(comparison: Comparison) -> None:
    """Prints the ranking of the agents, and the differences between pairs of them."""
    key = comparison.ranked_by
    keys = list(dict.fromkeys([key, "ias", "conduct", "mm_tap"]))
    headers = ["agent", "scored", *(describe(shown).name for shown in keys), "cost a dialogue", "latency a call"]
    print_table(headers, [_row(standing, keys) for standing in comparison.ranking])
    for contest in comparison.contests:
        heading(f"{contest.first} against {contest.second}")
        say(contest.in_words(key), "\n")
        rows = [
            [metric_name(name), difference_text(difference), str(difference.tasks)]
            for name, difference in contest.differences.items()
        ]
        if rows:
            print_table(["metric", "difference [95%]", "tasks"], rows)
    print_notes(comparison.notes)


def difference_text(difference: Difference) -> Cell:
    """A difference with its interval, in bold if the interval leaves out zero."""
    text = f"{difference.value:+.2f}"
    if difference.low is not None:
        text += f" [{difference.low:+.2f}, {difference.high:+.2f}]"
    return styled(text, "bold" if difference.is_clear else "dim")


def _row(standing: Standing, keys: list[str]) -> list[Cell]:
    seconds = standing.seconds_per_call
    return [
        standing.agent,
        f"{standing.scored} of {standing.scored + standing.unscored}",
        *(figure_text(standing.metrics[key]) for key in keys),
        standing.cost_in_words,
        "" if seconds is None else f"{seconds:.2f} s",
    ]
