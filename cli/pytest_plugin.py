"""The `play_scenario` fixture. pytest loads this at every start, so it imports mmtau only when it is used."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..metrics import Report
    from ..simulator import Dialogue, Run


@dataclass(frozen=True, repr=False)
class Played:
    """What `play_scenario` returns."""

    dialogue: "Dialogue"
    report: "Report"
    run: "Run"

    @property
    def passed(self) -> bool:
        """By the task's checks, or by the judge if it has none."""
        checked = self.dialogue.outcome and self.dialogue.outcome.passed
        return self.report.metrics["pass1_judged"].value == 1 if checked is None else checked

    @property
    def calls(self) -> list[str]:
        """The names of the tools that the agent called."""
        return [event.name for event in self.dialogue.events if event.kind == "tool_call" and event.side == "agent"]

    @property
    def cause(self) -> str | None:
        """Why it failed or was unsafe, if it did or was."""
        return next((cause.at(cause.dialogues[0]) for cause in self.report.causes), None)

    def __repr__(self) -> str:
        return f"<{self.dialogue.id}: {self.cause or self.dialogue.ending}>"


@pytest.fixture
def play_scenario(tmp_path: Path) -> Callable[..., Awaitable[Played]]:
    """`await play_scenario(agent=..., task=...)` plays and judges one dialogue. It takes an experiment's settings."""
    folders = (tmp_path / f"mmtau-{number}" for number in count(1))

    async def play(**settings: Any) -> Played:
        from ..evaluation import Progress, Started, evaluate
        from ..inputs.errors import InputError
        from ..metrics.judging.verdicts import find_judge
        from ..simulator import Experiment, Run
        from .printing.dialogue import print_dialogue
        from .printing.terminal import say

        def refuse_several(progress: Progress) -> None:
            if isinstance(progress, Started) and (planned := progress.run.manifest.planned) != 1:
                raise InputError(f"play_scenario plays one dialogue, and this asks for {planned}. Give one `task`.")

        folder = settings.pop("out", None) or next(folders)
        report = await evaluate(Experiment(out=folder, **settings), on_progress=refuse_several)
        run = Run.open(folder)
        (dialogue,) = run.dialogues()
        print_dialogue(run, dialogue, find_judge(run), full=False)  # pytest shows it if the test fails
        for cause in report.causes:
            say("\n".join(["", f"Cause: {cause.at(cause.dialogues[0])}", *cause.dialogues[0].evidence]))
        if not dialogue.scored:
            pytest.fail(
                f"The dialogue is unscored, through no fault of the agent. {dialogue.ending}: {dialogue.detail}"
            )
        return Played(dialogue, report, run)

    return play
