"""A suite of records as a batch, into a run folder that resumes like any other."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from random import Random
from typing import Any

from ..domains.tools import ToolSpec
from ..inputs.errors import InputError
from ..inputs.user_code import source_digest
from ..models.serving import Serving, check_serving, keep_earlier_api
from ..simulator.experiment.distractors import Lookalikes
from ..simulator.experiment.plan import library_versions
from ..simulator.experiment.settings import Experiment
from ..simulator.records.dialogue import digest
from ..simulator.records.folder import Run
from ..simulator.records.manifest import Conditions, DomainRecord, Manifest
from ..simulator.running.batch import Batch, check_prices, writing
from ..simulator.running.resuming import check_folder, earlier_serving, new_folder, with_earlier_serving
from .asking import Candidate, RecordRunner, Style, from_function
from .chat import tool_config_of
from .records import RECORDS, Record, write_records

KIND = "toolcalls"


def chosen(records: Sequence[Record], limit: int | None, seed: int) -> list[Record]:
    """A seeded spread, of which a higher limit keeps all of a lower one."""
    return sorted(records, key=lambda record: digest([seed, record.id]))[:limit]


def with_candidates(records: Sequence[Record], pool: Sequence[ToolSpec], seed: int) -> list[Record]:
    lookalikes = Lookalikes(pool)
    lists = (lookalikes.hybrid(r.right_tools or r.tools, Random(f"candidates/{seed}/{r.id}")) for r in records)
    return [record.model_copy(update={"tools": tuple(tools)}) for record, tools in zip(records, lists, strict=True)]


@asynccontextmanager
async def prepare_suite(
    records: Sequence[Record], experiment: Experiment, styles: Sequence[Style]
) -> AsyncGenerator[Batch]:
    """Each prompt style of each agent stands as an agent of its own, so that they can be compared."""
    check_prices(experiment)
    async with AsyncExitStack() as stack:
        candidates = dict[str, Candidate]()
        players = dict[str, str]()
        settings = dict[str, Any]()
        serving: dict[str, Serving] = {}
        earlier = earlier_serving(experiment.out)
        for role in map(experiment.settled, experiment.agent):
            protocol = role.tool_protocol or "native"
            found = None
            if role.is_code:
                complete = from_function(role.code(), role.timeout)
            else:
                stack.push_async_callback((model := role.connect()).close)
                keep_earlier_api(model, earlier.get(f"agent {_name(role.label, styles[0])}"))
                with_tools = next((record for record in records if record.tools), records[0])
                sample = with_tools.model_copy(update={"tools": with_tools.tools[:1]})
                complete = model.complete
                found = await check_serving(model, "agent", tool_config_of(sample, protocol))
            for style in styles:
                name = _name(role.label, style)
                candidates[name] = Candidate(complete, protocol, style)
                players[name] = role.reference
                settings[f"agent {name}"] = role.model_dump(include={"model", "params", "tool_protocol"})
                settings |= {f"the code of agent {name}": source_digest(role.model)} if role.is_code else {}
                serving |= {f"agent {name}": found} if found else {}
        run = Run(experiment.out or new_folder(), _manifest(records, experiment, players, settings))
        check_folder(run)
        run = with_earlier_serving(run, serving)
        telephony = None
        if "voice" in experiment.channel:
            from ..simulator.channels.voice import Telephony

            telephony = Telephony(experiment.lines, experiment.tts, experiment.asr, hear_both=False)
            stack.enter_context(closing(telephony.engines))
        reused = stack.enter_context(writing(run))
        write_records(run.folder / RECORDS, records)
        runner = RecordRunner(
            {record.id: record for record in records}, candidates, telephony, run.folder, experiment.seed
        )
        yield Batch(run, experiment, run.manifest.twins, runner, reused)


def _name(agent: str, style: Style) -> str:
    return agent if style == "plain" else f"{agent} ({style})"


def records_file(run: Run) -> Path:
    if run.manifest.kind != KIND:
        raise InputError(f"{run.folder}: holds ordinary dialogues. `mmtau report` gives the scores of their calls.")
    return run.folder / RECORDS


def _manifest(
    records: Sequence[Record], experiment: Experiment, agents: dict[str, str], settings: dict[str, Any]
) -> Manifest:
    conditions = Conditions(
        personas=("none",), injections=("none",), channels=experiment.channels, trials=experiment.trials
    )
    settings = settings | {"seed": experiment.seed} | experiment.voice_settings()
    return Manifest(
        kind=KIND,
        planned=len(records) * len(agents) * len(conditions.channels) * conditions.trials,
        experiment=experiment.model_dump(mode="json"),
        players={"agent": agents, "customer": {"records": "records"}},
        domains={"calls": DomainRecord(policy="", tools=(), tasks=tuple(record.id for record in records))},
        conditions=conditions,
        settings=settings | {f"the record {record.id}": digest(record.model_dump(mode="json")) for record in records},
        versions=library_versions(),
    )
