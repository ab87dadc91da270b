"""One dialogue, laid out for a page."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..metrics.judging.labels import Label
from ..metrics.judging.verdicts import Verdicts
from ..simulator.records.dialogue import Dialogue, messages
from ..simulator.records.events import Event, Message
from ..simulator.records.folder import Run
from ..simulator.records.mixdown import Call, mix_down
from .marking import Piece, marked

WAVEFORM_BARS = 500
_TRACK_HEIGHT = 40


@dataclass(frozen=True)
class Line:
    event: Event
    said: list[Piece]
    heard: list[Piece] | None
    """None when nothing came between the speaker and the listener."""
    labels: list[tuple[str, Label]]
    times: tuple[float, float] | None
    problem: str | None


@dataclass(frozen=True)
class Transcript:
    dialogue: Dialogue
    lines: list[Line]
    call: Call | None
    notes: list[str]
    """What the judges could not do."""

    @property
    def changes(self) -> list[tuple[str, object, object]]:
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
        return [
            "".join(
                f"M{x + 0.5} {_TRACK_HEIGHT * (side + 0.5) - h:.1f}v{2 * h:.1f}" for x, h in enumerate(track) if h > 0.1
            )
            for side, track in enumerate(heights.T.tolist())
        ]


def transcript(run: Run, dialogue: Dialogue, judges: Mapping[str, Verdicts]) -> Transcript:
    has_audio = any(message.audio for message in messages(dialogue.events))
    call = mix_down(run, dialogue, forgiving=True) if has_audio else None
    labels = defaultdict[int, list[tuple[str, Label]]](list)
    notes = list[str]()
    for name, verdicts in judges.items():
        verdict = verdicts.get(dialogue.id)
        for label in verdict.labels():
            labels[label.event].append((name, label))
        notes += [f"{name}, {module}, {r.status}: {r.note}" for module, r in verdict.modules.items() if r.note]
    values = [field.value for field in dialogue.task.critical_fields]

    def line(event: Event) -> Line:
        said, heard = marked(event.said, event.received, values) if isinstance(event, Message) else ([], [])
        is_heard = isinstance(event, Message) and (event.transcribed or event.received != event.said)
        times, problem = (call.times.get(event.id), call.problems.get(event.id)) if call else (None, None)
        return Line(event, said, heard if is_heard else None, labels[event.id], times, problem)

    return Transcript(dialogue, list(map(line, dialogue.events)), call if call and call.times else None, notes)
