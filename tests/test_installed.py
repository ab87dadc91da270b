"""mmtau as a user installs it, far from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from helpers import ROOT, unavailable

heavy = pytest.mark.heavy


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def wheel():
    """Built from a copy, as building leaves files behind."""
    shutil.copytree(ROOT, "source", ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info"))
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", "./source")
    return "--constraint", ROOT / "constraints.txt", next(Path("dist").glob("*.whl"))


def git_url():
    """With the newest dependencies, as a stranger gets them."""
    return (f"git+{ROOT.as_uri()}",)


@pytest.mark.parametrize(
    ("python", "source"),
    [
        pytest.param(sys.executable, wheel, id="wheel"),
        pytest.param(sys.executable, git_url, id="git", marks=heavy),
        pytest.param("python3.13", wheel, id="3.13-wheel", marks=heavy),
        pytest.param("python3.13", git_url, id="3.13-git", marks=heavy),
    ],
)
def test_it_runs_a_call_and_the_viewer_from_a_folder_with_modules_of_the_same_names(python, source):
    run(shutil.which(python) or unavailable(python), "-m", "venv", "env")
    mmtau = Path("env/Scripts" if sys.platform == "win32" else "env/bin", "mmtau")
    run(mmtau.with_name("python"), "-m", "pip", "install", "--no-compile", *source())
    Path("models").mkdir()
    for name in ("metrics.py", "models/__init__.py", "cli.py"):
        Path(name).write_text("raise SystemExit('shadowed')")
    Path("mine.py").write_text("def reply(seat): return 'Sorry.'")
    flags = (
        "--task",
        "cancel-1",
        "--channel",
        "voice",
        "--line",
        "noisy",
        "--max-turns",
        1,
        "--agent",
        "baseline,python:mine:reply",
    )
    report = json.loads(run(mmtau, "run", *flags, "--out", "r", "--json"))
    assert (report["dialogues"]["scored"], report["metrics"]["wer"]["n"] > 0) == (2, True)
    assert json.loads(run(mmtau, "why", "r", "--json"))["causes"]
    assert "1000 records" in run(mmtau, "toolcalls", "convert", "personalised", "--out", "p.jsonl")
    assert "tools.py" in run(mmtau, "init", "shop")
    with subprocess.Popen(
        [mmtau, "view", "r", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as viewer:
        try:
            address = viewer.stdout.readline().strip()
            for page in (f"runs/0/dialogues/{report['worst'][0]}", "static/viewer.js"):
                with urlopen(address + page) as response:
                    assert b"audio" in response.read()
        finally:
            viewer.terminate()
    shutil.rmtree("env")
