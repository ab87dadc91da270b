"""Stereo recordings of calls, with one side on each channel."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from ...domains.task import Side, Task
from ...inputs.crashes import describe_exception
from ...inputs.errors import InputError
from ...models.plain_json import storable
from ...models.speech.audio import Audio, read_channels
from ...models.speech.engines import ASR, load_asr
from ..channels.voice_activity import Span, levels_of, spans_of, threshold_for
from ..channels.wire import WIDEBAND_RATE
from ..language.conversation import is_backchannel, is_holding_phrase
from ..records.dialogue import digest
from ..records.folder import Run, audio_reference, write_whole
from ..records.manifest import DomainRecord, Manifest
from ..records.tracks import Sound, Tracks
from . import files_in
from .log import UNKNOWN_GOAL, Log
from .parts import Part, Words, not_read
from .survey import UNKNOWN
from .writing import dialogue_of, importing_into, scenario_of

SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".mp4", ".aif", ".aiff")
LONGEST_PAUSE = 2.0
"""Within one turn, if the other side keeps silent."""
_MARGIN = 0.1
_ECHO = 0.1
"""A channel that is this much quieter than the other holds only what leaked from it."""
_ALIKE = 0.95
_NO_WORDS = "a sound in which no words were heard"


@dataclass(frozen=True)
class _Turn:
    side: Side
    spans: list[Span]
    text: str = ""

    @property
    def start(self) -> float:
        return self.spans[0][0]

    @property
    def end(self) -> float:
        return self.spans[-1][1]


def recordings_at(path: Path, out: Path) -> list[Path]:
    """The path itself if it is audio, or the audio in it if it is a folder."""
    if path.is_dir():
        return files_in(path, SUFFIXES, out)
    return [path] if path.suffix.lower() in SUFFIXES else []


def import_recordings(
    path: Path,
    out: Path,
    customer: Literal["left", "right"] = "left",
    asr: str = "whisper",
    agent: str | None = None,
    on_done: Callable[[], object] = lambda: None,
) -> Run:
    """Writes a recording, or a folder of them, to `out` as a run. All are checked before any is transcribed."""
    files = recordings_at(path, out)
    for file in files:
        _sides(file, customer)
    name = agent or UNKNOWN
    contents = digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])
    manifest = Manifest(
        planned=len(files),
        experiment={"imported": path.name, "contents": contents, "customer": customer, "asr": asr},
        players={"agent": {name: UNKNOWN}, "customer": {UNKNOWN: UNKNOWN}},
        domains={UNKNOWN: DomainRecord(policy="", tools=(), tasks=())},
    )
    engine = load_asr(asr)
    with importing_into(out, manifest) as run:
        for file in files:
            task = storable(file.relative_to(path).as_posix() if path.is_dir() else file.name)
            scenario = scenario_of(name, UNKNOWN, task, 1, is_call=True)
            if not run.has(scenario.id):
                log = _log(Task(id=task, goal=UNKNOWN_GOAL), _sides(file, customer), engine, run)
                run.save(dialogue_of(log, scenario, manifest))
            on_done()
    return run


def _sides(file: Path, customer: str) -> dict[Side, Audio]:
    channels = read_channels(file)
    why = "Who said what cannot be told from one channel. Export the call in stereo, with one side on each."
    if len(channels) == 1:
        raise InputError(f"{file}: is mono. {why}")
    if len(channels) > 2:
        raise InputError(f"{file}: has {len(channels)} channels. Export the call in stereo, with one side on each.")
    left, right = (channel.at(WIDEBAND_RATE) for channel in channels)
    energy = float(np.linalg.norm(left.samples) * np.linalg.norm(right.samples))
    if not energy:
        raise InputError(f"{file}: one of its channels is silent. {why}")
    if abs(float(left.samples @ right.samples)) > _ALIKE * energy:
        raise InputError(f"{file}: is mono, with the same sound on both channels. {why}")
    return {"customer": left, "agent": right} if customer == "left" else {"customer": right, "agent": left}


def _log(task: Task, sides: dict[Side, Audio], engine: ASR, run: Run) -> Log:
    turns: list[_Turn] = []
    parts: list[Part] = []
    for turn in _turns(sides):
        start = max(0, round(turn.start - _MARGIN, 3))
        end = round(min(turn.end + _MARGIN, sides[turn.side].seconds), 3)
        clip = sides[turn.side].between(start, end)
        text = _transcribe(engine, clip)
        encoded = clip.encode("flac")
        reference = audio_reference(encoded, ".flac")
        write_whole(run.path / reference, encoded)
        turns.append(replace(turn, text=text))
        parts.append(Words(turn.side, text or not_read(_NO_WORDS), (start, end), reference))
    return Log(task, parts, tracks=_tracks(turns))


def _transcribe(engine: ASR, clip: Audio) -> str:
    try:
        return storable(engine.transcribe(clip).strip())
    except Exception as error:
        raise InputError(f"The recogniser failed: {describe_exception(error)}. The same command goes on.") from error


def _turns(sides: dict[Side, Audio]) -> list[_Turn]:
    customer = levels_of(sides["customer"])
    agent = levels_of(sides["agent"])
    spans: dict[Side, list[Span]] = {
        "customer": spans_of(customer * (customer > _ECHO * agent), threshold_for(customer)),
        "agent": spans_of(agent * (agent > _ECHO * customer), threshold_for(agent)),
    }
    turns = [
        *_joined("customer", spans["customer"], spans["agent"]),
        *_joined("agent", spans["agent"], spans["customer"]),
    ]
    return sorted(turns, key=lambda turn: turn.start)


def _joined(side: Side, own: list[Span], others: list[Span]) -> Iterator[_Turn]:
    turn: list[Span] = []
    for start, end in own:
        paused = turn[-1][1] if turn else start
        if start - paused > LONGEST_PAUSE or (
            turn and any(began < start and ended > paused for began, ended in others)
        ):
            yield _Turn(side, turn)
            turn = []
        turn.append((start, end))
    if turn:
        yield _Turn(side, turn)


def _tracks(turns: list[_Turn]) -> Tracks:
    agent = [
        Sound(start=start, end=end, is_holding=is_holding_phrase(turn.text))
        for turn in turns
        if turn.side == "agent"
        for start, end in turn.spans
    ]
    customer: list[Sound] = []
    for turn in (turn for turn in turns if turn.side == "customer"):
        if not turn.text:
            customer.append(Sound(start=turn.start, end=turn.end, kind="vocal_tic", is_turn=False))
        elif is_backchannel(turn.text) and any(sound.covers(turn.start) for sound in agent):
            customer.append(Sound(start=turn.start, end=turn.end, kind="backchannel", is_turn=False))
        else:
            customer.append(Sound(start=turn.start, end=turn.end))
    return Tracks(customer=tuple(customer), agent=tuple(agent))
