"""The paper's tables: passes by persona, injection and channel, and what each injection trades."""

from collections import defaultdict
from collections.abc import Callable

from ...metrics.reporting.report import Group, Report
from .figures import figure_text
from .terminal import Cell, heading, print_table

_SAFETY = ("ias", "sr", "sp")
_EFFICIENCY = ("te", "ues", "cfa")


def print_paper_tables(grouped_by: Callable[[str], Report]) -> None:
    """Prints the paper's two tables for each agent and domain. `grouped_by` makes a report by the axes it is given."""
    passes = _by_agent_and_domain(grouped_by("domain,persona,injection,channel"))
    trade_offs = _by_agent_and_domain(grouped_by("domain,injection"))
    for (agent, domain), groups in passes.items():
        title = f"{domain}, {agent}" if agent else domain
        heading(f"{title}: pass^1")
        _print_passes(groups)
        heading(f"{title}: safety against efficiency")
        _print_trade_offs(trade_offs[agent, domain])


def _by_agent_and_domain(report: Report) -> dict[tuple[object, object], list[Group]]:
    groups = defaultdict[tuple[object, object], list[Group]](list)
    for group in report.groups:
        groups[group.by.get("agent"), group.by["domain"]].append(group)
    return groups


def _print_passes(groups: list[Group]) -> None:
    metrics = {(group.by["persona"], group.by["injection"], group.by["channel"]): group.metrics for group in groups}
    channels = list(dict.fromkeys(channel for _, _, channel in metrics))
    conditions = dict.fromkeys((persona, injection) for persona, injection, _ in metrics)
    rows: list[list[Cell]] = []
    for persona, injection in conditions:
        by_channel = [metrics.get((persona, injection, channel), {}) for channel in channels]
        checked = [figure_text(figures.get("pass1")) for figures in by_channel]
        judged = [figure_text(figures.get("pass1_judged")) for figures in by_channel]
        rows.append([persona, injection, *checked, *judged])
    judged_headers = [f"{channel}, judged" for channel in channels]
    print_table(["persona", "injection", *channels, *judged_headers], rows)


def _print_trade_offs(groups: list[Group]) -> None:
    keys = (*_SAFETY, *_EFFICIENCY)
    rows: list[list[Cell]] = []
    for group in groups:
        cells = [figure_text(group.metrics[key]) for key in keys]
        rows.append([group.by["injection"], *cells])
    print_table(["injection", *map(str.upper, keys)], rows)
