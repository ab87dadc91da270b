"""From an experiment to a batch that is ready to play, with everything checked first."""

from collections.abc import AsyncGenerator, Generator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial

from ...inputs.errors import InputError
from ...inputs.user_code import keeping_working_folder
from ..experiment.costs import check_prices
from ..experiment.estimate import expected_tokens
from ..experiment.manifest import manifest_of
from ..experiment.plan import Plan
from ..experiment.settings import Experiment, parts_of
from ..players.lineup import Players
from ..records.dialogue import Dialogue
from ..records.folder import MANIFEST, Run, sole_writer, write_stored
from .batch import Batch, Executor
from .resuming import check_folder, earlier_serving, new_folder, resumed
from .scenario import ScenarioRunner, open_telephony
from .twins import borrowed_twins


async def simulate(experiment: Experiment) -> Run:
    """Play every dialogue that `experiment.out` does not hold yet. Bad input raises before any is played."""
    async with prepare(experiment) as batch:
        await batch.play()
    return batch.run


@asynccontextmanager
async def prepare(experiment: Experiment) -> AsyncGenerator[Batch]:
    """Gives the experiment's batch. It checks all that it can, the cheapest first, before it writes anything."""
    if experiment.failed and not experiment.only:
        raise InputError("`failed` needs a judge's word on what failed. Use mmtau.evaluation.evaluate.")
    settings = parts_of(experiment)
    check_prices(settings)
    domains = settings.domains.load()
    async with AsyncExitStack() as stack:
        stack.enter_context(keeping_working_folder())
        players = Players(settings.lineup, domains)
        stack.push_async_callback(players.close)
        plan = Plan(settings.plan, domains, settings.lineup)
        run = Run(settings.batch.out or new_folder(), manifest_of(settings, plan, players.prompts))
        check_folder(run)
        twins = list(borrowed_twins(settings.batch.twin, settings.lineup, run))
        serving = await players.check_serving(earlier_serving(run.folder))
        run = resumed(run, serving)
        if settings.batch.cluster:
            from .cluster import on_cluster
            from .cluster.bundle import pack

            bundle = pack(experiment, run.manifest.serving)
            executor: Executor = await stack.enter_async_context(on_cluster(settings.batch, bundle, run))
        else:
            telephony = stack.enter_context(open_telephony(settings.voice))
            executor = ScenarioRunner(settings.dialogue, plan, players, telephony, run.path)
        reused = stack.enter_context(writing(run, twins))
        yield Batch(run, settings.batch, plan.twins, executor, reused, partial(expected_tokens, settings, plan, reused))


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
