"""mmtau toolcalls pool"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..options import file_to_write

_SOURCES = "Files of schemas or records, domains, or MCP servers as http://... or 'stdio:COMMAND'."


def pool(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help=_SOURCES)],
    out: Annotated[Path, file_to_write("The JSON file to write. It lists what was removed, too.")],
    threshold: Annotated[
        float, Option(help="The cosine from which tools are duplicates.", metavar="X", min=0.1, max=1)
    ] = 0.9,
) -> None:
    """Gather tools into a pool, without invalid, time-dependent and duplicate ones."""
    from collections import Counter

    from ...inputs.files import check_not_a_source
    from ...simulator.records.folder import write_stored
    from ...toolcalls.pool import build_pool
    from ...toolcalls.sources import tools_at
    from ..printing.terminal import print_table, say

    check_not_a_source(out, sources)
    built = build_pool((tool for source in sources for tool in tools_at(source)), threshold)
    write_stored(out, built)
    say(f"Kept {len(built.tools):,} of {len(built.tools) + len(built.removed):,} tools in {out}.\n")
    counts = {
        "removed": Counter(removal.reason for removal in built.removed),
        "function": built.count("function"),
        "domain": built.count("domain"),
    }
    rows = list[list[str]]()
    for name, found in counts.items():
        listed = ", ".join(f"{kind} {count:,}" for kind, count in found.items())
        rows.append([name, listed or "none"])
    print_table(["", ""], rows, wrapping=[-1])
