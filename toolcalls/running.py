"""A suite of records as a batch, into a run folder that resumes like any other."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from random import Random

from ..domains.tools import ToolSpec
from ..inputs.errors import InputError
from ..inputs.user_code import keeping_working_folder, source_digest
from ..models.roles import Role
from ..models.serving import Serving, check_serving, keep_earlier_api
from ..simulator.experiment.costs import check_prices
from ..simulator.experiment.distractors import Lookalikes
from ..simulator.experiment.fingerprint import voice_parts
from ..simulator.experiment.manifest import library_versions
from ..simulator.experiment.parts import Settings
from ..simulator.records.dialogue import digest
from ..simulator.records.fingerprint import AgentPart, Fingerprint, Part, RecordPart, RunPart
from ..simulator.records.folder import Run
from ..simulator.records.manifest import Conditions, DomainRecord, Manifest
from ..simulator.running.batch import Batch
from ..simulator.running.preparing import writing
from ..simulator.running.resuming import check_folder, earlier_serving, new_folder, resumed
from ..simulator.running.scenario import open_telephony
from .asking import Asker, RecordRunner, Style, from_function
from .chat import tool_config_of
from .records import RECORDS, Record, write_records

KIND = "toolcalls"


def chosen(records: Sequence[Record], limit: int | None, seed: int) -> list[Record]:
    """A seeded spread, of which a higher limit keeps all of a lower one."""
    return sorted(records, key=lambda record: digest([seed, record.id]))[:limit]


def with_candidates(records: Sequence[Record], pool: Sequence[ToolSpec], seed: int) -> list[Record]:
    """The records, each with Hybrid-20 candidates from the pool in place of its own tools."""
    lookalikes = Lookalikes(pool)
    changed: list[Record] = []
    for record in records:
        tools = lookalikes.hybrid(record.right_tools or record.tools, Random(f"candidates/{seed}/{record.id}"))
        changed.append(record.model_copy(update={"tools": tuple(tools)}))
    return changed


@asynccontextmanager
async def prepare_suite(
    records: Sequence[Record], settings: Settings, styles: Sequence[Style]
) -> AsyncGenerator[Batch]:
    """Gives the suite's batch. Each prompt style of each agent stands as an agent, so that they can be compared."""
    check_prices(settings)
    async with AsyncExitStack() as stack:
        stack.enter_context(keeping_working_folder())
        roles: dict[str, Role] = {}
        askers: dict[str, Asker] = {}
        serving: dict[str, Serving] = {}
        earlier = earlier_serving(settings.batch.out)
        for role in (agent.role for agent in settings.lineup.agents):
            names: dict[str, Style] = {_name(role.label, style): style for style in styles}
            protocol = role.tool_protocol or "native"
            if role.is_code:
                complete = from_function(role.code(), role.timeout)
            else:
                model = role.connect()
                stack.push_async_callback(model.close)
                keep_earlier_api(model, earlier.get(f"agent {_name(role.label, styles[0])}"))
                found = await check_serving(model, "agent", tool_config_of(_with_one_tool(records), protocol))
                serving |= {f"agent {name}": found for name in names}
                complete = model.complete
            roles |= dict.fromkeys(names, role)
            askers |= {name: Asker(complete, protocol, names[name]) for name in names}
        run = Run(settings.batch.out or new_folder(), _manifest(records, settings, roles))
        check_folder(run)
        run = resumed(run, serving)
        telephony = stack.enter_context(open_telephony(settings.voice))
        reused = stack.enter_context(writing(run))
        write_records(run.folder / RECORDS, records)
        by_id = {record.id: record for record in records}
        runner = RecordRunner(by_id, askers, telephony, run.path, settings.dialogue.seed)
        yield Batch(run, settings.batch, run.manifest.twins, runner, reused)


def _with_one_tool(records: Sequence[Record]) -> Record:
    record = next((record for record in records if record.tools), records[0])
    return record.model_copy(update={"tools": record.tools[:1]})


def _name(agent: str, style: Style) -> str:
    return agent if style == "plain" else f"{agent} ({style})"


def records_file(run: Run) -> Path:
    """Where a run of a suite keeps its records."""
    if run.manifest.kind != KIND:
        raise InputError(f"{run.folder}: holds ordinary dialogues. `mmtau report` gives the scores of their calls.")
    return run.folder / RECORDS


def _manifest(records: Sequence[Record], settings: Settings, agents: dict[str, Role]) -> Manifest:
    channels = settings.plan.channels
    trials = settings.plan.trials
    return Manifest(
        kind=KIND,
        planned=len(records) * len(agents) * len(channels) * trials,
        experiment=settings.written,
        players={"agent": {name: role.reference for name, role in agents.items()}, "customer": {"records": "records"}},
        domains={"calls": DomainRecord(policy="", tools=(), tasks=tuple(record.id for record in records))},
        conditions=Conditions(personas=("none",), injections=("none",), channels=channels, trials=trials),
        settings=_fingerprint(records, settings, agents).stored(),
        versions=library_versions(),
    )


def _fingerprint(records: Sequence[Record], settings: Settings, agents: dict[str, Role]) -> Fingerprint:
    parts: list[Part] = []
    for name, role in agents.items():
        written = role.model_dump(include={"model", "params", "tool_protocol"})
        code = source_digest(role.model) if role.is_code else None
        parts.append(AgentPart(name=f"agent {name}", role=written, code=code))
    parts.append(RunPart(seed=settings.dialogue.seed))
    parts += voice_parts(settings.voice)
    parts += [RecordPart(name=record.id, record=digest(record.model_dump(mode="json"))) for record in records]
    return Fingerprint(tuple(parts))
