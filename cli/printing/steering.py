"""The effects of steering in the terminal."""

from collections.abc import Sequence
from itertools import groupby

from ...toolcalls.steering.effects import Effect
from ...toolcalls.steering.geometry import Geometry
from .comparison import difference_text
from .figures import figure_text
from .terminal import Cell, heading, print_table, say


def print_effects(effects: Sequence[Effect], geometry: Geometry) -> None:
    """Prints what each kind of steering did to the use of each tool, and then the geometry."""
    for (problems, tool, form), some in groupby(effects, lambda effect: (effect.problems, effect.tool, effect.format)):
        heading(f"{problems}: {tool}, in the {form} format")
        headers = ["steering", "tool rate [95%]", "against random", "calls a prompt", "accuracy", "broken"]
        print_table(headers, map(_row, some))
    heading("Geometry")
    for tool, found in geometry.tools.items():
        scores = ", ".join(f"{name} {_auroc_text(value)}" for name, value in found.auroc.items())
        say(f"AUROC of Reasoning against {tool}: {scores}")
    for tools, share in geometry.overlap.items():
        say(f"Overlap of top dimensions, {tools}: {share:.2f}")


def _auroc_text(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _row(effect: Effect) -> list[Cell]:
    against = effect.against_random
    return [
        effect.steering,
        figure_text(effect.tool_rate),
        difference_text(against) if against else "",
        _tool_calls_text(effect),
        figure_text(effect.accuracy),
        figure_text(effect.broken),
    ]


def _tool_calls_text(effect: Effect) -> str:
    calls = effect.calls
    if not calls:
        return "n/a"
    if calls.low is None:
        return f"{calls.value:.2f}"
    return f"{calls.value:.2f} [{max(0, calls.low):.2f}, {calls.high:.2f}]"
