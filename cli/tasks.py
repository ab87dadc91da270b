"""mmtau tasks"""

from typing import Annotated

from typer import Argument, Exit

from . import options as o
from .options import switch


def tasks(
    task: Annotated[str | None, Argument(metavar="[ID]", help="Show this task in full.")] = None,
    domain: o.Domains = None,
    data: o.Data = None,
    split: o.Split = None,
    check: Annotated[bool, switch("--check", "Find tasks that would give a wrong number, and exit 1 if any.")] = False,
    json: o.AsJson = False,
) -> None:
    """List a domain's tasks, show one, or check them."""
    from dataclasses import asdict

    from ..domains.audit import audit
    from ..inputs.errors import InputError, suggest
    from ..simulator import Experiment
    from .printing.tasks import print_findings, print_task, print_tasks
    from .printing.terminal import print_json

    domains = Experiment(**o.given(domain=domain, data=data, split=split)).load_domains()
    every_task = [(own, each) for own in domains for each in own.tasks]
    chosen = [(own, each) for own, each in every_task if task is None or each.id == task]
    if not chosen:
        ids = [each.id for _, each in every_task]
        raise InputError(f"Unknown task {task!r}. {suggest(task or '', ids)}")
    if check:
        findings = [(own.name, finding) for own, each in chosen for finding in audit(own, each)]
        if json:
            print_json([{"domain": name} | asdict(finding) for name, finding in findings])
        else:
            print_findings(findings, len(chosen))
        if any(finding.kind != "no_checks" for _, finding in findings):
            raise Exit(o.REQUIREMENT_FAILED)
        raise Exit(0)
    if json:
        print_json([{"domain": own.name} | each.model_dump(mode="json") for own, each in chosen])
    elif task:
        print_task(chosen)
    else:
        print_tasks(chosen)
