"""The real viewer, in a process of its own."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from mmtau.simulator import Run

from . import MMTAU

AUDIO = "document.querySelector('audio')"


@contextmanager
def viewer(*folders):
    """Yields its address."""
    command = [*MMTAU, "view", "--port", "0", "--no-browser"]
    with subprocess.Popen([*command, *map(str, folders)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip().removesuffix("/")
        finally:
            process.terminate()


def in_background(job):
    """Playwright keeps this thread's event loop busy."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(job).result()


def failed_call(folder):
    return next(d for d in Run.open(folder).dialogues() if d.scenario.channel == "voice" and not d.outcome.passed)


def position(page):
    return page.evaluate(f"{AUDIO}.currentTime")


def wait_until_past(page, seconds):
    for _ in range(100):
        if position(page) > seconds:
            return
        page.wait_for_timeout(100)
    pytest.fail(f"the audio never got past {seconds} s")
