"""mmtau compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from . import options as o
from .options import flag


def compare(
    run: o.RunFolder,
    other: Annotated[Path | None, Argument(metavar="[RUN]", help="A second run.")] = None,
    judge: o.WhichJudge = None,
    on: Annotated[str | None, flag("The metric to rank by. Default: pass1.", "METRIC")] = None,
    json: o.AsJson = False,
) -> None:
    """Say which agent is better, within a run or across two."""
    from ..metrics.judging.verdicts import find_judge
    from ..metrics.reporting import comparison
    from ..simulator import Run
    from .printing.comparison import print_comparison
    from .printing.terminal import print_json

    runs = [Run.open(folder) for folder in (run, other) if folder]
    found = comparison.compare([(opened, find_judge(opened, judge)) for opened in runs], on)
    if json:
        print_json(found)
    else:
        print_comparison(found)
