"""Tasks in the terminal."""

import textwrap
from collections import Counter

import yaml

from ...domains.audit import Finding
from ...domains.domain import Domain
from ...domains.task import Task
from .terminal import print_table, say

GOAL_SHOWN = 90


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
