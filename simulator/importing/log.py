"""One recorded dialogue, whatever format it came in."""

from dataclasses import dataclass, field
from typing import Any, cast

from pydantic import FiniteFloat

from ...domains.schemas import read_tool
from ...domains.task import Task
from ...domains.tools import ToolSpec
from ...inputs.errors import InputError
from ...inputs.forms import validate
from ...models.plain_json import object_at
from ...models.usage import Usage
from ..records.dialogue import Ending
from ..records.tracks import Tracks
from .blocks import as_list, first_of, plain_keys
from .parts import Part

UNKNOWN_GOAL = "What the customer asks for."
GOAL_NOT_RECORDED = "Not recorded."
_FULL_REWARD = 1 - 1e-6


@dataclass(frozen=True)
class Log:
    """All that a file says of one dialogue."""

    task: Task
    parts: list[Part]
    passed: bool | None = None
    trial: int | None = None
    fault: Ending | None = None
    agent: str | None = None
    customer: str | None = None
    domain: str | None = None
    policy: str = ""
    tools: list[ToolSpec] = field(default_factory=list[ToolSpec])
    usage: dict[str, Usage] = field(default_factory=dict[str, Usage])
    tracks: Tracks | None = None
    """Of a call."""


def passed_by(reward: Any, place: str) -> bool | None:
    """Whether a recorded reward is a pass."""
    if reward is None:
        return None
    finite = cast(type[float], FiniteFloat)
    return validate(finite, reward, f"{place}: the reward") >= _FULL_REWARD


def declared_tools(written: Any, place: str) -> list[ToolSpec]:
    """Those that have a name. A provider's own, such as its web search, have none."""
    if isinstance(written, dict):  # the AI SDK keeps them by name
        written = [{"name": name} | object_at(tool) for name, tool in object_at(written).items()]
    found: list[ToolSpec] = []
    for entry in validate(list[dict[str, Any]], written or [], f"{place}: tools"):
        for tool in as_list(first_of(plain_keys(entry), "functiondeclarations", "toolspec", "function") or entry):
            if name := object_at(tool).get("name"):
                found.append(_declared(str(name), tool, place))
    return found


def _declared(name: str, written: Any, place: str) -> ToolSpec:
    """A schema that was wrong when the dialogue took place does not keep it from being judged."""
    try:
        return read_tool(written, place)
    except InputError:
        return ToolSpec(name=name, description="", parameters={})
