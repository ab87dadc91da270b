"""Writing tasks to a file that a person will read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from ...domains.task import Task
from ...inputs.errors import InputError
from ...inputs.files import MAX_YAML_BYTES, MEGABYTE
from ...simulator.records.folder import write_whole

_FIRST = ("id", "review", "tags", "goal", "knows", "behaviour")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def check_is_new(path: Path) -> None:
    """Refuses to overwrite a file, which may hold a person's corrections."""
    if path.exists():
        raise InputError(f"{path}: is there already, and would be lost. Give --out another name.")


def write_tasks(path: Path, tasks: Sequence[Task]) -> None:
    """As YAML, unless the name ends in .json."""
    written = [_as_written(task) for task in tasks]
    if path.suffix.lower() == ".json":
        text = json.dumps(written, indent=1, ensure_ascii=False)
    else:
        each = (yaml.dump([task], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110) for task in written)
        text = "\n".join(each)
        if len(text.encode()) > MAX_YAML_BYTES:
            limit = MAX_YAML_BYTES // MEGABYTE
            raise InputError(f"These tasks are over the {limit} MB that YAML may have. Give --out a name.tasks.json.")
    write_whole(path, text.encode())


def _as_written(task: Task) -> dict[str, Any]:
    written = task.model_dump(mode="json", exclude_defaults=True, exclude={"critical_fields", "fewest_turns"})
    if task.checks:
        written.setdefault("actions", [])
    if task.script:
        written["script"] = [turn["said"] if len(turn) == 1 else turn for turn in written["script"]]
    return {key: written[key] for key in _FIRST if key in written} | written
