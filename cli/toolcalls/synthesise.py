"""mmtau toolcalls synthesise"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from .. import options as o
from ..options import Several, file_to_write, flag


def synthesise(
    pool: Annotated[Path, flag("The tools to write about.", "FILE")],
    model: Annotated[str, flag("The model that writes and grades, or a YAML file with its `params`.", "MODEL")],
    out: Annotated[Path, file_to_write("The JSON lines to write. The same file again resumes.")],
    count: Annotated[int, Option(help="How many records to attempt.", metavar="N", min=1)] = 20,
    structure: Annotated[
        Several, flag("single-hop, serial, parallel, multi-turn. Default: all, in turn.", "NAME")
    ] = None,
    seed: o.Seed = None,
    concurrency: o.Concurrency = None,
) -> None:
    """Have a model write records, and keep those that pass the checks and its own grading."""
    import asyncio
    from typing import get_args

    from ...domains.schemas import read_tools
    from ...inputs.errors import InputError, choose
    from ...inputs.forms import split_commas
    from ...models.roles import read_roles
    from ...toolcalls.records import Structure
    from ...toolcalls.synthesis import Writer, write_into
    from ..printing.progress import progress
    from ..printing.terminal import print_table, say

    known: dict[str, Structure] = {name: name for name in get_args(Structure)}
    names = split_commas(structure or list(known))
    kinds: list[Structure] = [known[choose(name, known, "structure")] for name in names]
    tools = read_tools(pool)
    if not tools:
        raise InputError(f"{pool}: holds no tools. `mmtau toolcalls pool` gathers some.")
    writer = Writer(read_roles(model, "agent")[0].connect(), tools)
    wanted: dict[str, Structure] = {}
    for number in range(count):
        kind = kinds[number % len(kinds)]
        wanted[f"{kind}-{seed or 0}-{number + 1}"] = kind
    with progress("Records", count) as advance:
        outcomes = asyncio.run(write_into(out, writer, wanted, concurrency or 8, advance))
    say(f"{out} has {outcomes['kept'] + outcomes['there already']} of the {count} records attempted.\n")
    rows = [[outcome, str(times)] for outcome, times in outcomes.most_common()]
    rows += [[f"turns anchored by {how}", str(times)] for how, times in sorted(writer.anchored_by.items())]
    print_table(["", ""], rows)
    say(f"\n{writer.usage.calls} calls, {writer.usage.input_tokens:,} tokens in, {writer.usage.output_tokens:,} out.")
    if any(outcome.startswith("server") for outcome in outcomes):
        raise Exit(o.SOME_UNSCORED)
