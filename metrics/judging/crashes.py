"""The crashes of users' code that a dialogue and its verdicts hold."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...inputs.crashes import kind_of_crash
from ...simulator.records.dialogue import Dialogue
from ...simulator.records.events import ToolCall
from .labels import MODULES, Verdict

_WHO = {
    "domain_failed": "The domain",
    "customer_unusable": "The customer",
    "speech_failed": "A speech engine",
    "harness_failed": "mmtau",
}


@dataclass(frozen=True)
class Crash:
    """An exception in an agent, a customer, a tool, a judge or a metric."""

    dialogue: str
    who: str
    traceback: str

    @property
    def kind(self) -> tuple[str, ...]:
        """Equal for crashes that one fix would end."""
        return self.who, *kind_of_crash(self.traceback)


def crashes_in_play(dialogue: Dialogue) -> Iterator[Crash]:
    """Those of its tools, and the one that ended it."""
    for event in dialogue.events:
        if isinstance(event, ToolCall) and event.traceback:
            yield Crash(dialogue.id, f"The tool {event.name}", event.traceback)
    if dialogue.traceback:
        yield Crash(dialogue.id, _WHO.get(dialogue.ending, "The agent"), dialogue.traceback)


def crashes_in_judging(judge: str, verdict: Verdict) -> Iterator[Crash]:
    """Each kind once, as a broken judge crashes in every module."""
    crashes: dict[tuple[str, ...], Crash] = {}
    for module, ruling in verdict.modules.items():
        if ruling.traceback:
            who = f"The judge {judge}" if module in MODULES else f"The metric {module}"
            crash = Crash(verdict.dialogue, who, ruling.traceback)
            crashes.setdefault(crash.kind, crash)
    return iter(crashes.values())
