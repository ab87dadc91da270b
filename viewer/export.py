"""A report as one file, which needs no server and no network."""

import base64
import hashlib
from collections.abc import Sequence

from markupsafe import Markup

from ..metrics.judging.verdicts import Verdicts
from ..metrics.reporting.report import Report
from ..metrics.scoring.tally import Tally
from ..simulator.records.folder import Run
from .overview import overview
from .rendering import STATIC, render
from .transcript import transcript

_ONLY_THIS_FILE = "default-src 'none'; media-src data:; img-src data:"


def report_as_html(
    run: Run, verdicts: Verdicts, tallies: Sequence[Tally], report: Report, chosen: Sequence[str]
) -> str:
    """With the dialogues that are chosen, or else those most worth a look."""
    shown = [
        transcript(run, run.find(part), {verdicts.name: verdicts}) for part in dict.fromkeys(chosen or report.worst)
    ]
    style, script = ((STATIC / name).read_text("utf-8") for name in ("viewer.css", "viewer.js"))
    return render(
        "export.html",
        name=run.folder.resolve().name,
        report=report,
        overviews=[overview(run.manifest, report, tallies, agent) for agent in report.players["agent"]],
        dialogues=[(one, one.call and f"data:audio/mpeg;base64,{_base64(one.call.as_file('.mp3'))}") for one in shown],
        policy=f"{_ONLY_THIS_FILE}; style-src {_hash(style)}; script-src {_hash(script)}",
        style=Markup(style),
        script=Markup(script),
        link=None,
    )


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _hash(text: str) -> str:
    return f"'sha256-{_base64(hashlib.sha256(text.encode()).digest())}'"
