"""What CI adds to a report: the comparison with a saved run, and the files that it shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...simulator.records.folder import Run, write_whole
from ..gates.regression import Saved, against
from ..scoring.tally import Tally
from .ci_files import as_junit, as_markdown
from .report import Report


@dataclass(frozen=True)
class Gating:
    """What `--against`, `--junit` and `--markdown` ask for."""

    saved: Saved | None
    junit: Path | None
    markdown: Path | None
    batch: dict[str, int] | None = None
    """How many dialogues were new, and how many reused."""


def gated(report: Report, run: Run, tallies: Sequence[Tally], gating: Gating) -> Report:
    """The report with the saved run's requirements added, once the files are written."""
    if gating.saved:
        met, notes = against(gating.saved, run, tallies, report.scoring)
        added = {"requirements": (*report.requirements, *met), "notes": (*report.notes, *notes)}
        report = report.model_copy(update=added)
    if gating.junit:
        write_whole(Path(gating.junit), as_junit(run, report, tallies))
    if gating.markdown:
        write_whole(Path(gating.markdown), as_markdown(report, gating.batch).encode())
    return report
