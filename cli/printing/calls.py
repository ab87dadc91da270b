"""The scores of tool calls in the terminal."""

from typing import Any

from ...toolcalls.report import CallReport, Scores
from .comparison import difference_text
from .report import figure_text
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
    for scores in report.scores:
        counts = scores.records
        metrics = scores.metrics
        heading(f"{scores.agent}, {scores.channel}: scored {counts.scored} of {counts.planned} records")
        if not counts.scored:
            continue
        other = metrics["other"]
        say("Turns with a format failure: ", figure_text(other["format_failures"]))
        if "held_back" in other:
            say("Turns that needed no call, and got none: ", figure_text(other["held_back"]))
        say()
        (_print_personalised if "personalised" in metrics else _print_levels)(scores)
        if arguments := metrics.get("arguments"):
            say()
            rows: list[list[Cell]] = [[kind, figure_text(f), str(f.n)] for kind, f in sorted(arguments.items())]
            for row, kind in zip(rows, sorted(arguments), strict=True):
                row += [difference_text(scores.speech[kind]) if kind in scores.speech else ""] * bool(scores.speech)
            print_table(["argument", "right [95%]", "n", *["against text"] * bool(scores.speech)], rows)
    say()
    if unscored := [f"{ending} {count}" for ending, count in report.endings.items() if ending != "customer_done"]:
        say(styled(f"Unscored, through no fault of the model: {', '.join(unscored)}.", "yellow"))
    for used in report.usage.values():
        say(
            f"{used.calls} calls, {used.input_tokens:,} tokens in, {used.output_tokens:,} out, ",
            f"cost {used.cost_in_words}.",
        )


def _print_levels(scores: Scores) -> None:
    """A split that holds the same turns as `all` would only repeat it."""
    rows: list[list[Cell]] = []
    for level in ("call", "turn", "conversation"):
        splits: dict[str, Any] = scores.metrics.get(level, {})
        for split in (
            split for split in _SPLITS if split in splits and (split == "all" or splits[split] != splits["all"])
        ):
            size = next(iter(splits[split].values())).n
            rows.append([level, split, str(size), *(figure_text(splits[split].get(key)) for key in _METRICS)])
    print_table(["level", "split", "n", *_METRICS.values()], rows)


def _print_personalised(scores: Scores) -> None:
    found: dict[str, Any] = scores.metrics["personalised"]
    rows = [
        [
            setting,
            *(figure_text(found[setting].get(part)) for part in _PARTS),
            ", ".join(f"{cause} {count}" for cause, count in scores.mistakes.get(setting, {}).items()),
        ]
        for setting in ("all", "profile", "environment", "both")
        if setting in found
    ]
    print_table(["F1 [95%]", "app", "API", "required", "optional", "cases that missed the"], rows, wrapping=[-1])
