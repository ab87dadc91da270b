"""mmtau tasks"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from . import options as o
from .options import flag, switch

if TYPE_CHECKING:
    from ..domains.domain import Domain
    from ..domains.task import Task


def tasks(
    task: Annotated[
        str | None, Argument(metavar="[ID]", help="Show this task in full. With --from, take only this dialogue.")
    ] = None,
    domain: o.Domains = None,
    data: o.Data = None,
    split: o.Split = None,
    tag: o.Tags = None,
    task_file: o.TaskFile = None,
    check: Annotated[
        bool, switch("--check", "Show what no task covers, and exit 1 if any task would give a wrong number.")
    ] = False,
    generate: Annotated[
        int | None, Option(help="Have --model write N tasks, into a file for review.", metavar="N", min=1, max=1000)
    ] = None,
    from_run: Annotated[Path | None, flag("Turn this run's dialogues into tasks.", "RUN", "--from")] = None,
    model: Annotated[str | None, flag("The model that writes, for --generate and --from.", "MODEL")] = None,
    keep_details: Annotated[bool, switch("--keep-details", "With --from, replace no personal details.")] = False,
    out: Annotated[Path | None, flag("The file to write. Default: one in the domain's folder.", "FILE")] = None,
    seed: o.Seed = None,
    json: o.AsJson = False,
) -> None:
    """List a domain's tasks, show or check them, or write new ones."""
    from ..inputs.errors import InputError, suggest
    from ..simulator import Experiment
    from ..simulator.experiment.plan import check_tags, has_any_tag
    from .new_tasks import write_converted, write_generated
    from .printing.tasks import print_task, print_tasks
    from .printing.terminal import print_json

    experiment = Experiment(**o.given(domain=domain, data=data, split=split, tag=tag, task_file=task_file))
    if sum(map(bool, (check, generate, from_run))) > 1:
        raise InputError("--check, --generate and --from are three jobs. Give one at a time.")
    if generate:
        write_generated(experiment, generate, model, out, seed or 0, json)
        return
    if from_run:
        write_converted(experiment, from_run, task, model, out, keep_details, json)
        return
    if model or out or keep_details:
        raise InputError("--model, --out and --keep-details are for writing tasks. Give --generate or --from too.")
    domains = experiment.load_domains()
    check_tags(experiment.tag, [each for own in domains for each in own.tasks])
    every_task = [(own, each) for own in domains for each in own.tasks if has_any_tag(each, experiment.tag)]
    chosen = [(own, each) for own, each in every_task if task is None or each.id == task]
    if not chosen:
        ids = [each.id for _, each in every_task]
        raise InputError(f"Unknown task {task!r}. {suggest(task or '', ids)}")
    if check:
        _check(chosen, [] if task else domains, json)
    elif json:
        print_json([{"domain": own.name} | each.model_dump(mode="json") for own, each in chosen])
    elif task:
        print_task(chosen)
    else:
        print_tasks(chosen)


def _check(chosen: "list[tuple[Domain, Task]]", to_cover: "list[Domain]", as_json: bool) -> None:
    from dataclasses import asdict

    from ..domains.audit import audit
    from ..domains.coverage import uncovered
    from .printing.tasks import print_findings, print_uncovered
    from .printing.terminal import print_json

    findings = [(own.name, finding) for own, each in chosen for finding in audit(own, each)]
    if as_json:
        print_json([{"domain": name} | asdict(finding) for name, finding in findings])
    else:
        for domain in to_cover:
            print_uncovered(domain, uncovered(domain, [each for own, each in chosen if own is domain]))
        print_findings(findings, len(chosen))
    if any(finding.kind != "no_checks" for _, finding in findings):
        raise Exit(o.REQUIREMENT_FAILED)
