"""Forks in the terminal, beside their parent."""

from typing import Any

from ...simulator.records.dialogue import Dialogue
from ...simulator.records.folder import Run
from .dialogue import outcome_text
from .terminal import Cell, heading, print_table, quoted, say, styled


def print_forks(forks: Run, parent: Dialogue) -> None:
    """Prints how the parent and each fork ended, and where a fork first went another way."""
    played = _in_order(forks)
    origin = forks.manifest.parent
    assert origin
    passed = sum(bool(fork.outcome and fork.outcome.passed) for fork in played)
    say(styled(f"{forks.folder}: {passed} of {len(played)} forks passed", "bold"))
    say(f"Forks of {origin.in_words}. The agent is {', '.join(forks.manifest.players['agent'])}.\n")
    rows: list[list[Cell]] = [["the parent", outcome_text(parent), parent.ending, str(parent.turns), ""]]
    for fork in played:
        differs = _first_difference(fork, parent)
        rows.append(
            [fork.id, outcome_text(fork), fork.ending, str(fork.turns), f"event {differs}" if differs else "none"]
        )
    print_table(["", "outcome", "ending", "turns", "first difference"], rows)
    if played:
        heading("Look closer")
        say(f"  mmtau show {quoted(forks.folder)} {played[0].id}")


def forks_as_json(forks: Run) -> dict[str, Any]:
    """The parent, and how each fork ended."""
    ends = [
        {"id": fork.id, "passed": fork.outcome and fork.outcome.passed, "ending": fork.ending}
        for fork in _in_order(forks)
    ]
    return {"parent": forks.manifest.parent, "forks": ends}


def _in_order(forks: Run) -> list[Dialogue]:
    return sorted(forks.dialogues(), key=lambda fork: fork.scenario.trial)


def _first_difference(fork: Dialogue, parent: Dialogue) -> int | None:
    if fork.events == parent.events:
        return None
    pairs = zip(fork.events, parent.events, strict=False)
    return next((ours.id for ours, theirs in pairs if ours != theirs), min(len(fork.events), len(parent.events)) + 1)
