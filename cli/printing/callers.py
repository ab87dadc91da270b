"""The part of a report that sets voices and languages side by side."""

from ...metrics.reporting.callers import Voices
from ...metrics.reporting.report import Report
from .figures import figure_text
from .terminal import Cell, print_table, say

_HEADERS = {"pass1": "pass^1", "heard_exactly": "fields heard"}


def print_callers(report: Report) -> None:
    """Prints nothing for a run in English with one voice."""
    for voices in report.voices:
        say()
        _print_voices(voices, names_agent=len(report.players["agent"]) > 1 or bool(report.languages))
    if report.languages:
        rows: list[list[Cell]] = []
        for found in report.languages:
            figures = [figure_text(found.figures.get(key)) for key in (*_HEADERS, "kept_language")]
            rows.append([f"{found.language}, {found.agent}", *figures, figure_text(found.gap) if found.gap else ""])
        say()
        print_table(["language", *_HEADERS.values(), "agent kept to it", "gap to English"], rows)


def _print_voices(voices: Voices, names_agent: bool) -> None:
    rows: list[list[Cell]] = []
    for voice, figures in voices.figures.items():
        rows.append([voice, *(figure_text(figures.get(key)) for key in _HEADERS)])
    title = f"voice ({voices.language}, {voices.agent})" if names_agent else "voice"
    print_table([title, *_HEADERS.values()], rows)
    for key, gap in voices.gaps.items():
        verdict = "more than chance" if gap.is_clear else "which may be chance"
        say(f"Worst in {_HEADERS[key]}: {gap.worst}, {gap.size:.2f} under the best, {verdict} (p = {gap.p:.3f}).")
    if not voices.gaps:
        say("No voice did worse than another.")
