"""mmtau view"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import flag, switch


def view(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One or more run folders.")],
    port: Annotated[
        int | None, Option(help="Default: 7861, or any that is free.", metavar="P", min=0, max=65535)
    ] = None,
    host: Annotated[str, flag("The address to listen on. Default: this machine only.", "ADDRESS")] = "127.0.0.1",
    no_browser: Annotated[bool, switch("--no-browser", "Only print the address.")] = False,
) -> None:
    """Read and listen in the browser."""
    import threading
    import webbrowser

    from ..viewer.server import serve
    from .printing.terminal import tell

    def announce(address: str) -> None:
        print(address, flush=True)
        if host == "127.0.0.1":
            tell("Ctrl-C stops the viewer.")
        else:
            tell("Anyone who can reach this port can read and label.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(runs, host, port, announce)
