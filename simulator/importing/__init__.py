"""Turning dialogues that were recorded elsewhere into a run folder."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from ...domains.tools import Effect
from ...inputs.errors import InputError
from ..records.folder import Run
from ..records.manifest import DomainRecord, Manifest
from .benchmarks import RESULTS
from .log import Log
from .logs import read_logs
from .survey import UNKNOWN, Counts, survey_of
from .writing import dialogue_of, free_trial, importing_into, scenario_of

LOG_SUFFIXES = (".json", ".jsonl", ".ndjson")


def import_run(
    path: Path,
    out: Path,
    effects: Mapping[str, Effect],
    agent: str | None = None,
    on_warning: Callable[[str], object] = lambda text: None,
) -> Run:
    """Writes a file or a folder of logs to `out` as a run, so that it can be judged and reported on.

    `effects` says what the tools of an unknown domain do. All is read once before anything is written.
    """
    survey = survey_of(_logs_at(path, out), agent)
    if not survey.dialogues:
        raise InputError(f"{path}: holds no dialogues.")
    domain, tools, warnings = survey.domain_and_tools(effects)
    for warning in warnings:
        on_warning(warning)
    manifest = Manifest(
        planned=survey.dialogues,
        experiment={"imported": path.name, "contents": survey.contents},
        players={"agent": survey.agents, "customer": survey.customers},
        domains={domain: DomainRecord(policy=survey.policy, tools=tuple(tools.values()), tasks=())},
        unread=dict(survey.unread) or None,
    )
    with importing_into(out, manifest) as run, closing(Counts()) as taken:
        for log in _logs_at(path, out):
            name = agent or log.agent or UNKNOWN
            scenario = scenario_of(name, domain, log.task.id, free_trial(log, name, taken), bool(log.tracks))
            if not run.has(scenario.id):
                run.save(dialogue_of(log, scenario, manifest))
    return run


def files_in(folder: Path, suffixes: tuple[str, ...], out: Path) -> list[Path]:
    """At any depth, but for hidden ones and the run that is being written."""
    found = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in suffixes and path.is_file())
    return sorted(path for path in found if not path.resolve().is_relative_to(out.resolve()))


def _logs_at(path: Path, out: Path) -> Iterator[Log]:
    if not path.is_dir():
        yield from read_logs(path)
        return
    files = files_in(path, LOG_SUFFIXES, out)
    of_tau2 = {file.parent for file in files if file.name == RESULTS and file.with_name("simulations").is_dir()}
    for file in files:
        if file.name == RESULTS or of_tau2.isdisjoint(file.parents):
            yield from read_logs(file, prefix=f"{file.relative_to(path).with_suffix('').as_posix()}-")
