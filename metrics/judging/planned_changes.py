"""Finding where a customer changes their request because their task says so, and not because of the agent."""

from collections.abc import Sequence

from ...domains.task import Task
from ...simulator.language.normaliser import says
from ...simulator.records.dialogue import messages
from ...simulator.records.events import Event, Message
from ...values.equality import leaves
from ...values.matching import was_heard

_OWN_CHANGE = (
    r"i (\w+ )?(meant|misspoke|misread|muddled|mixed|forgot|gave you the wrong|have a correction)"
    r"|my (mistake|bad|fault)|i (got|said|had) (that|it|the \w+) wrong|changed my mind|on second thought"
    r"|1 more (condition|requirement)|actually"
)


def planned_changes(task: Task, events: Sequence[Event]) -> set[int]:
    """At most one message for each planned move: the first that owns the change, or gives what is really wanted."""
    later = messages(events, "customer")[1:]
    found: set[int] = set()
    for move in task.moves:
        if move.kind not in ("corrects", "adds_constraint"):
            continue
        first_try = set(leaves(move.first_asks.arguments)) if move.first_asks else None
        wanted = {pair for action in task.actions for pair in leaves(action.arguments)}
        new_values = [value for _, value in wanted - first_try] if first_try else []
        candidates = [message for message in later if message.id not in found]
        owning = [message for message in candidates if says(message.said, _OWN_CHANGE)]
        giving = [message for message in candidates if _gives_any(message, new_values)]
        both = [message for message in owning if message in giving]
        found.update(message.id for message in (both or owning or giving)[:1])
    return found


def _gives_any(message: Message, values: list[str]) -> bool:
    return any(was_heard(value, message.said) for value in values)
