"""Results go to stdout and progress to stderr. Text from users and models stays text in both."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters, and those that reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH_OFF_TERMINAL = 160
Cell = str | Text


def harmless(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def styled(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)


def quoted(argument: object) -> str:
    """As it must be typed into a shell."""
    return subprocess.list2cmdline([str(argument)]) if os.name == "nt" else shlex.quote(str(argument))


def say(*parts: Cell) -> None:
    """The terminal wraps the line, so that a command in it can be copied."""
    _console().print(Text.assemble(*map(_text, parts)), soft_wrap=True)


def heading(title: str) -> None:
    say("\n", styled(title, "bold"))


def tell(message: str) -> None:
    print(harmless(message), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(to_jsonable_python(value), indent=1))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]], wrapping: Sequence[int] = ()) -> None:
    """The columns in `wrapping` give way first. No cell is ever cut short."""
    table = Table(
        box=box.SIMPLE_HEAD if any(headers) else None, show_header=any(headers), pad_edge=False, show_edge=False
    )
    cells = [[_text(cell) for cell in row] for row in rows]
    for place, header in enumerate(headers):
        widest = max((row[place].cell_len for row in cells), default=0)
        keeps_width = bool(wrapping) and place not in wrapping and place - len(headers) not in wrapping
        table.add_column(_text(header), overflow="fold", no_wrap=keeps_width and widest < 50)
    for row in cells:
        table.add_row(*row)
    console = _console()
    for line in console.render_lines(table, pad=False):
        text = Text.assemble(*((piece.text, piece.style or "") for piece in line))
        text.rstrip()
        console.print(text, soft_wrap=True)


def _text(cell: Cell) -> Text:
    return cell if isinstance(cell, Text) else styled(cell)


def _console() -> Console:
    fixed = None if sys.stdout.isatty() or "COLUMNS" in os.environ else _WIDTH_OFF_TERMINAL
    return Console(width=fixed, highlight=False, markup=False, emoji=False)
