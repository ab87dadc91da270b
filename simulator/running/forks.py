"""From a stored run to batches of forks of its dialogues."""

from collections.abc import AsyncGenerator, Generator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...inputs.errors import InputError
from ...inputs.user_code import keeping_working_folder
from ...models.roles import Role
from ..dialogue.forking import Opening, Unfaithful
from ..experiment.costs import check_prices
from ..experiment.manifest import manifest_of
from ..experiment.parts import Settings
from ..experiment.plan import Plan
from ..experiment.settings import Experiment, parts_of, settings_of
from ..players.lineup import Players
from ..records.changes import changes_between, is_correction
from ..records.dialogue import Dialogue, Scenario
from ..records.events import Message
from ..records.folder import Run
from ..records.manifest import Conditions, Manifest
from .batch import Batch, OnEvent
from .openings import check_no_backend
from .preparing import writing
from .resuming import check_folder, resumed
from .scenario import ScenarioRunner, open_telephony


def experiment_of(run: Run, dialogues: Sequence[Dialogue], **changed: Any) -> Experiment:
    """The run's own experiment, cut down to what these dialogues need."""
    if run.manifest.conditions is None:
        raise Unfaithful(f"{run.folder} cannot be forked: it was not played here, so it has no world and no players.")
    written = settings_of(run)
    scenarios = [dialogue.scenario for dialogue in dialogues]
    agents = {scenario.agent for scenario in scenarios}
    needed = {
        "agent": [role for role in written["agent"] if Role.model_validate(role).label in agents],
        "task": sorted({scenario.task for scenario in scenarios}),
        "twin": None,
        "channel": sorted({scenario.channel for scenario in scenarios}),
    }
    return Experiment(**written | needed | changed)


@dataclass(frozen=True)
class Forker:
    """Plays forks of one run's dialogues."""

    source: Run
    settings: Settings
    manifest: Manifest
    runner: ScenarioRunner

    @property
    def changes_to_agents(self) -> list[str]:
        """What has been edited in the agents since the run was played."""
        return [change.what for change in changes_between(self.source.manifest, self.manifest) if change.is_of_agent]

    @contextmanager
    def batch(self, scenario: Scenario, opening: Opening, draws: Sequence[int], out: Path) -> Generator[Batch]:
        """A fork for each draw, in a run folder of their own. `scenario` names the agent that plays on."""
        selection = self.runner.plan.selections[scenario.domain]
        check_no_backend(opening, selection.domain, selection.tasks[scenario.task])
        run = Run(out, self._manifest_for(scenario, opening, len(draws)))
        check_folder(run)
        run = resumed(run, run.manifest.serving)
        with writing(run) as reused:
            for event in opening.events:
                if isinstance(event, Message) and event.audio:
                    self.source.copy_audio(event.audio, run.path)
            executor = _ForkExecutor(replace(self.runner, folder=run.path), opening, draws)
            yield Batch(run, self.settings.batch, run.manifest.twins, executor, reused)

    def _manifest_for(self, scenario: Scenario, opening: Opening, trials: int) -> Manifest:
        whole = self.manifest
        domain = whole.domains[scenario.domain]
        conditions = Conditions(
            personas=(scenario.persona,),
            injections=(scenario.injection,),
            channels=((scenario.channel, scenario.line),),
            trials=trials,
            faults=(scenario.fault,),
            callers=((scenario.language, (scenario.voice,)),),
        )
        roles = dict(zip(whole.players["agent"], whole.experiment["agent"], strict=True))
        narrowed = {
            "planned": trials,
            "experiment": whole.experiment
            | {"agent": [roles[scenario.agent]], "task": [scenario.task], "trials": trials},
            "players": whole.players | {"agent": {scenario.agent: whole.players["agent"][scenario.agent]}},
            "domains": {scenario.domain: domain.model_copy(update={"tasks": (scenario.task,)})},
            "conditions": conditions,
            "parent": opening.parent,
            "order": None,
        }
        return whole.model_copy(update=narrowed)


@dataclass(frozen=True)
class _ForkExecutor:
    runner: ScenarioRunner
    opening: Opening
    draws: Sequence[int]

    async def play(self, scenario: Scenario, on_event: OnEvent | None, /) -> Dialogue:
        parent = self.opening.parent.model_copy(update={"draw": self.draws[scenario.trial - 1]})
        return await self.runner.play(scenario, on_event, replace(self.opening, parent=parent))


@asynccontextmanager
async def open_forker(source: Run, experiment: Experiment) -> AsyncGenerator[Forker]:
    """Makes the run's players and worlds again. It refuses if anything but the agent has changed since."""
    settings = parts_of(experiment)
    check_prices(settings)
    async with AsyncExitStack() as stack:
        stack.enter_context(keeping_working_folder())
        try:
            domains = settings.domains.load()
            players = Players(settings.lineup, domains)
        except InputError as error:
            raise InputError(
                f"A fork needs the players and files that {source.folder} was played with. {error}"
            ) from None
        stack.push_async_callback(players.close)
        plan = Plan(settings.plan, domains, settings.lineup)
        manifest = manifest_of(settings, plan, players.prompts)
        _check_unchanged(source, manifest)
        serving = await players.check_serving(source.manifest.serving)
        telephony = stack.enter_context(open_telephony(settings.voice))
        runner = ScenarioRunner(settings.dialogue, plan, players, telephony, source.path)
        yield Forker(source, settings, manifest.model_copy(update={"serving": serving}), runner)


def _check_unchanged(source: Run, now: Manifest) -> None:
    before = source.manifest
    changes = [change for change in changes_between(before, now) if not change.is_of_agent]
    if changed := [change.what for change in changes if not is_correction(change, before, now)]:
        raise Unfaithful(
            f"{source.folder} cannot be forked, as this has changed since it was played: {', '.join(changed[:3])}. "
            "Undo that, or play what failed again with `mmtau run --failed`."
        )
