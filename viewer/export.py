"""A report as one file, which needs no server and no network."""

import base64
import hashlib
from collections.abc import Sequence

from markupsafe import Markup

from ..metrics.diagnosis.causes import causes_of, findings_of
from ..metrics.judging.verdicts import Verdicts
from ..metrics.reporting.comparison import compare_tallies
from ..metrics.reporting.report import Report
from ..metrics.scoring.tally import Tally
from ..simulator.records.folder import Run
from .causes import tally_and_cause
from .overview import overview
from .rendering import STATIC, render
from .transcript import Transcript, transcript

_CAUSES_WITH_A_DIALOGUE = 5
_ONLY_THIS_FILE = "default-src 'none'; media-src data:; img-src data:"


def report_as_html(
    run: Run, verdicts: Verdicts, tallies: Sequence[Tally], report: Report, chosen: Sequence[str]
) -> str:
    """A report as one web page, with the dialogues that are chosen, or else one of each top cause."""
    causes = causes_of(findings_of(run, verdicts, tallies), tallies)
    clearest = [cause.dialogues[0].id for cause in causes[:_CAUSES_WITH_A_DIALOGUE]]
    wanted = dict.fromkeys(chosen or [*clearest, *report.worst])
    shown = [transcript(run, run.find(part), {verdicts.name: verdicts}) for part in wanted]
    has_rivals = len(report.players["agent"]) > 1
    style = (STATIC / "viewer.css").read_text("utf-8")
    script = (STATIC / "viewer.js").read_text("utf-8")
    return render(
        "export.html",
        name=run.folder.resolve().name,
        report=report,
        overviews=[overview(run.manifest, report, tallies, agent) for agent in report.players["agent"]],
        dialogues=[(one, _audio_url(one), tally_and_cause(run, verdicts, one.dialogue)[1]) for one in shown],
        causes=causes,
        included=[one.dialogue.id for one in shown],
        comparison=compare_tallies([(run, verdicts, list(tallies))]) if has_rivals else None,
        policy=f"{_ONLY_THIS_FILE}; style-src {_hash(style)}; script-src {_hash(script)}",
        style=Markup(style),
        script=Markup(script),
        link=None,
    )


def _audio_url(shown: Transcript) -> str | None:
    if shown.call is None:
        return None
    return f"data:audio/mpeg;base64,{_base64(shown.call.as_file('.mp3'))}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _hash(text: str) -> str:
    return f"'sha256-{_base64(hashlib.sha256(text.encode()).digest())}'"
