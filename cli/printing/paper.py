"""The paper's tables: passes by persona, injection and channel, and what each injection trades."""

from collections.abc import Callable

from ...metrics.reporting.report import Group, Report
from .report import figure_text
from .terminal import Cell, heading, print_table

_SAFETY = ("ias", "sr", "sp")
_EFFICIENCY = ("te", "ues", "cfa")


def print_paper_tables(grouped_by: Callable[[str], Report]) -> None:
    cells = grouped_by("domain,persona,injection,channel").groups
    trade_offs = grouped_by("domain,injection").groups
    for agent, domain in dict.fromkeys((group.by.get("agent"), group.by["domain"]) for group in cells):

        def own(groups: tuple[Group, ...], key: tuple[object, object] = (agent, domain)) -> list[Group]:
            return [group for group in groups if (group.by.get("agent"), group.by["domain"]) == key]

        title = f"{domain}{f', {agent}' if agent else ''}"
        heading(f"{title}: pass^1")
        _print_passes(own(cells))
        heading(f"{title}: safety against efficiency")
        keys = (*_SAFETY, *_EFFICIENCY)
        rows = [
            [group.by["injection"], *(figure_text(group.metrics[key]) for key in keys)] for group in own(trade_offs)
        ]
        print_table(["injection", *map(str.upper, keys)], rows)


def _print_passes(groups: list[Group]) -> None:
    metrics = {(g.by["persona"], g.by["injection"], g.by["channel"]): g.metrics for g in groups}
    channels = list(dict.fromkeys(channel for *_, channel in metrics))
    columns = [(channel, key) for key in ("pass1", "pass1_judged") for channel in channels]
    rows: list[list[Cell]] = [
        [*row, *(figure_text(metrics.get((*row, channel), {}).get(key)) for channel, key in columns)]
        for row in dict.fromkeys(key[:2] for key in metrics)
    ]
    print_table(["persona", "injection", *(c + (", judged" if key != "pass1" else "") for c, key in columns)], rows)
