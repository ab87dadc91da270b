"""Outside agents for tests: the examples in processes of their own, a real Mosquitto, and the baseline by request."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from mmtau.domains.world import ToolResult
from mmtau.simulator.players.baseline import Baseline

from . import ROOT, unavailable

EXAMPLES = ROOT / "examples" / "agents"


@contextmanager
def running(*command, port=None, **options):
    """Waits until it listens on the port, or else until it prints a line."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            if port:
                _wait_for_port(port, process)
            else:
                assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def _wait_for_port(port, process):
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args} ended")


def example(name, *arguments, port=None):
    return running(sys.executable, EXAMPLES / name, *arguments, port=port)


def serving(way_in, function, port, login=""):
    """One of this file's functions, behind an example's server."""
    call = f"serve({function}, {port}{login})"
    code = f"import asyncio, ssl; from helpers.agents import {function}; from {way_in}_agent import serve; "
    code += call if way_in == "http" else f"asyncio.run({call})"
    path = f"import sys; sys.path += [{str(EXAMPLES)!r}, {str(ROOT / 'tests')!r}]; "
    return running(sys.executable, "-c", path + code, port=port if way_in == "http" else None)


def mosquitto(port, settings="allow_anonymous true"):
    program = shutil.which("mosquitto") or unavailable("the mosquitto program")
    Path("broker.conf").write_text(
        f"listener {port} 127.0.0.1\nuser {Path().owner()}\nset_tcp_nodelay true\n{settings}\n"
    )
    return running(program, "-c", "broker.conf", port=port, stderr=subprocess.DEVNULL)


class _NewCall(BaseException):
    pass


def baseline(request):
    """The baseline agent, played again from the start of the request's history."""
    results = iter(message["content"] for message in request["messages"] if message["role"] == "tool")

    def call(name, arguments=None):
        if (content := next(results, None)) is None:
            raise _NewCall({"name": name, "arguments": arguments})
        return ToolResult(content, content.startswith("Error: "))

    agent = Baseline()
    seat = SimpleNamespace(domain=request["domain"], profile=request["profile"], call=call)
    for seat.heard in (message["content"] for message in request["messages"] if message["role"] == "user"):
        try:
            agent.reply(seat).send(None)
        except StopIteration as done:
            said = done.value
        except _NewCall as new:
            return {"tool_calls": [new.args[0]]}
    return {"text": said}


@contextmanager
def in_thread(start):
    """Runs an async context manager on a loop of its own, and yields what it does."""
    from anyio.from_thread import start_blocking_portal

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(start) as value:
        yield value
