"""mmtau import"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from . import options as o
from .options import Several, flag

if TYPE_CHECKING:
    from ..domains.tools import Effect
    from ..simulator import Run


def import_(
    file: Annotated[
        Path,
        Argument(
            help="A file or a folder: chat logs, OpenTelemetry spans, stereo recordings, or a benchmark's results."
        ),
    ],
    out: Annotated[Path, flag("The run folder to write.", "RUN")],
    irreversible: Annotated[Several, flag("The tools that cannot be undone, in a domain of your own.", "TOOL")] = None,
    needs_confirmation: Annotated[Several, flag("Other tools that need a yes first.", "TOOL")] = None,
    hand_over: Annotated[Several, flag("The tools that pass the customer to a human.", "TOOL")] = None,
    agent: Annotated[str | None, flag("What reports call the agent.", "NAME")] = None,
    customer_side: Annotated[str, flag("In a recording: left (the default) or right.", "SIDE")] = "left",
    asr: o.Asr = None,
) -> None:
    """Turn dialogues recorded elsewhere into a run folder, judged by the rules judge."""
    import asyncio

    from ..inputs.forms import split_commas
    from ..metrics import judge
    from ..metrics.reporting.notes import on_import
    from .printing.terminal import quoted, say

    named: dict[Effect, Several] = {
        "needs_confirmation": needs_confirmation,
        "irreversible": irreversible,
        "hand_over": hand_over,
    }
    effects: dict[str, Effect] = {name: effect for effect, names in named.items() for name in split_commas(names or ())}
    run = _imported(file, out, effects, agent, customer_side, asr or "whisper")
    asyncio.run(judge(run))
    tools = next(iter(run.manifest.domains.values())).tools
    say(f"Imported {run.manifest.planned} dialogues into {out}.")
    for note in on_import(run.manifest):
        say(note)
    if tools and not any(tool.needs_confirmation for tool in tools):
        say("No tool is marked as irreversible, so safety cannot be scored. To score it, import with --irreversible.")
        say(f"The tools are: {', '.join(tool.name for tool in tools)}.")
    say(f"\n  mmtau report {quoted(out)}")


def _imported(
    path: Path, out: Path, effects: "dict[str, Effect]", agent: str | None, customer_side: str, asr: str
) -> "Run":
    from ..inputs.errors import choose
    from ..simulator.importing import LOG_SUFFIXES, files_in, import_run
    from ..simulator.importing.benchmarks import RESULTS
    from ..simulator.importing.recordings import import_recordings, recordings_at
    from .printing.progress import progress
    from .printing.terminal import warn

    recordings = recordings_at(path, out)
    if not recordings or (path / RESULTS).is_file():  # tau2-bench keeps audio beside its results
        return import_run(path, out, effects, agent, warn)
    if path.is_dir() and (logs := files_in(path, LOG_SUFFIXES, out)):
        warn(f"Only the recordings are read, and not {len(logs)} JSON files beside them. Import those by themselves.")
    if effects:
        warn("A recording shows no tool calls, so naming tools does nothing.")
    side = "left" if choose(customer_side, ("left", "right"), "side") == "left" else "right"
    with progress("Recordings", len(recordings)) as advance:
        return import_recordings(path, out, side, asr, agent, advance)
