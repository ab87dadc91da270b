"""A first pass over all the logs, for what the run as a whole must know before any dialogue is written."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field

from ...domains.loading import BUILT_IN, load_domain
from ...domains.task import Side
from ...domains.tools import Effect, ToolSpec
from ...inputs.errors import suggest
from ..records.dialogue import digest
from .log import Log
from .parts import Request, instructions_in, unread_in

UNKNOWN = "imported"
_HAND_OVER = "transfer_to_human_agents"


@dataclass
class Survey:
    """Its size does not grow with the number of logs."""

    dialogues: int = 0
    contents: str = ""
    """A digest, by which an import that was stopped knows its own folder."""
    domain: str | None = None
    policy: str = ""
    """The commonest."""
    agents: dict[str, str] = field(default_factory=dict[str, str])
    customers: dict[str, str] = field(default_factory=dict[str, str])
    declared: dict[str, ToolSpec] = field(default_factory=dict[str, ToolSpec])
    sides: dict[str, Side] = field(default_factory=dict[str, Side])
    unread: Counter[str] = field(default_factory=Counter[str])

    def add(self, log: Log, agent: str | None) -> None:
        self.dialogues += 1
        seen = repr((self.contents, log.task, log.passed, log.parts))
        self.contents = hashlib.sha256(seen.encode(errors="replace")).hexdigest()[:12]
        self.domain = self.domain or log.domain
        self.agents[agent or log.agent or UNKNOWN] = log.agent or UNKNOWN
        self.customers[log.customer or UNKNOWN] = log.customer or UNKNOWN
        self.unread.update(unread_in(log.parts))
        for tool in log.tools:
            self.declared[tool.name] = tool
            self.sides.setdefault(tool.name, "agent")
        for action in log.task.actions:
            self.sides.setdefault(action.name, action.side)
        self.sides |= {part.name: part.side for part in log.parts if isinstance(part, Request)}

    def domain_and_tools(self, effects: Mapping[str, Effect]) -> tuple[str, dict[str, ToolSpec], list[str]]:
        """With a warning for each tool in `effects` that no log has."""
        name = self.domain or _recognise_domain(set(self.sides))
        tools = dict(load_domain(name).tools) if name and name in BUILT_IN else {}
        for tool, side in self.sides.items():
            spec = self.declared.get(tool) or ToolSpec(name=tool, description="", parameters={})
            effect = "hand_over" if tool == _HAND_OVER else "read"
            tools.setdefault(tool, spec.model_copy(update={"side": side, "effect": effect}))
        warnings: list[str] = []
        for written, effect in effects.items():
            named = [tool for tool in tools if tool.casefold() == written.casefold()]
            tools |= {tool: tools[tool].model_copy(update={"effect": effect}) for tool in named}
            if not named:
                warnings.append(f"No dialogue here has the tool {written!r}. {suggest(written, tools)}")
        return name or UNKNOWN, tools, warnings


def survey_of(logs: Iterable[Log], agent: str | None) -> Survey:
    """Reads every log, so a bad one is found before anything is written."""
    survey = Survey()
    most = 0
    with closing(Counts()) as policies:
        for log in logs:
            survey.add(log, agent)
            policy = policy_of(log)
            if (seen := policies.next(digest(policy))) > most:
                most = seen
                survey.policy = policy
    return survey


def policy_of(log: Log) -> str:
    """What the agent was told."""
    return log.policy or instructions_in(log.parts)


class Counts:
    """Counts that are kept on disk, as there may be one for each of millions of logs."""

    def __init__(self) -> None:
        self._store = sqlite3.connect("")
        self._store.execute("CREATE TABLE counts (key PRIMARY KEY, count)")

    def next(self, key: str) -> int:
        """Adds one, and returns the count."""
        row = self._store.execute("SELECT count FROM counts WHERE key = ?", (key,)).fetchone()
        count = row[0] + 1 if row else 1
        self._store.execute("REPLACE INTO counts VALUES (?, ?)", (key, count))
        return count

    def close(self) -> None:
        self._store.close()


def _recognise_domain(tools: set[str]) -> str | None:
    """The first built-in domain that has all these tools. Every domain can hand over, so that alone tells nothing."""
    if tools <= {_HAND_OVER}:
        return None
    return next((name for name in BUILT_IN if tools - {"think"} <= load_domain(name).tools.keys()), None)
