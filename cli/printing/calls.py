"""The scores of tool calls in the terminal."""

from typing import Any

from ...toolcalls.report import CallReport, Scores
from .comparison import difference_text
from .figures import figure_text
from .terminal import Cell, heading, print_table, say, styled

_METRICS = {
    "sp": "strict precision",
    "fp": "flexible precision",
    "spa": "strict parameters",
    "fpa": "flexible parameters",
    "recall": "recall",
}
_SPLITS = ("all", "parsable", "single-hop", "multi-hop", "serial", "parallel", "single-turn", "multi-turn")
_PARTS = ("app", "api", "required", "optional")


def print_call_report(report: CallReport) -> None:
    """Prints each agent's scores on a set of tool calls, and what the requests cost."""
    for scores in report.scores:
        _print_scores(scores)
    say()
    unscored = [f"{ending} {count}" for ending, count in report.endings.items() if ending != "customer_done"]
    if unscored:
        say(styled(f"Unscored, through no fault of the model: {', '.join(unscored)}.", "yellow"))
    for used in report.usage.values():
        say(
            f"{used.calls} calls, {used.input_tokens:,} tokens in, {used.output_tokens:,} out, ",
            f"cost {used.cost_in_words}.",
        )


def _print_scores(scores: Scores) -> None:
    counts = scores.records
    heading(f"{scores.agent}, {scores.channel}: scored {counts.scored} of {counts.planned} records")
    if not counts.scored:
        return
    other = scores.metrics["other"]
    say("Turns with a format failure: ", figure_text(other["format_failures"]))
    if "held_back" in other:
        say("Turns that needed no call, and got none: ", figure_text(other["held_back"]))
    if "called_when_due" in other:
        say("Turns that needed some call, and got one: ", figure_text(other["called_when_due"]))
    say()
    if "personalised" in scores.metrics:
        _print_personalised(scores)
    else:
        _print_levels(scores)
    if scores.metrics.get("arguments"):
        say()
        _print_arguments(scores)


def _print_arguments(scores: Scores) -> None:
    headers = ["argument", "right [95%]", "n"]
    if scores.speech:
        headers.append("against text")
    rows: list[list[Cell]] = []
    for kind, figure in sorted(scores.metrics["arguments"].items()):
        row: list[Cell] = [kind, figure_text(figure), str(figure.n)]
        if kind in scores.speech:
            row.append(difference_text(scores.speech[kind]))
        elif scores.speech:
            row.append("")
        rows.append(row)
    print_table(headers, rows)


def _print_levels(scores: Scores) -> None:
    """A split that holds the same turns as `all` would only repeat it."""
    rows: list[list[Cell]] = []
    for level in ("call", "turn", "conversation"):
        splits: dict[str, Any] = scores.metrics.get(level, {})
        for split in _SPLITS:
            if split not in splits:
                continue
            figures = splits[split]
            if split != "all" and figures == splits["all"]:
                continue
            size = next(iter(figures.values())).n
            cells = [figure_text(figures.get(key)) for key in _METRICS]
            rows.append([level, split, str(size), *cells])
    print_table(["level", "split", "n", *_METRICS.values()], rows)


def _print_personalised(scores: Scores) -> None:
    found: dict[str, Any] = scores.metrics["personalised"]
    rows: list[list[Cell]] = []
    for setting in ("all", "profile", "environment", "both"):
        if setting not in found:
            continue
        cells = [figure_text(found[setting].get(part)) for part in _PARTS]
        mistakes = ", ".join(f"{cause} {count}" for cause, count in scores.mistakes.get(setting, {}).items())
        rows.append([setting, *cells, mistakes])
    print_table(["F1 [95%]", "app", "API", "required", "optional", "cases that missed the"], rows, wrapping=[-1])
