"""mmtau fork"""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from . import options as o
from .options import flag


def fork(
    run: o.RunFolder,
    dialogue: o.DialogueId,
    at: Annotated[int, flag("The last event to keep, as `mmtau show` numbers them.", "EVENT")],
    out: Annotated[Path, flag("The run folder for the forks. The same one again resumes.", "RUN")],
    agent: Annotated[str | None, flag("Another agent, as for `mmtau run`, or a YAML file with one.", "AGENT")] = None,
    prompt: Annotated[str | None, flag("Another prompt for the agent's model.", "FILE")] = None,
    heard: Annotated[str | None, flag("What is heard of the message at EVENT.", "TEXT")] = None,
    trials: Annotated[int, Option(help="How many forks to play.", metavar="K", min=1)] = 1,
    max_cost: o.MaxCost = None,
    json: o.AsJson = False,
) -> None:
    """Play a dialogue on from one of its events, with at most one thing changed."""
    from ..evaluation import fork as play_forks
    from ..models.roles import read_roles
    from ..simulator import Run
    from .printing.batch import BatchPrinter
    from .printing.forks import forks_as_json, print_forks
    from .printing.terminal import print_json
    from .process import run_async

    source = Run.open(run)
    changed = o.given(agent=agent and read_roles(agent, "agent"), prompt=prompt, heard=heard)
    with BatchPrinter() as printer, redirect_stdout(sys.stderr):
        forks = run_async(
            play_forks(source, dialogue, at, out=out, trials=trials, max_cost=max_cost, on_progress=printer, **changed)
        )
    if json:
        print_json(forks_as_json(forks))
    else:
        print_forks(forks, source.find(dialogue))
    if sum(played.scored for played in forks.dialogues()) < trials:
        raise Exit(o.SOME_UNSCORED)
