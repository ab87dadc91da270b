"""Reading tau2-bench's domain folders as they are."""

from pathlib import Path
from typing import Any

from ..inputs.errors import InputError, choose
from ..inputs.files import read_data
from ..inputs.forms import expecting, validate
from .task import Task

DEFAULT_SPLIT = "base"
FORMAT = "tau2-bench's data"
_PARENTS = ("data/tau2/domains", "tau2/domains", "domains", ".")
_SIDES = {"assistant": "agent", "user": "customer"}
_USUAL_BASIS = ("DB", "COMMUNICATE")
_CHECKS = {"DB": "state", "ENV_ASSERTION": "assertions", "ACTION": "calls"}


def find_folder(data: Path, domain: str, database: str) -> Path:
    """The domain's folder, given that folder, its parent, or a tau2-bench checkout or its `data`."""
    candidates = [data / parent / domain for parent in _PARENTS]
    for folder in (*candidates, data):
        if (folder / database).is_file():
            return folder
    raise InputError(
        f"{data}: no {domain} data here ({database} was not found). "
        f"Give --data a tau2-bench checkout, or its data/tau2/domains/{domain} folder."
    )


def sole_domain(data: Path) -> str | None:
    """The domain whose own folder this is, if it is one's."""
    if (data / "db.json").is_file():
        return "retail"
    return "telecom" if (data / "db.toml").is_file() else None


def domain_folders(data: Path) -> list[Path]:
    """Every folder under `data` that `find_folder` may choose."""
    folders: list[Path] = []
    for parent in _PARENTS:
        folders += [data / parent / "retail", data / parent / "telecom"]
    return [*folders, data]


def read_tasks(folder: Path, split: str | None) -> list[Task]:
    """Reads the tasks of a split: by default those of `base`, or all if there is no such split."""
    path = folder / "tasks.json"
    splits_path = folder / "split_tasks.json"
    with expecting(FORMAT, path):
        raw = {str(task["id"]): task for task in read_data(path)}
    if split or splits_path.is_file():
        splits = validate(dict[str, list[str]], read_data(splits_path), splits_path)
        if split or DEFAULT_SPLIT in splits:
            name = choose(split or DEFAULT_SPLIT, splits, "split")
            wanted = set(splits[name])
            missing = wanted - raw.keys()
            if split and missing:
                raise InputError(f"{path}: lacks {len(missing)} of the {len(wanted)} tasks of split {name!r}.")
            raw = {task_id: task for task_id, task in raw.items() if task_id in wanted}
    return [convert_task(task, path) for task in raw.values()]


def reward_bases(folder: Path) -> dict[str, tuple[str, ...]]:
    """What tau2-bench's own reward goes by, for each task."""
    path = folder / "tasks.json"
    with expecting(FORMAT, path):
        criteria: dict[str, Any] = {str(task["id"]): task.get("evaluation_criteria") or {} for task in read_data(path)}
        return {task: tuple(wanted.get("reward_basis", _USUAL_BASIS)) for task, wanted in criteria.items()}


def convert_task(task: dict[str, Any], path: Path, with_setup: bool = True) -> Task:
    """Turns a tau2-bench task into one of ours. A task that was already played needs no set-up."""
    source = f"{path}, task {task['id']!r}"
    with expecting(FORMAT, source):
        if not with_setup:
            task = task | {"initial_state": None}
        return validate(Task, _convert(task, source), source)


def _convert(task: dict[str, Any], source: str) -> dict[str, Any]:
    scenario = task["user_scenario"]
    told = scenario["instructions"]
    if isinstance(told, str):
        told = {"reason_for_call": told}
    start: dict[str, Any] = task.get("initial_state") or {}
    if start.get("initialization_data") or start.get("message_history"):
        raise InputError(f"{source}: only initialization_actions can set a task up. Use those, or drop it.")
    wanted: dict[str, Any] = task.get("evaluation_criteria") or {}
    return {
        "id": task["id"],
        "goal": told["reason_for_call"],
        "knows": "\n".join(filter(None, (told.get("known_info"), told.get("unknown_info")))),
        "behaviour": (told.get("task_instructions") or "").strip().removeprefix("."),
        "persona": (scenario.get("persona") or "").strip() or None,
        "setup": [_convert_setup_step(step) for step in _listed(start, "initialization_actions")],
        "actions": [_convert_action(action) for action in _listed(wanted, "actions")],
        "checks": [_CHECKS[basis] for basis in wanted.get("reward_basis", _USUAL_BASIS) if basis in _CHECKS],
        "assertions": [_convert_assertion(assertion) for assertion in _listed(wanted, "env_assertions")],
        "facts": wanted.get("communicate_info"),
        "criteria": wanted.get("nl_assertions"),
    }


def _convert_setup_step(step: dict[str, Any]) -> dict[str, Any]:
    return {"name": step["func_name"], "arguments": step["arguments"], "side": _SIDES[step["env_type"]]}


def _convert_action(action: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": action["name"],
        "arguments": action["arguments"],
        "side": _SIDES[action.get("requestor", "assistant")],
        "compare": action.get("compare_args"),
    }


def _convert_assertion(assertion: dict[str, Any]) -> dict[str, Any]:
    return {"name": assertion["func_name"], "arguments": assertion["arguments"], "holds": assertion.get("assert_value")}


def _listed(section: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return section.get(key) or []
