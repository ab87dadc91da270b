"""The entry point, and the exit status."""

import gc
import os
import sys
import threading
from typing import Annotated

import typer

from .audio import audio
from .compare import compare
from .doctor import doctor
from .fork import fork
from .hear import hear
from .importing import import_
from .init import init
from .judge import judge
from .judges import judges
from .listen import listen
from .options import BAD_INPUT
from .report import report
from .run import run
from .schema import schema
from .show import show
from .tasks import tasks
from .toolcalls import toolcalls
from .view import view
from .why import why

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's 700, a wide batch spends a tenth of its time looking for cycles."""

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
_ON_RUNS = (run, report, why, fork, compare, view, show, listen, audio, judge, judges)
for command in (*_ON_RUNS, hear, import_, tasks, init, schema, doctor):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(toolcalls, name="toolcalls")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mmtau {version('mmtau')}")
        raise typer.Exit


@app.callback()
def about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Test a customer-support agent in chat and over a bad phone line. Start with: mmtau run --limit 3

    Exit status: 0 done, 1 a requirement failed, 2 bad input, 3 some dialogues are unscored.
    """


def main() -> None:
    """Runs the `mmtau` command, and turns bad input into a short message and an exit status."""
    status = 1
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        _run_command()
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    finally:
        if threading.active_count() > 1:
            from .process import end_despite_threads

            end_despite_threads(status)


def _run_command() -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # a dialogue may be in any script
    try:
        app(prog_name="mmtau")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader, such as `head`, has gone
    except Exception as error:
        from ..inputs.errors import InputError
        from ..inputs.text import harmless

        if isinstance(error, OSError):
            where = f"{error.filename}: " if error.filename else ""
            error = InputError(f"{where}{error.strerror or error}. Mend that, then run the same command to go on.")
        if not isinstance(error, InputError):
            raise
        print(f"mmtau: {harmless(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
