"""What a release promises: programs written against it keep working, and what it stored keeps opening."""

import dataclasses
import inspect
import json
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from urllib.request import urlopen

import pytest
from typer.main import get_command

from helpers import ROOT
from helpers.viewing import viewer
from mmtau.cli.main import app
from mmtau.simulator import Run
from mmtau.viewer.server import RUN_ROUTES

PACKAGES = ("inputs", "domains", "models.speech", "simulator", "metrics", "evaluation")


def parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self":
            yield f"{name}({parameter.name}{'' if parameter.kind == parameter.KEYWORD_ONLY else f' at {place}'})"


def python_names():
    for package in (import_module(f"mmtau.{name}") for name in PACKAGES):
        for name, value in ((f"{package.__name__}.{key}", getattr(package, key)) for key in package.__all__):
            yield name
            if inspect.isfunction(value):
                yield from parameters(name, value)
            elif inspect.isclass(value):
                fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
                yield from (f"{name}.{field}" for field in (*fields, *getattr(value, "model_fields", ())))
                own = {
                    k: v for base in value.__mro__ if base.__module__.startswith("mmtau") for k, v in vars(base).items()
                }
                for key in (key for key in own if not key.startswith(("_", "model_"))):
                    yield f"{name}.{key}"
                    yield from parameters(f"{name}.{key}", own[key]) if inspect.isfunction(own[key]) else ()


def flags(name, command):
    yield name
    yield from (f"{name} {spelling}" for parameter in command.params for spelling in parameter.opts if "-" in spelling)
    for key, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {key}", inner)


def test_the_public_api_flags_and_routes_are_those_pinned():
    """A line may be added to the file. Taking one out breaks someone's program."""
    now = {*python_names(), *flags("mmtau", get_command(app)), *(f"view {route.path}" for route in RUN_ROUTES)}
    Path("public_api.txt").write_text("".join(f"{line}\n" for line in sorted(now)))
    assert now == set((ROOT / "tests/public_api.txt").read_text().splitlines())


@pytest.fixture
def stored():
    return shutil.copytree(ROOT / "tests/format-1", Path("old"))


def test_a_format_1_run_gives_the_scores_that_it_gave(mmtau, stored):
    report = mmtau("report", stored / "run", "--json").json
    expected = json.loads((stored / "scores.json").read_text())
    assert {key: report["metrics"][key]["value"] for key in expected} == pytest.approx(expected)
    assert mmtau("judges", stored / "run", "--json").json["judges"].keys() == {"rules", "labels"}
    assert mmtau("toolcalls", "report", stored / "calls", "--json").json["scores"][0]["records"]["scored"] == 1


def test_a_format_1_run_can_be_shown_heard_judged_and_viewed(mmtau, stored):
    run = Run.open(stored / "run")
    call = next(dialogue for dialogue in run.dialogues() if dialogue.scenario.line)
    assert call.events[0].said in " ".join(mmtau("show", run.folder, call.id).out.split())
    mmtau("listen", run.folder, call.id, "-o", "call.wav")
    mmtau("judge", run.folder)
    with viewer(run.folder) as address:
        for page in ("", "dialogues", f"dialogues/{call.id}", f"dialogues/{call.id}?whole=1", "judges", "compare"):
            with urlopen(f"{address}/runs/0/{page}") as response:
                assert b"notice bad" not in response.read()


def test_a_format_1_experiment_with_its_tasks_persona_and_labels_still_runs(mmtau, stored):
    assert (
        mmtau("run", stored / "experiment.yaml", "--channel", "text", "--out", "new", "--json").json["metrics"][
            "pass1"
        ]["value"]
        == 1
    )
    assert "labels" in mmtau("judge", "new", "--judge", stored / "labels.csv").out


@pytest.mark.parametrize(
    "line",
    [
        "from mmtau.simulator.agents import Baseline",
        "from mmtau.simulator.normaliser import was_heard",
        "import mmtau.simulator.seats; mmtau.simulator.seats.STOP",
        "from mmtau.models.speech.engines import load_tts",
    ],
)
def test_an_import_of_the_first_release_works_in_a_fresh_process(line):
    subprocess.run([sys.executable, "-c", line], check=True)
