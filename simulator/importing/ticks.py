"""A call as tau2-bench records it: what both sides did in each tick of a fifth of a second."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ...domains.task import Side
from ...models.plain_json import object_at, storable
from ..language.conversation import is_holding_phrase
from ..records.tracks import Sound, SoundKind, Tracks
from .blocks import plain_keys, request_in, result_in
from .parts import Part, Words, not_read

USUAL_TICK = 0.2
_NO_WORDS = "speech whose words were not recorded"
_ROLES: dict[Side, str] = {"customer": "user", "agent": "agent"}
Chunk = dict[str, Any]


def read_ticks(ticks: Sequence[dict[str, Any]], seconds: float) -> tuple[list[Part], Tracks]:
    """What was said and done, in the order in which it began, and when each side made a sound."""
    chunks: dict[Side, list[Chunk]] = {
        side: [object_at(tick, f"{role}_chunk") for tick in ticks] for side, role in _ROLES.items()
    }
    timed: list[tuple[int, Part]] = []
    sounds: dict[Side, list[Sound]] = {"customer": [], "agent": []}
    for side, own in chunks.items():
        for first, run in _runs(own, _is_speech):
            start, end = _times(first, len(run), seconds)
            text = storable("".join(map(_words, run)))
            kind = _kind_of(run) if side == "customer" else "speech"
            is_holding = side == "agent" and is_holding_phrase(text)
            is_hang_up = side == "customer" and first == len(ticks) - 1  # it takes a tick, and is no speech
            if not is_hang_up:
                sound = Sound(start=start, end=end, kind=kind, is_turn=kind != "backchannel", is_holding=is_holding)
                sounds[side].append(sound)
            if text.strip():
                timed.append((first, Words(side, text, (start, end))))
            elif not is_hang_up:
                timed.append((first, Words(side, not_read(_NO_WORDS), (start, end), unread=(_NO_WORDS,))))
    timed += _tool_calls(ticks)
    customer = sorted([*sounds["customer"], *_out_of_turn(chunks["customer"], seconds)], key=lambda sound: sound.start)
    parts = [part for _, part in sorted(timed, key=lambda pair: pair[0])]
    return parts, Tracks(customer=tuple(customer), agent=tuple(sounds["agent"]), is_from_tau2=True)


def _runs(chunks: Sequence[Chunk], key: Callable[[Chunk], object]) -> Iterator[tuple[int, list[Chunk]]]:
    """Each run of chunks that have the same true key, with its first tick."""
    first = 0
    for value, members in groupby(chunks, key):
        run = list(members)
        if value:
            yield first, run
        first += len(run)


def _times(first: int, ticks: int, seconds: float) -> tuple[float, float]:
    return round(first * seconds, 3), round((first + ticks) * seconds, 3)


def _is_speech(chunk: Chunk) -> bool:
    return bool(chunk.get("contains_speech"))


def _words(chunk: Chunk) -> str:
    return chunk.get("content") or object_at(chunk, "raw_data").get("proportional_transcript") or ""


def _insert(chunk: Chunk) -> dict[str, Any]:
    """A cough, or words to someone else."""
    return object_at(chunk, "source_effects", "speech_insert") or object_at(chunk, "speech_effects", "speech_insert")


def _kind_of(run: Sequence[Chunk]) -> SoundKind:
    if object_at(run[0], "turn_taking_action").get("action") == "backchannel" and _is_speech(run[0]):
        return "backchannel"
    inserted = {_insert(chunk).get("type", "vocal_tic") for chunk in run if _insert(chunk)}
    if not inserted:
        return "speech"
    return "vocal_tic" if "vocal_tic" in inserted else "non_directed"


def _out_of_turn(chunks: Sequence[Chunk], seconds: float) -> Iterator[Sound]:
    for first, run in _runs(chunks, lambda chunk: not _is_speech(chunk) and _insert(chunk)):
        start, end = _times(first, len(run), seconds)
        yield Sound(start=start, end=end, kind=_kind_of(run), is_turn=False)


def _tool_calls(ticks: Sequence[dict[str, Any]]) -> Iterator[tuple[int, Part]]:
    for number, tick in enumerate(ticks):
        for side, role in _ROLES.items():
            for written in tick.get(f"{role}_tool_calls") or ():
                yield number, request_in(plain_keys(written), side)
            for written in tick.get(f"{role}_tool_results") or ():
                yield number, result_in(plain_keys(written))
