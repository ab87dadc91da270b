"""The results files of tau2-bench and tau-bench."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...domains import tau2
from ...domains.task import Task
from ...inputs.errors import InputError
from ...inputs.files import read_data
from ...inputs.forms import expecting, validate
from ...inputs.json_stream import read_list
from ...models.apis.codec import count
from ...models.plain_json import object_at
from ...models.usage import Usage
from ..records.dialogue import Ending
from .chat import parts_of_messages
from .log import GOAL_NOT_RECORDED, Log, passed_by
from .ticks import USUAL_TICK, read_ticks

SIMULATIONS = "simulations"
RESULTS = "results.json"
_FORMAT = "tau2-bench's results"
_ENDINGS: dict[str, Ending] = {
    "max_steps": "turn_limit",
    "too_many_errors": "call_limit",
    "agent_error": "agent_unusable",
    "timeout": "agent_timeout",
    "user_error": "customer_unusable",
    "context_window_exceeded": "context_overflow",
    "infrastructure_error": "harness_failed",
    "unexpected_error": "harness_failed",
}


def is_tau2_results(entry: dict[str, Any]) -> bool:
    """A voice run keeps its simulations in a folder beside the file."""
    return SIMULATIONS in entry or {"info", "tasks"} <= entry.keys()


def tau2_logs(path: Path, results: dict[str, Any]) -> Iterator[Log]:
    """`results` is all that the file holds but its simulations."""
    with expecting(_FORMAT, path):
        tasks = {str(task["id"]): tau2.convert_task(task, path, with_setup=False) for task in results["tasks"]}
    for place, played in _simulations(path, results):
        with expecting(_FORMAT, place):
            name = str(played["task_id"])
            task = tasks.get(name) or Task(id=name, goal=GOAL_NOT_RECORDED)
            yield _tau2_log(place, played, task, results["info"])


def tau_bench_log(place: str, entry: dict[str, Any]) -> Log:
    """One entry of tau-bench's results."""
    with expecting("tau-bench's results", place):
        told = object_at(entry, "info", "task")
        task = {
            "id": entry["task_id"],
            "goal": told.get("instruction") or GOAL_NOT_RECORDED,
            "actions": [{"name": action["name"], "arguments": action["kwargs"]} for action in told.get("actions", ())],
            "facts": told.get("outputs"),
            "checks": ["state"] if told else [],
        }
        parts = parts_of_messages(validate(list[Any], entry["traj"], place), place)
        return Log(validate(Task, task, place), parts, passed_by(entry["reward"], place))


def _simulations(path: Path, results: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from read_list(path, SIMULATIONS)
    if SIMULATIONS in results and not results.get("simulation_index"):
        return
    folder = path.parent / SIMULATIONS
    files = sorted(folder.glob("*.json"))
    listed = {str(object_at(entry).get("id")) for entry in results.get("simulation_index") or ()}
    if missing := sorted(listed - {file.stem for file in files}):
        raise InputError(f"{folder}: lacks {len(missing)} of the simulations that {path.name} lists. Copy all of them.")
    for file in files:
        yield str(file), read_data(file)


def _tau2_log(place: str, played: dict[str, Any], task: Task, info: dict[str, Any]) -> Log:
    reason = played.get("termination_reason")
    messages = validate(list[dict[str, Any]], played.get("messages") or [], place)
    if played.get("ticks"):
        seconds = object_at(info, "audio_native_config").get("tick_duration_seconds") or USUAL_TICK
        parts, tracks = read_ticks(played["ticks"], seconds)
    else:
        parts = parts_of_messages(messages, place)
        tracks = None
    reward = None if reason == "infrastructure_error" else object_at(played, "reward_info").get("reward")
    return Log(
        task,
        parts,
        passed_by(reward, place),
        trial=int(played.get("trial") or 0) + 1,
        fault=_ENDINGS.get(str(reason)),
        agent=info["agent_info"].get("llm"),
        customer=info["user_info"].get("llm"),
        domain=info["environment_info"]["domain_name"],
        policy=info["environment_info"]["policy"],
        usage=_usage_by_role(played, messages),
        tracks=tracks,
    )


def _usage_by_role(played: dict[str, Any], messages: list[dict[str, Any]]) -> dict[str, Usage]:
    """A role that made no requests is left out."""
    usage = {
        "agent": _usage(messages, "assistant", played.get("agent_cost")),
        "customer": _usage(messages, "user", played.get("user_cost")),
    }
    return {role: used for role, used in usage.items() if used.calls}


def _usage(messages: list[dict[str, Any]], role: str, cost: float | None) -> Usage:
    """tau2-bench writes a cost of 0 when it has no price."""
    counted = [message for message in messages if message["role"] == role and message.get("usage")]
    return Usage(
        calls=len(counted),
        input_tokens=sum(count(message["usage"], "prompt_tokens") for message in counted),
        output_tokens=sum(count(message["usage"], "completion_tokens") for message in counted),
        seconds=sum(message.get("generation_time_seconds") or 0 for message in counted),
        cost=cost if cost and cost > 0 else None,
    )
