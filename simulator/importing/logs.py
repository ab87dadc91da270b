"""Reading dialogues that were recorded elsewhere: tau2-bench results, tau-bench results, or chat logs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from pydantic import FiniteFloat

from ...domains import tau2
from ...domains.task import Task
from ...inputs.errors import InputError
from ...inputs.files import MEGABYTE, read_data
from ...inputs.forms import expecting, validate
from ...inputs.tables import read_json_lines
from ...models.apis.codec import count
from ...models.usage import Usage
from ..records.dialogue import Ending

MAX_BYTES = 256 * MEGABYTE
_FULL_REWARD = 1 - 1e-6
_TAU2_ENDINGS: dict[str, Ending] = {
    "max_steps": "turn_limit",
    "too_many_errors": "call_limit",
    "agent_error": "agent_unusable",
    "timeout": "agent_timeout",
    "user_error": "customer_unusable",
    "context_window_exceeded": "context_overflow",
    "infrastructure_error": "harness_failed",
    "unexpected_error": "harness_failed",
}


@dataclass(frozen=True)
class Log:
    """One recorded dialogue, whatever format it came in. `place` says where in its file it is."""

    place: str
    task: Task
    messages: list[dict[str, Any]]
    passed: bool | None
    fault: Ending | None = None
    agent: str | None = None
    customer: str | None = None
    domain: str | None = None
    policy: str = ""
    tools: list[dict[str, Any]] = field(default_factory=list[dict[str, Any]])
    usage: dict[str, Usage] = field(default_factory=dict[str, Usage])


def read_logs(path: Path) -> list[Log]:
    """Read every dialogue in a file, in whichever of the known formats it is."""
    logs: list[Log] = []
    if path.suffix.lower() != ".json":
        for number, (place, entry) in enumerate(read_json_lines(path, MAX_BYTES), 1):
            logs.append(_chat_log(place, entry, number))
        return logs
    data = read_data(path, MAX_BYTES)
    if isinstance(data, dict) and "simulations" in data:
        with expecting("tau2-bench's results", path):
            return list(_tau2_logs(path, cast(dict[str, Any], data)))
    entries = validate(list[dict[str, Any]], data if isinstance(data, list) else [data], path)
    for number, entry in enumerate(entries, 1):
        place = f"{path}, entry {number}"
        if "traj" in entry:
            logs.append(_tau_bench_log(place, entry))
        else:
            logs.append(_chat_log(place, entry, number))
    return logs


def _tau2_logs(path: Path, data: dict[str, Any]) -> Iterator[Log]:
    info = data["info"]
    world = info["environment_info"]
    tasks = {str(task["id"]): tau2.convert_task(task, path, with_setup=False) for task in data["tasks"]}
    by_trial = sorted(data["simulations"], key=lambda played: played.get("trial") or 0)
    for number, played in enumerate(by_trial, 1):
        place = f"{path}, simulation {number}"
        reason = played.get("termination_reason")
        messages = validate(list[dict[str, Any]], played.get("messages") or [], place)
        result: dict[str, Any] = played.get("reward_info") or {}
        task = tasks[str(played["task_id"])]
        passed = None
        if reason != "infrastructure_error":
            passed = _passed(result.get("reward"), place)
        yield Log(
            place,
            task,
            messages,
            passed,
            fault=_TAU2_ENDINGS.get(reason),
            agent=info["agent_info"].get("llm"),
            customer=info["user_info"].get("llm"),
            domain=world["domain_name"],
            policy=world["policy"],
            usage=_usage_by_role(played, messages),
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


def _tau_bench_log(place: str, entry: dict[str, Any]) -> Log:
    with expecting("tau-bench's results", place):
        info: dict[str, Any] = entry.get("info") or {}
        told: dict[str, Any] = info.get("task") or {}
        task = {
            "id": entry["task_id"],
            "goal": told.get("instruction") or "Not recorded.",
            "actions": [{"name": action["name"], "arguments": action["kwargs"]} for action in told.get("actions", ())],
            "facts": told.get("outputs"),
            "checks": ["state"] if told else [],
        }
        messages = validate(list[dict[str, Any]], entry["traj"], place)
        return Log(place, validate(Task, task, place), messages, _passed(entry["reward"], place))


def _chat_log(place: str, written: dict[str, Any], number: int) -> Log:
    entry = {key.strip().lower(): value for key, value in written.items()}
    if "messages" not in entry:
        raise InputError(f'{place}: has no "messages". Give chat logs, or a results file of tau2-bench or tau-bench.')
    names = [entry[key] for key in ("task", "task_id", "id") if entry.get(key) is not None]
    name = names[0] if names else number
    task = {"id": name, "goal": entry.get("goal") or "What the customer asks for.", "criteria": entry.get("criteria")}
    return Log(
        place,
        validate(Task, task, place),
        validate(list[dict[str, Any]], entry["messages"], f"{place}: messages"),
        _passed(entry.get("passed", entry.get("reward")), place),
        agent=str(entry["model"]) if entry.get("model") else None,
        tools=validate(list[dict[str, Any]], entry.get("tools") or [], f"{place}: tools"),
    )


def _passed(reward: Any, place: str) -> bool | None:
    if reward is None:
        return None
    finite = cast(type[float], FiniteFloat)
    return validate(finite, reward, f"{place}: the reward") >= _FULL_REWARD
