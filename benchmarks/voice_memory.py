"""Memory from 20 to 200 voice dialogues of up to three turns, and the disk space that their audio takes.

python benchmarks/voice_memory.py [RUN]
"""

import asyncio
import os
import statistics
import sys
import tempfile

import psutil

from mmtau.evaluation import DialogueDone, Progress, evaluate
from mmtau.simulator import Experiment, Run
from mmtau.simulator.records.dialogue import messages
from mmtau.simulator.records.mixdown import mix_down

EARLY = 20
LATE = 200
AROUND = 10
MOST_GROWTH = 1.15
MOST_MEGABYTES_A_MINUTE = 0.6


async def play(folder: str) -> tuple[Run, list[tuple[int, float]]]:
    """With the dialogues done and the megabytes in use, five times a second."""
    readings = []
    done = 0

    def count(progress: Progress) -> None:
        nonlocal done
        done += isinstance(progress, DialogueDone)

    async def watch() -> None:
        while True:
            readings.append((done, psutil.Process().memory_info().rss / 1e6))
            await asyncio.sleep(0.2)

    watching = asyncio.create_task(watch())
    await evaluate(Experiment(limit=LATE // 2 + AROUND, channel="voice", max_turns=3, out=folder), on_progress=count)
    watching.cancel()
    return Run.open(folder), readings


def main() -> int:
    os.environ["MMTAU_SPEECH_CACHE_MB"] = "0"
    with tempfile.TemporaryDirectory() as scratch:
        run, memory = asyncio.run(play(sys.argv[1] if sys.argv[1:] else scratch))
        minutes = sum(mix_down(run, dialogue).seconds for dialogue in run.dialogues()) / 60
        clips = [run.audio(m.audio) for dialogue in run.dialogues() for m in messages(dialogue.events) if m.audio]
        stored, unshared = (sum(clip.stat().st_size for clip in some) / 1e6 / minutes for some in (set(clips), clips))
    early, late = (statistics.median(mb for done, mb in memory if abs(done - at) < AROUND) for at in (EARLY, LATE))
    print(f"memory: {early:.0f} MB after {EARLY} dialogues, {late:.0f} MB after {LATE} ({late / early:.2f} times)")
    print(f"audio: {stored:.2f} MB a minute over {minutes:.0f} minutes of call ({unshared:.2f} if no clip were shared)")
    return int(late / early > MOST_GROWTH or stored > MOST_MEGABYTES_A_MINUTE)


if __name__ == "__main__":
    sys.exit(main())
