"""Memory while 10,000 dialogues are played and judged, and how the report's time grows with their number.

python benchmarks/scale.py
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from mmtau.evaluation import DialogueDone, Progress, evaluate
from mmtau.simulator import Experiment

EARLY = 1_000
LATE = 10_000
TASKS = 200
MOST_GROWTH = 1.15
REPORT = [sys.executable, "-c", "from mmtau.cli.main import main; main()", "report", "--json"]


def experiment(dialogues: int, folder: Path) -> Experiment:
    return Experiment(limit=TASKS // 2, trials=dialogues // TASKS, out=folder)


async def play(settings: Experiment) -> list[float]:
    megabytes = []
    process = psutil.Process()

    def measure(progress: Progress) -> None:
        if isinstance(progress, DialogueDone):
            megabytes.append(process.memory_info().rss / 1e6)

    await evaluate(settings, on_progress=measure)
    return megabytes


def report_seconds(folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run([*REPORT, folder], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        small = Path(scratch, "small")
        large = Path(scratch, "large")
        started = time.process_time()
        memory = asyncio.run(play(experiment(LATE, large)))
        cpu = time.process_time() - started
        asyncio.run(play(experiment(EARLY, small)))
        quick = report_seconds(small)
        slow = report_seconds(large)
        stored = sum(path.stat().st_size for path in large.rglob("*.json"))
    early = memory[EARLY - 1]
    late = max(memory)
    print(f"a dialogue of the default players, judged: {1000 * cpu / LATE:.0f} ms of CPU, {stored / LATE / 1e3:.0f} kB")
    print(f"memory: {early:.0f} MB after {EARLY:,}, at most {late:.0f} MB to {LATE:,} ({late / early:.2f} times)")
    print(f"report: {quick:.1f} s for {EARLY:,}, {slow:.1f} s for {LATE:,} ({slow / quick:.1f} times)")
    return int(late / early > MOST_GROWTH or slow / quick > LATE / EARLY)


if __name__ == "__main__":
    sys.exit(main())
