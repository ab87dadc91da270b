"""Tasks in the terminal."""

import textwrap
from collections import Counter
from pathlib import Path

import yaml

from ...domains.audit import Finding
from ...domains.coverage import Uncovered
from ...domains.domain import Domain
from ...domains.loading import BUILT_IN
from ...domains.own import task_files
from ...domains.schema_tools import guessed_effects
from ...domains.task import Task
from ...evaluation.authoring.converting import Converted
from ...evaluation.authoring.generating import Generated
from ...inputs.text import shortened
from ...models.usage import Usage
from .terminal import print_table, quoted, say, styled

GOAL_SHOWN = 90
_REJECTED_SHOWN = 10


def print_tasks(tasks: list[tuple[Domain, Task]]) -> None:
    """Prints a row for each task, with the start of its goal."""
    rows: list[list[str]] = []
    for domain, task in tasks:
        goal = textwrap.shorten(task.goal, GOAL_SHOWN, placeholder="...")
        rows.append([domain.name, task.id, str(task.fewest_turns or ""), goal])
    print_table(["domain", "task", "fewest turns", "goal"], rows, wrapping=[-1])
    say(f"\n{len(tasks)} tasks. `mmtau tasks ID` shows one in full.")


def print_task(tasks: list[tuple[Domain, Task]]) -> None:
    """Prints each task in full, as a task file would hold it."""
    for domain, task in tasks:
        written = [task.model_dump(mode="json", exclude_defaults=True)]
        say(f"# {domain.name}\n{yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=100)}")


def print_findings(findings: list[tuple[str, Finding]], checked: int) -> None:
    """Prints what a check of tasks found, and how many tasks have each kind of finding."""
    if findings:
        rows = [[domain, finding.task, finding.kind, finding.detail] for domain, finding in findings]
        print_table(["domain", "task", "finding", ""], rows, wrapping=[-1])
        say()
    once_per_task = {(domain, finding.task, finding.kind) for domain, finding in findings}
    kinds = Counter(kind for _, _, kind in once_per_task)
    summary = ", ".join(f"{kind} in {count}" for kind, count in sorted(kinds.items()))
    say(f"Checked {checked} tasks: {summary or 'all are sound'}.")


def print_uncovered(domain: Domain, found: Uncovered) -> None:
    """Prints what no task of a domain puts to the test."""
    lists = {
        "Tools that no task expects or forbids": ", ".join(found.tools),
        "Look-ups that no task names (this is no fault)": ", ".join(found.look_ups),
        "Rules of conduct that no task tests": "; ".join(found.rules),
        "Effects that are still guesses": ", ".join(guessed_effects(domain.mechanics.tools)),
        "Tasks that are marked for review": ", ".join(task.id for task in domain.tasks if task.review),
    }
    for title, names in lists.items():
        if names:
            say(f"{domain.name}: {title}: {names}.")


def print_generated(made: Generated, asked: int, domain: str, path: Path, usage: Usage) -> None:
    """Prints why tasks were rejected, and how to try the rest."""
    for reason in made.rejected[:_REJECTED_SHOWN]:
        say(styled(f"Rejected: {shortened(reason, 2 * GOAL_SHOWN)}", "dim"))
    counts = f"{len(made.tasks)} of the {asked} tasks asked for passed the checks, and {len(made.rejected)} did not"
    say(f"{counts}. Cost: {usage.cost_in_words}.")
    if made.tasks:
        say(f"They are in {path}. Read each against the policy, which code cannot do, and delete its `review`.")
        _print_how_to_run(domain, path)


def print_converted(converted: Converted, domain: str, path: Path, keeps_details: bool) -> None:
    """Prints what became of personal details, and which tasks need a person."""
    say(f"Wrote {len(converted.tasks)} tasks to {path}.")
    if to_review := sum(bool(task.review) for task in converted.tasks):
        say(f"{to_review} are marked for review: their dialogues went wrong, or nothing says that they went well.")
    replacer = converted.replacer
    if keeps_details:
        say("No personal details were replaced.")
    else:
        counts = ", ".join(f"{kind} {count}" for kind, count in replacer.replaced.items()) or "nothing"
        seen = f" These fields were among them: {', '.join(sorted(replacer.left))}." if replacer.left else ""
        say(f"Replaced: {counts}.")
        say(
            "It may have missed names that were only said, and details that were misspelt or misheard. Street "
            f"addresses, dates of birth, account numbers and what the domain's database has are kept.{seen} "
            "Read the file before you share it."
        )
    _print_how_to_run(domain, path)


def _print_how_to_run(domain: str, path: Path) -> None:
    is_own = domain.casefold() not in BUILT_IN
    if is_own and path not in task_files(Path(domain).expanduser()):
        say("To add them to every run, give the file a name that ends in .tasks.yaml, in the domain's folder.")
    say(f"\n  mmtau run --domain {quoted(domain)} --task-file {quoted(path)} --agent AGENT")
