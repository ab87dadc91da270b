"""The effects of steering in the terminal."""

from collections.abc import Sequence
from itertools import groupby

from ...toolcalls.steering.effects import Effect
from ...toolcalls.steering.geometry import Geometry
from .comparison import difference_text
from .report import figure_text
from .terminal import Cell, heading, print_table, say


def print_effects(effects: Sequence[Effect], geometry: Geometry) -> None:
    for (problems, tool, form), some in groupby(effects, lambda e: (e.problems, e.tool, e.format)):
        heading(f"{problems}: {tool}, in the {form} format")
        headers = ["steering", "tool rate [95%]", "against random", "calls a prompt", "accuracy", "broken"]
        print_table(headers, map(_row, some))
    heading("Geometry")
    for tool, found in geometry.tools.items():
        scores = ", ".join(
            f"{name} {'n/a' if value is None else f'{value:.3f}'}" for name, value in found.auroc.items()
        )
        say(f"AUROC of Reasoning against {tool}: {scores}")
    for tools, share in geometry.overlap.items():
        say(f"Overlap of top dimensions, {tools}: {share:.2f}")


def _row(effect: Effect) -> list[Cell]:
    calls = effect.calls
    against = effect.against_random
    bounds = f" [{max(0, calls.low):.2f}, {calls.high:.2f}]" if calls and calls.low is not None else ""
    return [
        effect.steering,
        figure_text(effect.tool_rate),
        difference_text(against) if against else "",
        f"{calls.value:.2f}{bounds}" if calls else "n/a",
        figure_text(effect.accuracy),
        figure_text(effect.broken),
    ]
