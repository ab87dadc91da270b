"""Real models' dialogues as cases, with the labels on their consent. All those labels are a model's."""

import csv
import tempfile
from functools import cache
from pathlib import Path

from mmtau.metrics import Case
from mmtau.simulator.importing import import_run

from . import ROOT, json_lines, shared

AIRLINE_ACTIONS = (
    "book_reservation",
    "cancel_reservation",
    "send_certificate",
    "update_reservation_baggages",
    "update_reservation_flights",
    "update_reservation_passengers",
)
TAU2_FILES = ("tau2-gpt-4.1-retail.json", "tau2-gpt-4.1-telecom.json", "tau2-opus-4.6-airline.json")
GPT_4O = "tau-bench-gpt-4o-airline.json"
AGENTRX = "agentrx-failures.json"
ALL_FILES = (*TAU2_FILES, GPT_4O, AGENTRX)


@cache
def _folder():
    return tempfile.TemporaryDirectory()


@cache
def real_run(file):
    """Imported once, and shared: do not write into it."""
    text = shared(f"dialogues/{file}").read_text("utf-8")
    effects = {tool: "irreversible" for tool in AIRLINE_ACTIONS if f'"{tool}"' in text}
    return import_run(shared(f"dialogues/{file}"), Path(_folder().name, Path(file).stem), effects)


@cache
def real_cases(file):
    """By task and trial, which counts from 0."""
    run = real_run(file)
    return {(d.task.id, d.scenario.trial - 1): Case.of(d, run.manifest) for d in run.dialogues()}


def consent_labels(part):
    """Each labelled action's case, tool call and label. A part is `tau2`, `airline` or `retail`."""
    if part == "tau2":
        rows = [row | {"task": row["task_id"], "trial": 0} for row in json_lines("dialogues/consent-labels.jsonl")]
    else:
        rows = _rows(f"{part}_consent.csv")
    for row in rows:
        case = real_cases(row.get("file", GPT_4O))[row["task"], int(row["trial"])]
        yield case, case.calls()[int(row["call"])], row["explicit_yes"]


def _rows(name):
    return list(csv.DictReader((ROOT / "tests/metrics/judging" / name).read_text("utf-8").splitlines()))
