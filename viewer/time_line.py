"""What happened on a live call beside its words: overlaps, waits, keys and tool calls."""

import re
from dataclasses import dataclass
from typing import Literal

from ..simulator.records.dialogue import Dialogue, calls, messages
from ..simulator.records.tracks import Tracks

SHORTEST_WAIT = 1.0
_KEYS = re.compile(r"\[(?:keys?|press):? *([^\]]+)\]", re.IGNORECASE)


@dataclass(frozen=True)
class Mark:
    """A stretch of the call, or one moment of it."""

    kind: Literal["overlap", "wait", "keys", "tool"]
    start: float
    end: float
    words: str


def marks_of(dialogue: Dialogue) -> list[Mark]:
    """In order. A call that was played turn by turn has none."""
    tracks = dialogue.timing and dialogue.timing.tracks
    if not tracks:
        return []
    marks = [*_overlaps(tracks), *_waits(tracks)]
    marks += [Mark("tool", call.at, call.at, call.name) for call in calls(dialogue.events) if call.at is not None]
    for message in messages(dialogue.events, "customer"):
        if message.start is not None and message.end is not None and (keys := _KEYS.findall(message.said)):
            marks.append(Mark("keys", message.start, message.end, f"keys {' '.join(keys)}"))
    return sorted(marks, key=lambda mark: mark.start)


def _overlaps(tracks: Tracks) -> list[Mark]:
    spans = ((max(a.start, b.start), min(a.end, b.end)) for a in tracks.customer for b in tracks.agent)
    return [Mark("overlap", start, end, f"both talk for {end - start:.1f} s") for start, end in spans if start < end]


def _waits(tracks: Tracks) -> list[Mark]:
    """From the end of the customer's turn, or of a holding phrase, to the next sound."""
    sounds = (*tracks.customer, *tracks.agent)
    asked = [sound for sound in tracks.customer if sound.is_turn] + [
        sound for sound in tracks.agent if sound.is_holding
    ]
    marks: list[Mark] = []
    for sound in asked:
        following = min((other.start for other in sounds if other.end > sound.end), default=sound.end)
        if following - sound.end >= SHORTEST_WAIT:
            marks.append(Mark("wait", sound.end, following, f"waits {following - sound.end:.1f} s"))
    return marks
