"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from ...inputs.text import harmless
from .report import Group, Report

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    """The rows as CSV, in which no text can act as a formula."""
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return file.getvalue()


def report_as_csv(report: Report) -> str:
    """A row for each group and metric. The whole run comes first, with its axes blank."""
    axes = list(report.groups[0].by) if report.groups else []
    whole = Group(by={}, dialogues=report.dialogues, metrics=report.metrics)
    rows = (
        [*map(group.by.get, axes), key, f.value, f.low, f.high, f.n, f.caveat, group.dialogues.unscored]
        for group in (whole, *report.groups)
        for key, f in group.metrics.items()
    )
    return as_csv([[*axes, "metric", "value", "low", "high", "n", "note", "unscored"], *rows])


def _inert(cell: Any) -> Any:
    if isinstance(cell, float):
        return round(cell, 6)
    if not isinstance(cell, str):
        return cell
    text = harmless(cell)
    return f"'{text}" if text.lstrip().startswith(_STARTS_A_FORMULA) else text
