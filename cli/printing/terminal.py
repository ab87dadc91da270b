"""Results go to stdout and progress to stderr. Text from users and models stays text in both."""

import json
import os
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

from ...inputs.text import harmless

_WIDTH_OFF_TERMINAL = 160
Cell = str | Text


def styled(text: str, style: str = "") -> Text:
    """Harmless text in one of Rich's styles, such as `bold red`."""
    return Text(harmless(text), style)


def quoted(argument: object) -> str:
    """An argument as it must be typed into a shell."""
    if os.name == "nt":
        return subprocess.list2cmdline([str(argument)])
    return shlex.quote(str(argument))


def say(*parts: Cell) -> None:
    """Prints a line of results. The terminal wraps the line, so that a command in it can be copied."""
    _console().print(Text.assemble(*map(_text, parts)), soft_wrap=True)


def heading(title: str) -> None:
    """Prints a title in bold, after an empty line."""
    say("\n", styled(title, "bold"))


def tell(message: str) -> None:
    """Prints a message that is not a result, on stderr."""
    print(harmless(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    """Tells of something that does not stop the command."""
    tell(f"Warning: {message}")


def print_json(value: Any) -> None:
    """Prints any record, or plain value, as JSON."""
    print(json.dumps(to_jsonable_python(value), indent=1))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]], wrapping: Sequence[int] = ()) -> None:
    """Prints rows in columns. The columns in `wrapping` give way first. No cell is ever cut short."""
    has_headers = any(headers)
    table = Table(
        box=box.SIMPLE_HEAD if has_headers else None, show_header=has_headers, pad_edge=False, show_edge=False
    )
    cells = [[_text(cell) for cell in row] for row in rows]
    for place, header in enumerate(headers):
        widest = max((row[place].cell_len for row in cells), default=0)
        wraps = place in wrapping or place - len(headers) in wrapping
        keeps_width = bool(wrapping) and not wraps
        table.add_column(_text(header), overflow="fold", no_wrap=keeps_width and widest < 50)
    for row in cells:
        table.add_row(*row)
    _print_without_trailing_spaces(table)


def _print_without_trailing_spaces(table: Table) -> None:
    console = _console()
    for line in console.render_lines(table, pad=False):
        text = Text.assemble(*((piece.text, piece.style or "") for piece in line))
        text.rstrip()
        console.print(text, soft_wrap=True)


def _text(cell: Cell) -> Text:
    return cell if isinstance(cell, Text) else styled(cell)


def _console() -> Console:
    has_own_width = sys.stdout.isatty() or "COLUMNS" in os.environ
    width = None if has_own_width else _WIDTH_OFF_TERMINAL
    return Console(width=width, highlight=False, markup=False, emoji=False)
