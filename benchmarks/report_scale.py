"""The memory of `report` at 10,000 and 100,000 dialogues, and how much sooner a second one is done.

python benchmarks/report_scale.py

The runs are 400 played dialogues, repeated as further tasks.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from mmtau.evaluation import evaluate
from mmtau.metrics.judging.verdicts import find_judge
from mmtau.simulator import Experiment, Run

SIZES = (10_000, 100_000)
MOST_GROWTH = 2
MOST_OF_THE_FIRST = 0.2
REPORT = [sys.executable, "-c", "from mmtau.cli.main import main; main()", "report", "--json"]


def enlarge(source: Run, size: int, folder: Path) -> None:
    verdicts = find_judge(source)
    judged = folder / "verdicts" / verdicts.folder.name
    judged.mkdir(parents=True)
    (folder / "dialogues").mkdir()
    (folder / "run.json").write_text(source.manifest.model_copy(update={"planned": size}).model_dump_json(), "utf-8")
    shutil.copy(verdicts.folder / "judge.json", judged)
    dialogues = list(source.dialogues())
    for number, dialogue in zip(range(size), cycle(dialogues)):
        scenario = dialogue.scenario.model_copy(update={"task": f"{dialogue.scenario.task}-{number // len(dialogues)}"})
        copy = dialogue.model_copy(update={"scenario": scenario})
        (folder / "dialogues" / f"{copy.id}.json").write_text(copy.model_dump_json(), "utf-8")
        os.link(verdicts.path(dialogue.id), judged / f"{copy.id}.1.json")


def report(folder: Path) -> tuple[float, float]:
    """Seconds, and the most megabytes."""
    started = time.perf_counter()
    with subprocess.Popen([*REPORT, folder], stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, used.ru_maxrss / 1000


def main() -> int:
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(evaluate(Experiment(limit=50, persona="none,hard", trials=2, out=Path(scratch, "source"))))
        for size in SIZES:
            folder = Path(scratch, str(size))
            enlarge(Run.open(Path(scratch, "source")), size, folder)
            results[size] = report(folder), report(folder)
    for size, ((first, megabytes), (second, _)) in results.items():
        print(f"{size:,} dialogues: {megabytes:.0f} MB, {first:.1f} s, and again {second:.1f} s ({second / first:.2f})")
    small, large = results.values()
    growth = large[0][1] / small[0][1]
    print(f"Memory grows {growth:.2f} times (target {MOST_GROWTH}).")
    return int(growth > MOST_GROWTH or large[1][0] / large[0][0] > MOST_OF_THE_FIRST)


if __name__ == "__main__":
    sys.exit(main())
