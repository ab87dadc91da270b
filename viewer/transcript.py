"""One dialogue, laid out for a page."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..metrics.judging.case import Case
from ..metrics.judging.completing import verdict_on
from ..metrics.judging.conduct import Breach, breaches
from ..metrics.judging.crashes import Crash, crashes_in_judging, crashes_in_play
from ..metrics.judging.labels import Label, OpenPoint
from ..metrics.judging.verdicts import Verdicts
from ..simulator.records.dialogue import Dialogue, messages
from ..simulator.records.events import Event, Message
from ..simulator.records.folder import Run
from ..simulator.records.mixdown import Call, is_ready, mix_down
from ..values.language import spoken_in
from .marking import Piece, marked
from .time_line import Mark, marks_of

WAVEFORM_BARS = 500
_TRACK_HEIGHT = 40


@dataclass(frozen=True)
class Line:
    """One event, with its marked words, its labels, and its place in the call's audio."""

    event: Event
    said: list[Piece]
    heard: list[Piece] | None
    """None when nothing came between the speaker and the listener."""
    labels: list[tuple[str, Label]]
    times: tuple[float, float] | None
    problem: str | None


@dataclass(frozen=True)
class Transcript:
    """All that a page shows of one dialogue."""

    dialogue: Dialogue
    lines: list[Line]
    call: Call | None
    notes: list[str]
    """What the judges could not do."""
    crashes: list[Crash]
    breaches: list[Breach]
    open_points: list[tuple[str, OpenPoint]]
    """Each with the judge that left it open."""
    is_being_made: bool = False
    """Some of its speech has yet to be made, so it can be played only turn by turn."""

    @property
    def marks(self) -> list[Mark]:
        return marks_of(self.dialogue)

    @property
    def changes(self) -> list[tuple[str, object, object]]:
        """Each path in the world with its expected and its actual value, those that differ first."""
        expected = self.dialogue.expected_changes
        actual = self.dialogue.changes
        rows = [(path, expected.get(path, ...), actual.get(path, ...)) for path in expected | actual]
        return sorted(rows, key=lambda row: row[1] == row[2])

    @property
    def tracks(self) -> list[str]:
        """An SVG path of vertical strokes for each side."""
        if not self.call:
            return []
        samples = np.abs(self.call.samples)
        padded = np.pad(samples, ((0, -len(samples) % WAVEFORM_BARS), (0, 0)))
        peaks = padded.reshape(WAVEFORM_BARS, -1, 2).max(axis=1)
        heights = 0.47 * _TRACK_HEIGHT * peaks / np.maximum(peaks.max(axis=0), 1e-3)
        return [_strokes(track, _TRACK_HEIGHT * (side + 0.5)) for side, track in enumerate(heights.T.tolist())]


def transcript(
    run: Run, dialogue: Dialogue, judges: Mapping[str, Verdicts], audio: Literal["whole", "if ready", "none"] = "whole"
) -> Transcript:
    """Lays a dialogue out with these judges' labels, and with its audio if it has any."""
    has_audio = audio != "none" and any(message.audio for message in messages(dialogue.events))
    is_being_made = has_audio and audio == "if ready" and not is_ready(run, dialogue)
    call = mix_down(run, dialogue, forgiving=True) if has_audio and not is_being_made else None
    labels = defaultdict[int, list[tuple[str, Label]]](list)
    notes: list[str] = []
    open_points: list[tuple[str, OpenPoint]] = []
    crashes = list(crashes_in_play(dialogue))
    for name, verdicts in judges.items():
        verdict = verdict_on(run, verdicts, dialogue)
        crashes += crashes_in_judging(name, verdict)
        open_points += [(name, point) for point in verdict.open_points()]
        for label in verdict.labels():
            labels[label.event].append((name, label))
        for module, ruling in verdict.modules.items():
            if ruling.note:
                notes.append(f"{name}, {module}, {ruling.status}: {ruling.note}")
    case = Case.of(dialogue, run.manifest)
    with spoken_in(case.language):
        values = [field.value for field in case.fields]
        lines = [_line(event, values, labels[event.id], call) for event in dialogue.events]
        broken = breaches(case)
    playable = call if call and call.times else None
    return Transcript(dialogue, lines, playable, notes, crashes, broken, open_points, is_being_made)


def _line(event: Event, values: list[str], labels: list[tuple[str, Label]], call: Call | None) -> Line:
    said: list[Piece] = []
    heard: list[Piece] | None = None
    if isinstance(event, Message):
        said, received = marked(event.said, event.received, values)
        if event.transcribed or event.received != event.said:
            heard = received
    if call is None:
        return Line(event, said, heard, labels, times=None, problem=None)
    return Line(event, said, heard, labels, call.times.get(event.id), call.problems.get(event.id))


def _strokes(heights: list[float], middle: float) -> str:
    """Each stroke reaches its height above the middle, and as far below."""
    visible = [(x, height) for x, height in enumerate(heights) if height > 0.1]
    return "".join(f"M{x + 0.5} {middle - height:.1f}v{2 * height:.1f}" for x, height in visible)
