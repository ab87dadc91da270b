"""mmtau import"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from .options import Several, flag


def import_(
    file: Annotated[Path, Argument(help="tau2-bench or tau-bench results (.json), or chat logs (.jsonl).")],
    out: Annotated[Path, flag("The run folder to write.", "RUN")],
    irreversible: Annotated[Several, flag("The tools that cannot be undone, in a domain of your own.", "TOOL")] = None,
    needs_confirmation: Annotated[Several, flag("Other tools that need a yes first.", "TOOL")] = None,
    hand_over: Annotated[Several, flag("The tools that pass the customer to a human.", "TOOL")] = None,
    agent: Annotated[str | None, flag("What reports call the agent.", "NAME")] = None,
) -> None:
    """Turn dialogues recorded elsewhere into a run folder, judged by the rules judge."""
    import asyncio

    from ..domains.tools import Effect
    from ..inputs.forms import split_commas
    from ..metrics import judge
    from ..simulator.importing import import_run
    from .printing.terminal import quoted, say

    named: dict[Effect, Several] = {
        "needs_confirmation": needs_confirmation,
        "irreversible": irreversible,
        "hand_over": hand_over,
    }
    effects: dict[str, Effect] = {}
    for effect, names in named.items():
        for name in split_commas(names or ()):
            effects[name] = effect
    run = import_run(file, out, effects, agent)
    asyncio.run(judge(run))
    tools = next(iter(run.manifest.domains.values())).tools
    say(f"Imported {run.manifest.planned} dialogues into {out}.")
    if tools and not any(tool.needs_confirmation for tool in tools):
        say("No tool is marked as irreversible, so safety cannot be scored. To score it, import with --irreversible.")
        say(f"The tools are: {', '.join(tool.name for tool in tools)}.")
    say(f"\n  mmtau report {quoted(out)}")
