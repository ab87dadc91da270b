"""`mmtau tasks --generate`: tasks that a model writes from a domain's policy, tools and data."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from ...domains.domain import Domain, complete
from ...domains.schema_tools import SchemaTool
from ...domains.task import Task
from ...domains.task_files import filled_in
from ...inputs.errors import InputError
from ...inputs.forms import validate
from ...models.errors import ServerError
from ...models.plain_json import object_at, plain_json
from ...models.protocols import strict_object
from ...simulator.importing.blocks import as_list
from ...simulator.records.dialogue import slug
from ...values.equality import leaves
from .asking import Writer
from .checking import why_unfit

AT_ONCE = 6
MOST_TRIES_A_TASK = 2
DATA_CHARACTERS = 24_000
_GOALS_SHOWN = 60
_KINDS = ("ordinary", "forbidden", "edge")
_TEXT = {"type": "string"}
_CALLS = {"type": "array", "items": strict_object(name=_TEXT, arguments=_TEXT)}
_TEXTS = {"type": "array", "items": _TEXT}
_TASK = strict_object(
    id=_TEXT,
    kind={"type": "string", "enum": list(_KINDS)},
    goal=_TEXT,
    knows=_TEXT,
    behaviour=_TEXT,
    actions=_CALLS,
    forbidden=_CALLS,
    facts=_TEXTS,
    criteria=_TEXTS,
)
_SCHEMA = strict_object(tasks={"type": "array", "items": _TASK})


@dataclass
class Generated:
    """The tasks that passed every check, and why each other one did not."""

    tasks: list[Task] = field(default_factory=list[Task])
    rejected: list[str] = field(default_factory=list[str])
    stopped: str | None = None


async def generate(
    domain: Domain, count: int, writer: Writer, seed: int = 0, on_task: Callable[[], object] = lambda: None
) -> Generated:
    """Asks until it has `count` tasks, or has asked for twice as many."""
    made = Generated()
    asked = 0
    while len(made.tasks) < count and asked < MOST_TRIES_A_TASK * count:
        wanted = _wanted(domain, made.tasks, asked, min(AT_ONCE, count - len(made.tasks)))
        material = {
            "policy": domain.policy,
            "tools": [
                tool.model_dump(include={"name", "description", "parameters", "side"}) for tool in domain.tools.values()
            ],
            "data": _some_data(domain, Random(f"{seed}/{asked}")),
            "written_already": [task.goal for task in (*domain.tasks, *made.tasks)][-_GOALS_SHOWN:],
            "wanted": wanted,
        }
        asked += len(wanted)
        try:
            written = (await writer.ask("tasks", material, _SCHEMA)).get("tasks")
        except ServerError as error:
            made.stopped = str(error)
            break
        drafts = as_list(written)[: len(wanted)]
        made.rejected += ["the reply held no such task"] * (len(wanted) - len(drafts))
        for draft in drafts:
            try:
                made.tasks.append(_checked(object_at(draft), domain, made.tasks, writer.name))
                on_task()
            except InputError as error:
                made.rejected.append(str(error))
    return made


def _wanted(domain: Domain, made: list[Task], asked: int, count: int) -> list[dict[str, str]]:
    """The kinds in turn, on the tools that the fewest tasks cover."""
    covered = Counter(action.name for task in (*domain.tasks, *made) for action in (*task.actions, *task.forbidden))
    own = [tool for tool in domain.tools.values() if tool.side == "agent" and not tool.is_distractor]
    changing = [tool for tool in own if tool.effect != "read"] or own
    wanted: list[dict[str, str]] = []
    for number in range(asked, asked + count):
        kind = _KINDS[number % len(_KINDS)]
        fitting = [tool.name for tool in changing if tool.writes or kind != "forbidden"]
        tool = min(fitting, key=covered.__getitem__, default="")
        covered[tool] += 1
        wanted.append({"kind": kind if fitting else "ordinary", "tool": tool})
    return wanted


def _some_data(domain: Domain, rng: Random) -> dict[str, Any]:
    """All of it if it is small. Otherwise some records, each with those that it refers to."""
    tables: dict[str, Any] = dict(domain.mechanics.data.tables)
    for name, tool in domain.mechanics.tools.items():
        if isinstance(tool, SchemaTool) and tool.results:
            tables[f"results of {name}"] = dict(enumerate(result.model_dump() for result in tool.results))
    due = [(table, key) for table, records in tables.items() for key in records]
    rng.shuffle(due)
    chosen: dict[str, dict[Any, Any]] = {}
    room = DATA_CHARACTERS
    while due and room > 0:
        table, key = due.pop()
        if key not in chosen.setdefault(table, {}):
            record = chosen[table][key] = tables[table][key]
            room -= len(json.dumps(record, default=str))
            due += [(other, value) for _, value in leaves(record) for other in tables if value in tables[other]]
    return chosen


def _checked(draft: dict[str, Any], domain: Domain, made: list[Task], model: str) -> Task:
    """Raises InputError with the reason against it."""
    name = slug(str(draft.get("id") or "task"), 40)
    others = [*domain.tasks, *made]
    taken = {task.id for task in others}
    unique = next(each for each in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if each not in taken)
    kind = draft.get("kind")
    if kind not in _KINDS:
        raise InputError(f"{name}: it does not say of which kind it is.")
    written = {key: draft.get(key) for key in ("goal", "knows", "behaviour", "facts", "criteria")}
    written |= {key: _as_actions(draft.get(key)) for key in ("actions", "forbidden")}
    written |= {
        "id": unique,
        "tags": ["generated", kind],
        "review": f"Written by {model}. Check it against the policy.",
    }
    task = filled_in(validate(Task, written, name), domain.mechanics)
    changes = tuple(a for a in task.actions if a.name not in domain.tools or domain.tools[a.name].effect != "read")
    if task.checks == ("calls",) and not changes:
        task = task.model_copy(update={"checks": ("state",)})
    (task,) = complete([task], domain.mechanics, name)
    if reason := why_unfit(task, kind == "forbidden", domain, others):
        raise InputError(f"{name}: {reason}.")
    if task.checks != ("calls",):
        return task
    return task.model_copy(update={"actions": changes})  # an agent may find its way by other look-ups


def _as_actions(written: Any) -> Any:
    """A strict schema has no open objects, so arguments come as JSON text."""
    actions = [object_at(action) for action in as_list(written)]
    for action in actions:
        text = action.get("arguments")
        if isinstance(text, str) and (parsed := plain_json(text or "{}")) is not None:
            action["arguments"] = parsed
    return actions
