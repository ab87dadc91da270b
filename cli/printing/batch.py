"""What a user sees on stderr while a batch is played."""

from collections.abc import Callable
from contextlib import ExitStack
from types import TracebackType
from typing import Self

from ...evaluation.progress import Crashed, DialogueDone, Finished, Happened, Progress, Started, Warned
from ...inputs.keys import without_keys
from ...simulator.records.dialogue import Dialogue
from .dialogue import event_lines, outcome_text
from .progress import progress, telling_of_limits
from .terminal import quoted, tell


class BatchPrinter:
    """An `on_progress` callback, for use in a `with` block. With `verbose` it prints every event."""

    finished: Finished

    def __init__(self, verbose: bool = False) -> None:
        self._verbose = verbose
        self._display = ExitStack()
        self._advance: Callable[[], None] = lambda: None
        self._to_go_on: str | None = None
        self._last_heading: str | None = None

    def __enter__(self) -> Self:
        self._display.enter_context(telling_of_limits())
        return self

    def __exit__(self, kind: type[BaseException] | None, _: object, __: TracebackType | None) -> None:
        self._display.close()
        if kind is KeyboardInterrupt and self._to_go_on:
            tell(f"Stopped. {self._to_go_on}")

    def __call__(self, progress: Progress) -> None:
        match progress:
            case Warned():
                tell(f"Warning: {progress.text}")
            case Started():
                self._start(progress)
            case Happened() if self._verbose:
                self._tell_under(progress.scenario.id, *event_lines(progress.event))
            case Crashed():
                self._last_heading = None
                tell(f"{progress.who} crashed in {progress.dialogue_id}:\n{progress.traceback.rstrip()}")
            case DialogueDone():
                self._advance()
                if self._verbose and not progress.is_reused:
                    self._tell_end(progress.dialogue)
            case Finished():
                self._finish(progress)
            case _:
                pass

    def _start(self, started: Started) -> None:
        folder = started.run.folder
        planned = started.run.manifest.planned
        self._to_go_on = f"Finished dialogues are kept. To go on, run this with --out {quoted(folder)}"
        self._display.close()
        tell(f"Dialogues into {folder}: {planned - started.reused} new, {started.reused} reused")
        bar = progress("Dialogues", planned, started.reused, started.expected_tokens)
        self._advance = self._display.enter_context(bar)

    def _finish(self, finished: Finished) -> None:
        self.finished = finished
        self._display.close()
        if finished.stopped:
            tell(f"Stopped early. {finished.stopped}\n{self._to_go_on}")

    def _tell_end(self, dialogue: Dialogue) -> None:
        line = f"      {outcome_text(dialogue).plain}; ending: {dialogue.ending} {dialogue.detail}"
        self._tell_under(dialogue.id, line.rstrip())

    def _tell_under(self, heading: str, *lines: str) -> None:
        """Dialogues are played side by side, so each change from one to another gets a heading."""
        if heading != self._last_heading:
            self._last_heading = heading
            tell(f"\n{heading}")
        tell(without_keys("\n".join(lines)))
