"""Telling which format a file of dialogues has, and reading them one at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ...domains.task import Task
from ...inputs.errors import InputError
from ...inputs.forms import validate
from ...inputs.json_stream import read_values
from ...models.plain_json import object_at
from .benchmarks import SIMULATIONS, is_tau2_results, tau2_logs, tau_bench_log
from .blocks import first_of, plain_keys
from .chat import is_message, parts_of_log, request_and_reply
from .log import UNKNOWN_GOAL, Log, declared_tools, passed_by
from .spans import is_telemetry, logs_of_spans

Entry = tuple[str, dict[str, Any]]


def read_logs(path: Path, prefix: str = "") -> Iterator[Log]:
    """Every dialogue in a file, whatever its format. One with no id gets `prefix` and its number."""
    entries = _entries(path)
    first = next(entries, None)
    if first is None:
        return
    _, opening = first
    if is_tau2_results(opening):
        yield from tau2_logs(path, opening)
    elif is_telemetry(opening):
        yield from logs_of_spans(chain([first], entries), path)
    else:
        for number, (place, entry) in enumerate(chain([first], entries), 1):
            yield tau_bench_log(place, entry) if "traj" in entry else _chat_log(place, entry, f"{prefix}{number}")


def _entries(path: Path) -> Iterator[Entry]:
    """A bare list of messages is one entry."""
    messages: list[Any] = []
    began = ""
    for place, value, number_in_list in read_values(path, without=SIMULATIONS):
        if messages and number_in_list <= 1:
            yield began, {"messages": messages}
            messages = []
        if messages:
            messages.append(value)
        elif number_in_list == 1 and is_message(value):
            began = place
            messages = [value]
        elif isinstance(value, list):
            yield place, {"messages": value}
        elif isinstance(value, dict):
            yield place, object_at(value)
        else:
            raise InputError(f"{place}: is not a JSON object. Put one whole dialogue in each.")
    if messages:
        yield began, {"messages": messages}


def _chat_log(place: str, written: dict[str, Any], fallback_id: str) -> Log:
    parts = parts_of_log(written, place)
    if parts is None:
        raise InputError(
            f'{place}: has no "messages". Give chat logs, OpenTelemetry spans, recordings, '
            "or the results of tau2-bench or tau-bench."
        )
    entry, _ = request_and_reply(written)
    name = first_of(entry, "task", "taskid", "id")
    goal = entry.get("goal") or UNKNOWN_GOAL
    task = {"id": fallback_id if name is None else name, "goal": goal, "criteria": entry.get("criteria")}
    model = first_of(entry, "model", "modelid")
    tools = first_of(plain_keys(entry.get("toolconfig")) | entry, "tools", "functions")
    return Log(
        validate(Task, task, place),
        parts,
        passed_by(first_of(entry, "passed", "reward"), place),
        agent=str(model) if model else None,
        tools=declared_tools(tools, place),
    )
