"""Playing many scenarios at once into a run folder, within a budget."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Literal, Protocol, get_args

from ...models.budget import Budget
from ...models.errors import LostAccess
from ...models.usage import Usage
from ...models.workers import for_each
from ..experiment.parts import BatchSettings
from ..records.dialogue import Dialogue, Scenario
from ..records.events import Event
from ..records.folder import Run

FAILURES_THAT_STOP = 12
OnSaved = Callable[[Dialogue], Awaitable[Usage | None]]
"""What follows each dialogue, such as judging. It returns all that has been spent on that."""
OnEvent = Callable[[Scenario, Event], None]
"""Told of each event as it happens, from any thread."""
_State = Literal["reused", "missing", "unscored"]


class Executor(Protocol):
    """Plays single scenarios, in this process or on a cluster."""

    async def play(self, scenario: Scenario, on_event: OnEvent | None, /) -> Dialogue | None:
        """None if it could not be played, so that it stays among the missing."""
        ...


@dataclass
class Batch:
    """The scenarios of one run, and how far their playing has got."""

    run: Run
    settings: BatchSettings
    twins: Callable[[], Iterator[list[Scenario]]]
    executor: Executor
    reused: frozenset[str]
    """The ids of the dialogues that the folder had scored already."""
    expected_tokens: Callable[[], dict[str, int]] = dict[str, int]
    """A guess at what the new dialogues will send to each model."""
    on_start: Callable[[Scenario], None] | None = None
    new: int = 0
    stopped: str | None = None
    """Why the batch ended before its plan did."""
    access_was_lost: bool = False
    _failures_in_a_row: int = 0

    def lose_access(self, reason: str) -> None:
        """A model cannot be used any more, so nothing more is started."""
        self.stopped = reason
        self.access_was_lost = True

    async def play(self, on_saved: OnSaved | None = None, on_event: OnEvent | None = None) -> None:
        """Plays all that is missing or unscored. Dialogues that are reused go to `on_saved` too, and first."""
        budget = None
        if self.settings.max_cost:
            budget = Budget(self.settings.max_cost, self._spent_on_attempts())

        async def settle(scenarios: Sequence[Scenario]) -> float | None:
            spent = [await self._settle(scenario, on_saved, on_event) for scenario in scenarios]
            return sum(spent, Usage()).cost

        async def start(scenarios: Sequence[Scenario]) -> None:
            if self.on_start:
                self.on_start(scenarios[0])
            if not budget:
                await settle(scenarios)
                return
            await budget.spend_on(lambda: settle(scenarios))
            if budget.is_used_up:
                self.stopped = budget.why_used_up

        for groups in self._in_order():
            await for_each(takewhile(lambda _: not self.stopped, groups), start, self.settings.concurrency)

    def _in_order(self) -> Iterator[Iterator[list[Scenario]]]:
        """What has failed before comes last, or a few hopeless dialogues would stop every resumption."""
        held = frozenset(self.run.ids())
        if not held:
            yield self._groups()
            return
        for state in get_args(_State):
            yield (group for group in self._groups() if self._state_of(group, held) == state)

    def _groups(self) -> Iterator[list[Scenario]]:
        """What is started together. Under a budget, that is all the twins of a scenario or none."""
        if self.settings.max_cost:
            return self.twins()
        return ([scenario] for scenario in chain.from_iterable(self.twins()))

    def _state_of(self, group: Sequence[Scenario], held: frozenset[str]) -> _State:
        due = [scenario.id for scenario in group if scenario.id not in self.reused]
        if not due:
            return "reused"
        return "unscored" if held.issuperset(due) else "missing"

    async def _settle(self, scenario: Scenario, on_saved: OnSaved | None, on_event: OnEvent | None) -> Usage:
        if scenario.id in self.reused:
            dialogue = self.run.dialogue(scenario.id)
        else:
            dialogue = await self.play_one(scenario, on_event)
        if dialogue is None:
            return Usage()
        spent = paid_for(dialogue)
        if on_saved:
            spent += await on_saved(dialogue) or Usage()
        return spent

    async def play_one(self, scenario: Scenario, on_event: OnEvent | None = None) -> Dialogue | None:
        """Plays and stores one scenario, whatever the budget."""
        dialogue = await self.executor.play(scenario, on_event)
        if dialogue:
            await asyncio.to_thread(self.run.save, dialogue)
            self.new += 1
        if dialogue and dialogue.scored:
            self._failures_in_a_row = 0
        else:
            self._note_failure(dialogue)
        return dialogue

    def _note_failure(self, dialogue: Dialogue | None) -> None:
        self._failures_in_a_row += 1
        if dialogue and dialogue.ending in get_args(LostAccess):
            self.lose_access(dialogue.detail)
        elif self._failures_in_a_row == FAILURES_THAT_STOP and not self.stopped:
            last = f"{dialogue.ending}: {dialogue.detail}" if dialogue else "its worker was lost"
            self.stopped = f"{FAILURES_THAT_STOP} dialogues in a row ended unscored. The last: {last}"

    def _spent_on_attempts(self) -> float:
        unscored = (dialogue for dialogue in self.run.dialogues() if not dialogue.scored)
        return sum(paid_for(dialogue).cost or 0 for dialogue in chain(unscored, self.run.attempts()))


def paid_for(dialogue: Dialogue) -> Usage:
    """What your own code spends is out of mmtau's sight."""
    return sum((used for used in dialogue.usage.values() if used.outcomes), Usage())
