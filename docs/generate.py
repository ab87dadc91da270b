"""Writes docs/reference and docs/schemas from the code: `make docs`. A test fails if they are out of date."""

import json
from collections.abc import Iterator
from pathlib import Path

import typer
from pydantic_core import to_jsonable_python

from mmtau.cli.main import app
from mmtau.evaluation.authoring.schemas import SHAPES, schema_of
from mmtau.metrics.scoring.catalogue import METRICS
from mmtau.simulator import Experiment

DOCS = Path(__file__).parent
NOTICE = "This page is made from the code, by `make docs`."
GOOD = {"high": "higher", "low": "lower", None: "neither"}


def table(headers: list[str], rows: list[list[str]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|").replace("*", "\\*") for cell in row) for row in (headers, *rows)]
    return "\n".join([f"| {lines[0]} |", "|---" * len(headers) + "|", *(f"| {line} |" for line in lines[1:])])


def commands(group, name: str = "mmtau") -> Iterator[tuple[str, object]]:
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        else:
            yield f"{name} {word}", command


def as_typed(parameter) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    return f"{max(parameter.opts, key=len)} {parameter.metavar or ''}".strip()


def commands_page() -> str:
    parts = ["# Commands", NOTICE]
    for name, command in commands(typer.main.get_command(app)):
        rows = [[f"`{as_typed(parameter)}`", parameter.help or ""] for parameter in command.params]
        parts += [f"## {name}", command.help, table(["Argument or flag", "What it does"], rows)]
    return "\n\n".join(parts)


def settings_page() -> str:
    flags = {flag.name: flag.help for flag in typer.main.get_command(app).commands["run"].params}
    defaults = Experiment()
    rows = []
    for key in Experiment.model_fields.keys() & flags.keys():
        default = to_jsonable_python(getattr(defaults, key))
        values = default if isinstance(default, list) else [default]
        names = [value.get("model") or value.get("name") if isinstance(value, dict) else value for value in values]
        shown = ", ".join(json.dumps(name).strip('"') for name in names if name is not None)
        rows.append([f"`{key}`", shown and f"`{shown}`", flags[key]])
    opening = "These are the keys of [an experiment file](../running.md), and the flags of `mmtau run`."
    return "\n\n".join(["# Settings", f"{opening} {NOTICE}", table(["Key", "Default", "What it does"], sorted(rows))])


def metrics_page() -> str:
    rows = [
        [
            f"`{key}`",
            metric.name,
            metric.meaning,
            GOOD[metric.good],
            f"a judge ({metric.module})" if metric.module else "code",
        ]
        for key, metric in METRICS.items()
    ]
    opening = "Any key can be given to `--require`. [Metrics](../metrics.md) has the formulas."
    headers = ["Key", "Name", "What it measures", "Better", "Counted from"]
    return "\n\n".join(["# Every metric", f"{opening} {NOTICE}", table(headers, rows)])


def files() -> dict[str, str]:
    pages = {"commands": commands_page(), "settings": settings_page(), "metrics": metrics_page()}
    made = {f"reference/{name}.md": page for name, page in pages.items()}
    made |= {f"schemas/{kind}.json": json.dumps(schema_of(kind), indent=1, ensure_ascii=False) for kind in SHAPES}
    return {name: f"{text}\n" for name, text in made.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (DOCS / name).parent.mkdir(exist_ok=True)
        (DOCS / name).write_text(text, "utf-8")
