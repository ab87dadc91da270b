"""Calls to an agent that runs in this process, and what a test checks of each."""

import socket
import threading
from contextlib import contextmanager

from . import tones
from .agents import EXAMPLES
from .planted_bots import persona
from .runs import play

TRACKING = {"domain": "retail", "task": "tracking-2", "channel": "voice", "line": "clean"}
ORDER = "#W7751146"


def example_of(framework):
    return f"{framework}:{EXAMPLES / f'{framework}_agent.py'}:build"


def asks_for_tracking(seat):
    """Repeats the order number until it is understood."""
    if "tracking number is" in seat.heard.lower():
        return "###STOP###"
    return f"My order is {ORDER}."


def call_in_tones(agent, customer, **settings):
    """It loads no speech model."""
    tones.forget()
    run = play(**TRACKING | tones.ENGINES | settings, agent=agent, customer=customer, persona=persona())
    (dialogue,) = run.dialogues()
    return dialogue


@contextmanager
def nothing_dialled_or_left_running(monkeypatch):
    dialled = []

    def refuse(*arguments, **_):
        dialled.append(arguments)
        raise OSError("this test has no network")

    before = set(threading.enumerate())
    with monkeypatch.context() as patch:
        patch.setattr(socket.socket, "connect", refuse)
        patch.setattr(socket, "getaddrinfo", refuse)
        yield
    assert not dialled
    # Each event loop names its threads so, and ends them as it closes.
    assert not [thread for thread in set(threading.enumerate()) - before if thread.name.startswith("asyncio")]
