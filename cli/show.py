"""mmtau show"""

from typing import Annotated

from typer import Argument

from . import options as o
from .options import switch


def show(
    run: o.RunFolder,
    dialogue: Annotated[str | None, Argument(metavar="[ID]", help="A dialogue's id, or a part of it.")] = None,
    judge: o.WhichJudge = None,
    prompt: Annotated[bool, switch("--prompt", "Print the system prompts, exactly as they were sent.")] = False,
    full: Annotated[bool, switch("--full", "Print whole tool results, and every label.")] = False,
    json: o.AsJson = False,
) -> None:
    """Print one dialogue with its labels, or without an ID list them all."""
    from ..metrics.judging.verdicts import find_judge
    from ..simulator import Run
    from .printing.dialogue import print_dialogue, print_list, print_prompts
    from .printing.terminal import print_json

    opened = Run.open(run)
    if dialogue is None:
        print_list(opened)
        return
    found = opened.find(dialogue)
    if json:
        print_json(found)
    elif prompt:
        print_prompts(opened, found)
    else:
        print_dialogue(opened, found, find_judge(opened, judge), full)
