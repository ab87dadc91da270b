"""What tests in several folders need."""

import json
import os
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

from mmtau.domains import load_domain

ROOT = Path(__file__).parents[2]
MMTAU = [sys.executable, "-c", "from mmtau.cli.main import main; main()"]
CLIPS = ROOT / "audio_fixtures" / "clips"


def unavailable(what):
    """CI must have everything; elsewhere a test says what it lacks."""
    if os.environ.get("CI"):
        pytest.fail(f"CI lacks {what}")
    pytest.skip(f"needs {what}")


def needs_program(name):
    if not shutil.which(name):
        unavailable(name)


def shared(name):
    path = ROOT.parent / "shared" / name
    return path if path.exists() else unavailable(f"the public data in ../shared/{name}")


def json_lines(name):
    return [json.loads(line) for line in shared(name).read_text("utf-8").splitlines()]


@cache
def built_in(name):
    return load_domain(name)


@cache
def public(name, strict_ids=False):
    return load_domain(name, shared(f"tau2/{name}"), strict_ids=strict_ids)


def task_of(domain, task_id):
    return next(task for task in domain.tasks if task.id == task_id)


def replay(domain, task, actions):
    world = domain.start(task)
    for action in actions:
        world.call(action.side, action.name, action.arguments)
    return world
