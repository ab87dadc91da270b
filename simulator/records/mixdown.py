"""A whole call in stereo, mixed on demand from its clips: the customer left, the agent right."""

import io
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...inputs.errors import InputError
from ...models.machine import cores
from ...models.speech.audio import Audio, Samples, read_audio, write_audio
from .dialogue import Dialogue
from .events import Aside, Message
from .folder import Run

RATE = 16_000
GAP_SECONDS = 0.3
_CHANNELS = ("customer", "agent")


@dataclass(frozen=True)
class Call:
    """The sound of a whole call, and where each message lies in it."""

    samples: Samples
    """Frames by 2."""
    times: dict[int, tuple[float, float]]
    """When each message starts and ends, by its event."""
    problems: dict[int, str]
    """The messages whose audio could not be read."""
    rate: int = RATE

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def as_file(self, suffix: str) -> bytes:
        """The bytes of an audio file, in the format that the suffix names."""
        file = io.BytesIO()
        write_audio(file, self.samples, self.rate, suffix)
        return file.getvalue()


def spoken_in_call(dialogue: Dialogue) -> list[Message | Aside]:
    """The events that have a clip."""
    return [event for event in dialogue.events if isinstance(event, Message | Aside) and event.audio]


def is_ready(run: Run, dialogue: Dialogue) -> bool:
    """Whether it can be mixed without making any speech first."""
    return not any(run.is_left_for_later(event.audio or "") for event in spoken_in_call(dialogue))


@contextmanager
def making(run: Run, references: Iterable[str], tts: str | None = None) -> Generator[list[Future[Path]]]:
    """Makes these clips on every core, the first ones first."""
    threads = ThreadPoolExecutor(cores(), "speech")
    try:
        yield [threads.submit(run.audio, reference, tts) for reference in references]
    finally:
        threads.shutdown(cancel_futures=True)


def clip_as_wav(run: Run, reference: str) -> bytes:
    """In the one format that every browser plays."""
    return read_audio(run.audio(reference)).encode("wav")


def mix_down(run: Run, dialogue: Dialogue, forgiving: bool = False) -> Call:
    """Mix a dialogue's clips into one stereo recording.

    With `forgiving`, a clip that cannot be read is left out, and named among the problems.
    """
    spoken = spoken_in_call(dialogue)
    if not spoken:
        raise InputError(f"{dialogue.id} has no audio. Choose a dialogue of the voice channel.")
    with making(run, [message.audio or "" for message in spoken]) as files:
        wait(files)
    clips: list[tuple[int, int, Audio]] = []
    times: dict[int, tuple[float, float]] = {}
    problems: dict[int, str] = {}
    clock = 0.0
    for message, file in zip(spoken, files, strict=True):
        try:
            clip = read_audio(file.result()).at(RATE)
        except InputError as problem:
            if not forgiving:
                raise
            problems[message.id] = str(problem)
            continue
        start = clock if message.start is None else message.start
        end = start + clip.seconds
        frame = round(start * RATE)
        channel = _CHANNELS.index(message.side)
        clips.append((frame, channel, clip))
        times[message.id] = (start, end)
        clock = max(clock, end + GAP_SECONDS)
    samples = np.zeros((round(clock * RATE) + 1, 2), np.float32)
    for frame, channel, clip in clips:
        samples[frame : frame + len(clip.samples), channel] += clip.samples
    return Call(np.clip(samples, -1, 1), times, problems)
