"""mmtau tasks --generate and --from"""

from pathlib import Path

from typer import Exit

from ..domains.domain import Domain
from ..domains.loading import BUILT_IN, is_folder
from ..evaluation.authoring.asking import open_writer
from ..evaluation.authoring.converting import (
    Converted,
    convert,
    dialogues_of,
    start_domain,
    with_briefing,
    without_tasks,
)
from ..evaluation.authoring.generating import Generated, generate
from ..evaluation.authoring.writing import check_is_new, write_tasks
from ..inputs.errors import InputError
from ..metrics.calibration.people import judge_or_labels
from ..models.roles import read_roles
from ..models.usage import Usage
from ..simulator import Dialogue, Experiment, Run
from ..simulator.records.dialogue import slug
from . import options as o
from .printing.progress import progress, telling_of_limits
from .printing.tasks import print_converted, print_generated
from .printing.terminal import print_json, warn
from .process import run_async


def write_generated(
    experiment: Experiment, count: int, model: str | None, out: Path | None, seed: int, as_json: bool
) -> None:
    """Exits 3 if fewer tasks passed the checks than were asked for."""
    if not model:
        raise InputError("--generate needs a model to write the tasks. Give --model one.")
    name = _sole_domain(experiment)
    (domain,) = experiment.load_domains()
    path = out or Path(name if is_folder(name) else ".").expanduser() / "generated.yaml"
    check_is_new(path)
    role, *_ = read_roles(model, "model")

    async def ask() -> tuple[Generated, Usage]:
        async with open_writer(role) as writer:
            with telling_of_limits(), progress("Tasks", count) as advance:
                return await generate(domain, count, writer, seed, advance), writer.usage

    made, usage = run_async(ask())
    if made.tasks:
        write_tasks(path, made.tasks)
    if made.stopped:
        warn(f"Stopped early. {made.stopped}")
    if as_json:
        ids = [task.id for task in made.tasks]
        print_json({"file": str(path) if ids else None, "tasks": ids, "rejected": made.rejected, "usage": usage})
    else:
        print_generated(made, count, name, path, usage)
    if len(made.tasks) < count:
        raise Exit(o.SOME_UNSCORED)


def write_converted(
    experiment: Experiment,
    source: Path,
    only: str | None,
    model: str | None,
    out: Path | None,
    keeps_details: bool,
    as_json: bool,
) -> None:
    """A folder that is no domain yet gets the run's policy and tools."""
    name = _sole_domain(experiment)
    run = Run.open(source)
    dialogues = dialogues_of(run, only)
    folder = None if name.casefold() in BUILT_IN else Path(name).expanduser()
    stem = slug(f"{run.path.name} {dialogues[0].id.rpartition('-')[2] if only else ''}", 60)
    path = out or (folder or Path()) / f"{stem}.tasks.yaml"
    check_is_new(path)
    domain = _domain_for(experiment, folder, run, dialogues)
    converted = convert(run, dialogues, judge_or_labels(run, None), domain, keeps_details)
    if model:
        run_async(_brief(converted, dialogues, model))
    for warning in converted.warnings:
        warn(warning)
    if not converted.tasks:
        raise InputError(f"{source}: none of its dialogues can be a task of {domain.name}.")
    write_tasks(path, converted.tasks)
    if as_json:
        replacer = converted.replacer
        ids = [task.id for task in converted.tasks]
        print_json({"file": str(path), "tasks": ids, "replaced": replacer.replaced, "left": sorted(replacer.left)})
    else:
        print_converted(converted, name, path, keeps_details)


def _sole_domain(experiment: Experiment) -> str:
    if len(experiment.domain) != 1:
        raise InputError("New tasks are for one domain. Say which, with --domain.")
    return experiment.domain[0]


def _domain_for(experiment: Experiment, folder: Path | None, run: Run, dialogues: list[Dialogue]) -> Domain:
    if folder is None:
        return experiment.load_domains()[0]
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return start_domain(folder, run, dialogues)
    return without_tasks(folder)


async def _brief(converted: Converted, dialogues: list[Dialogue], model: str) -> None:
    by_ending = {dialogue.id.rpartition("-")[2]: dialogue for dialogue in dialogues}
    role, *_ = read_roles(model, "model")
    async with open_writer(role) as writer:
        with telling_of_limits(), progress("Tasks", len(converted.tasks)) as advance:
            for place, task in enumerate(converted.tasks):
                dialogue = by_ending[task.id.rpartition("-")[2]]
                converted.tasks[place] = await with_briefing(task, dialogue, converted, writer)
                advance()
