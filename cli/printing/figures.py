"""One figure in the terminal."""

from rich.text import Text

from ...metrics.scoring.figure import Figure, number
from .terminal import styled


def figure_text(figure: Figure | None) -> Text:
    """A figure with its interval, or `n/a` if it has no value."""
    if figure is None or figure.value is None:
        return styled("n/a", "dim")
    text = Text.assemble((number(figure.value), "bold"))
    if figure.low is not None and figure.high is not None:
        text.append(f" [{figure.low:z.2f}, {figure.high:z.2f}]", "dim")
    return text
