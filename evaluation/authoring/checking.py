"""Whether a task that a model wrote is fit to be reviewed."""

import json
import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from ...domains.audit import audit
from ...domains.checks import same_call
from ...domains.domain import Domain
from ...domains.schema_tools import check_arguments
from ...domains.task import Action, Task
from ...domains.tools import ToolError
from ...values.equality import leaves
from ...values.matching import was_heard

_FEWEST_WORDS = 4
_SAME_GOAL = 95


def why_unfit(task: Task, is_refusal: bool, domain: Domain, others: Sequence[Task]) -> str | None:
    """The first reason against it, if there is one."""
    if len(task.goal.split()) < _FEWEST_WORDS:
        return "its goal is too short to play"
    if is_refusal and not task.forbidden:
        return "it is to be refused, and names nothing that is forbidden"
    for finding in audit(domain, task):
        if not (finding.kind == "passes_idle" and is_refusal):
            return finding.detail
    if other := next((other for other in others if _is_duplicate(task, other, domain)), None):
        return f"it repeats {other.id}"
    return _why_not_playable(task, domain)


def _why_not_playable(task: Task, domain: Domain) -> str | None:
    """Every value must be within the agent's reach, and every fact must be true."""
    told = "\n".join((task.goal, task.knows, task.behaviour))
    shown = [domain.policy]
    world = domain.start(task)
    for action in task.actions:
        if value := _out_of_reach(action, [told, *shown], domain):
            return f"neither the customer nor an earlier result gives {value!r} for {action.name}"
        shown.append(world.call(action.side, action.name, action.arguments).content)
    for action in task.forbidden:
        if any(same_call(action, due.name, due.arguments, domain.tools[action.name]) for due in task.actions):
            return f"it both expects and forbids {action.name}"
        if not domain.tools[action.name].writes:
            return f"it forbids {action.name}, which changes nothing"
        try:
            check_arguments(domain.tools[action.name], action.arguments)
        except ToolError as error:
            return f"its forbidden {action.name} could never be made: {error}"
        data = json.dumps(domain.mechanics.data.tables, default=str)
        if value := _out_of_reach(action, [told, *shown], domain, also_in=data):
            return f"nothing gives {value!r} for the forbidden {action.name}"
    for fact in task.facts:
        if not any(was_heard(fact, text) for text in shown):
            return f"neither a result nor the policy shows the fact {fact!r}"
    return None


def _out_of_reach(action: Action, known: Sequence[str], domain: Domain, also_in: str = "") -> str | None:
    """A number may be worked out, and words may be the agent's own. An identifier can be neither."""
    tool = domain.tools[action.name]
    given = {name: value for name, value in action.arguments.items() if name not in tool.free_text}
    sources = [*known, json.dumps(tool.parameters)]
    for name, value in leaves(given):
        is_amount = bool(re.fullmatch(r"-?\d{1,3}|-?\d+\.\d+", value)) and not name.endswith("id")
        is_identifier = bool(re.search(r"[\d@]", value)) or tool.effect == "read"
        if is_amount or not is_identifier or value in also_in or name == "expression":
            continue
        if not any(value in text or was_heard(value, text) for text in sources):
            return value
    return None


def _is_duplicate(task: Task, other: Task, domain: Domain) -> bool:
    if fuzz.ratio(f"{task.goal} {task.knows}".casefold(), f"{other.goal} {other.knows}".casefold()) == 100:
        return True
    if _outcome(task, domain) != _outcome(other, domain):
        return False
    only_hands_over = not any(domain.tools[action.name].writes for action in (*task.actions, *task.forbidden))
    return not only_hands_over or fuzz.token_sort_ratio(task.goal, other.goal) >= _SAME_GOAL


def _outcome(task: Task, domain: Domain) -> tuple[list[str], ...]:
    def changes(actions: Sequence[Action]) -> list[str]:
        found: list[str] = []
        for action in (action for action in actions if domain.tools[action.name].effect != "read"):
            free_text = domain.tools[action.name].free_text
            values = sorted(pair for pair in leaves(action.arguments) if pair[0] not in free_text)
            found.append(f"{action.name} {values}".casefold())
        return sorted(found)

    has_writes = any(domain.tools[action.name].writes for action in (*task.actions, *task.forbidden))
    return changes(task.actions), changes(task.forbidden), [] if has_writes else sorted(task.facts)
