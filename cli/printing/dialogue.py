"""Dialogues in the terminal."""

import json
from collections.abc import Iterator

from rich.text import Text

from ...metrics.judging.labels import Label
from ...metrics.judging.verdicts import Verdicts
from ...simulator.records.dialogue import AXES, POLICY_SLOT, Dialogue
from ...simulator.records.events import Aside, Event, Message, ToolCall
from ...simulator.records.folder import Run
from .terminal import Cell, heading, print_table, say, styled

RESULT_SHOWN = 120
_SIDE_STYLES = {"customer": "cyan", "agent": "magenta"}


def print_list(run: Run) -> None:
    axes = ("agent", "injection", "line", "trial")
    dialogues = [(d.id, _outcome(d), str(d.turns), d.ending, d.scenario) for d in run.dialogues()]
    varying = [axis for axis in axes if len({getattr(scenario, axis) for *_, scenario in dialogues} - {None}) > 1]
    rows = [[*row, *(str(getattr(scenario, axis) or "") for axis in varying)] for *row, scenario in dialogues]
    print_table(["id", "outcome", "turns", "ending", *varying], rows)


def print_dialogue(run: Run, dialogue: Dialogue, verdicts: Verdicts, full: bool) -> None:
    scenario = dialogue.scenario
    verdict = verdicts.get(dialogue.id)
    say(styled(dialogue.id, "bold"))
    say(", ".join(f"{axis} {value}" for axis in AXES if (value := getattr(scenario, axis)) is not None))
    say(f"goal: {dialogue.task.goal}\n")
    labels = [label for label in verdict.labels() if full or label.is_fault or label.kind == "error_repaired"]
    rows = (row for event in dialogue.events for row in _rows(event, labels, full))
    print_table(["", "", ""], rows, wrapping=[-1])
    turns = "1 turn" if dialogue.turns == 1 else f"{dialogue.turns} turns"
    say("\n", _outcome(dialogue), f" after {turns}; ending: {dialogue.ending} {dialogue.detail}".rstrip())
    for check in dialogue.outcome.checks if dialogue.outcome else ():
        say(styled("  holds ", "green") if check.holds else styled("  fails ", "red"), f"{check.kind}: {check.subject}")
    if dialogue.outcome and dialogue.outcome.passed is False:
        _print_changes(dialogue)
    for module, ruling in verdict.modules.items():
        if ruling.note:
            say(styled(f"{verdicts.name}, {module}, {ruling.status}: {ruling.note}", "yellow"))


def print_prompts(run: Run, dialogue: Dialogue) -> None:
    if not dialogue.prompts:
        say("No model played in this dialogue, so no prompt was sent.")
    policy = run.manifest.domains[dialogue.scenario.domain].policy
    for prompt in dialogue.prompts:
        heading(f"The {prompt.side}'s system prompt, from turn {prompt.turn}")
        say(prompt.text.replace(POLICY_SLOT, policy))


def _outcome(dialogue: Dialogue) -> Text:
    if dialogue.outcome is None:
        return styled("unscored", "yellow")
    shown = {True: ("passed", "green"), False: ("failed", "red"), None: ("no checks", "dim")}
    return styled(*shown[dialogue.outcome.passed])


def _rows(event: Event, labels: list[Label], full: bool) -> Iterator[list[Cell]]:
    number = styled(str(event.id), "dim")
    side = styled(event.side, _SIDE_STYLES[event.side])
    if isinstance(event, Message):
        yield [number, side, event.said]
        if event.heard != event.said:
            heard = "(unknown)" if event.heard is None else event.heard or "(nothing)"
            yield ["", styled("heard", "dim"), styled(heard, "italic")]
    elif isinstance(event, ToolCall):
        cut = not full and len(event.result) > RESULT_SHOWN
        result = f"{event.result[:RESULT_SHOWN]}..." if cut else event.result
        call = f"{event.name}({json.dumps(event.arguments, ensure_ascii=False)}) -> {' '.join(result.split())}"
        yield [number, side, styled(call, "red" if event.error else "dim")]
    elif isinstance(event, Aside):
        yield [number, side, styled(f"({event.purpose}, at {event.start:.1f} s) {event.text}", "italic")]
    else:
        yield [number, styled("profile", "blue"), styled(event.text, "blue")]
    for label in (label for label in labels if label.event == event.id):
        value = ("no", "yes")[label.value] if isinstance(label.value, bool) else f"{label.value:g}"
        text = f"{label.kind} {f'({label.subject}) ' if label.subject else ''}{value}: {label.reason}"
        yield ["", styled("judge", "dim"), styled(text, "yellow" if label.is_fault else "green")]


def _print_changes(dialogue: Dialogue) -> None:
    expected = dialogue.expected_changes
    actual = dialogue.changes
    rows = [
        [
            path,
            *(
                json.dumps(side[path], ensure_ascii=False) if path in side else "unchanged"
                for side in (expected, actual)
            ),
        ]
        for path in expected | actual
        if expected.get(path, ...) != actual.get(path, ...)
    ]
    if rows:
        say()
        print_table(["in the world", "expected", "actual"], rows)
