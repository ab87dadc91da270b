"""Running an experiment into a run folder, or resuming it there."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Protocol, get_args

from ...inputs.errors import InputError
from ...models.budget import Budget
from ...models.errors import LostAccess
from ...models.usage import Usage
from ...models.workers import for_each
from ..experiment.estimate import expected_tokens
from ..experiment.plan import Plan
from ..experiment.settings import Experiment
from ..players.lineup import Players
from ..records.dialogue import Dialogue, Scenario
from ..records.folder import MANIFEST, Run, sole_writer, write_stored
from .resuming import check_folder, earlier_serving, new_folder, with_earlier_serving
from .scenario import scenario_runner
from .twins import borrowed_twins

FAILURES_THAT_STOP = 12
OnSaved = Callable[[Dialogue], Awaitable[Usage | None]]
"""What follows each dialogue, such as judging. It returns all that has been spent on that."""


class Executor(Protocol):
    async def play(self, scenario: Scenario, /) -> Dialogue | None:
        """None if it could not be played, so that it stays among the missing."""
        ...


@dataclass
class Batch:
    run: Run
    experiment: Experiment
    twins: Callable[[], Iterator[list[Scenario]]]
    executor: Executor
    reused: frozenset[str]
    """The ids of the dialogues that the folder had scored already."""
    expected_tokens: Callable[[], dict[str, int]] = dict[str, int]
    """A guess at what the new dialogues will send to each model."""
    new: int = 0
    stopped: str | None = None
    """Why the batch ended before its plan did."""
    access_was_lost: bool = False
    _failures_in_a_row: int = 0

    def lose_access(self, reason: str) -> None:
        """A model cannot be used any more, so nothing more is started."""
        self.stopped = reason
        self.access_was_lost = True

    async def play(self, on_saved: OnSaved | None = None) -> None:
        """Dialogues that are reused go to `on_saved` too, and first."""
        experiment = self.experiment
        budget = Budget(experiment.max_cost, self._spent_on_attempts()) if experiment.max_cost else None

        async def settle(scenarios: Sequence[Scenario]) -> float | None:
            return sum([await self._settle(scenario, on_saved) for scenario in scenarios], Usage()).cost

        async def start(scenarios: Sequence[Scenario]) -> None:
            await (budget.spend_on(lambda: settle(scenarios)) if budget else settle(scenarios))
            if budget and budget.is_used_up:
                self.stopped = budget.why_used_up

        held = frozenset(self.run.ids())
        # What has failed before comes last, or a few hopeless dialogues would stop every resumption.
        for stage in ("reused", "missing", "unscored") if held else ("missing",):
            groups = self.twins() if budget else ([scenario] for twins in self.twins() for scenario in twins)
            work = (group for group in groups if self._stage(group, held) == stage)
            await for_each(takewhile(lambda _: not self.stopped, work), start, experiment.concurrency)

    def _stage(self, twins: Sequence[Scenario], held: frozenset[str]) -> str:
        """Under a budget twins stand or fall together."""
        due = [scenario.id for scenario in twins if scenario.id not in self.reused] if held else [""]
        return "reused" if not due else "unscored" if held.issuperset(due) else "missing"

    async def _settle(self, scenario: Scenario, on_saved: OnSaved | None) -> Usage:
        dialogue = self.run.dialogue(scenario.id) if scenario.id in self.reused else await self._play(scenario)
        if dialogue is None:
            return Usage()
        afterwards = await on_saved(dialogue) if on_saved else None
        return _paid_for(dialogue) + (afterwards or Usage())

    async def _play(self, scenario: Scenario) -> Dialogue | None:
        if dialogue := await self.executor.play(scenario):
            await asyncio.to_thread(self.run.save, dialogue)
            self.new += 1
        self._failures_in_a_row = 0 if dialogue and dialogue.scored else self._failures_in_a_row + 1
        if dialogue and dialogue.ending in get_args(LostAccess):
            self.lose_access(dialogue.detail)
        elif self._failures_in_a_row == FAILURES_THAT_STOP and not self.stopped:
            last = f"{dialogue.ending}: {dialogue.detail}" if dialogue else "its worker was lost"
            self.stopped = f"{FAILURES_THAT_STOP} dialogues in a row ended unscored. The last: {last}"
        return dialogue

    def _spent_on_attempts(self) -> float:
        unscored = (dialogue for dialogue in self.run.dialogues() if not dialogue.scored)
        return sum(_paid_for(dialogue).cost or 0 for some in (unscored, self.run.attempts()) for dialogue in some)


def _paid_for(dialogue: Dialogue) -> Usage:
    """What your own code spends is out of mmtau's sight."""
    return sum((used for used in dialogue.usage.values() if used.outcomes), Usage())


async def simulate(experiment: Experiment) -> Run:
    """Play every dialogue that `experiment.out` does not hold yet. Bad input raises before any is played."""
    async with prepare(experiment) as batch:
        await batch.play()
    return batch.run


def check_prices(experiment: Experiment) -> None:
    if experiment.max_cost and (unpriced := experiment.unpriced()):
        raise InputError(
            f"--max-cost needs every price, and that of {unpriced[0]} is unknown. Give a chat model's in dollars "
            "for a million tokens in and out, as in --price my-model=2/8. Speech on a server cannot be priced."
        )


@asynccontextmanager
async def prepare(experiment: Experiment) -> AsyncGenerator[Batch]:
    """Checks all that can be checked, the cheapest first, and only then writes anything."""
    check_prices(experiment)
    domains = experiment.load_domains()
    async with AsyncExitStack() as stack:
        players = Players(experiment, domains)
        stack.push_async_callback(players.close)
        plan = Plan(experiment, domains, players.cannot_play)
        run = Run(experiment.out or new_folder(), plan.manifest(players.prompts))
        check_folder(run)
        twins = list(borrowed_twins(plan, run))
        run = with_earlier_serving(run, await players.check_serving(earlier_serving(run.folder)))
        if experiment.cluster:
            from .cluster import on_cluster

            executor: Executor = await stack.enter_async_context(on_cluster(experiment, run))
        else:
            executor = stack.enter_context(scenario_runner(plan, players, run.folder))
        reused = stack.enter_context(writing(run, twins))
        yield Batch(run, experiment, plan.twins, executor, reused, partial(expected_tokens, plan, reused))


@contextmanager
def writing(run: Run, borrowed: Iterable[Dialogue] = ()) -> Generator[frozenset[str]]:
    """Takes the folder as its one writer, and gives the ids of the dialogues that it has scored already."""
    with sole_writer(run.folder):
        check_folder(run)  # again, now that nobody else can change it
        write_stored(run.folder / MANIFEST, run.manifest)
        run.sweep()
        for dialogue in borrowed:
            run.save(dialogue)
        yield frozenset(dialogue.id for dialogue in run.dialogues() if dialogue.scored)
