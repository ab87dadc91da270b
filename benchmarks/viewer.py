"""How long the viewer's pages take with 10,000 dialogues, beside a run of 36.

python benchmarks/viewer.py VOICE_RUN

The large run is the given one, repeated as further trials. `make demo` makes a run to give.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path
from urllib.request import urlopen

from mmtau.metrics import judge
from mmtau.simulator import Run

DIALOGUES = 10_000
TARGET_SECONDS = 1.0
VIEW = [sys.executable, "-c", "from mmtau.cli.main import main; main()", "view", "--port", "0", "--no-browser"]


def enlarged(source: Run, folder: Path) -> Run:
    shutil.copytree(source.folder / "audio", folder / "audio")
    (folder / "run.json").write_text(
        source.manifest.model_copy(update={"planned": DIALOGUES}).model_dump_json(), "utf-8"
    )
    verdicts = asyncio.run(judge(source))
    dialogues = list(source.dialogues())
    judged = folder / "verdicts" / verdicts.folder.name
    judged.mkdir(parents=True)
    (folder / "dialogues").mkdir()
    shutil.copy(verdicts.folder / "judge.json", judged)
    for trial, dialogue in islice(((trial, dialogue) for trial in count(1) for dialogue in dialogues), DIALOGUES):
        task = f"{dialogue.scenario.task}-{trial // 4}"
        copy = dialogue.model_copy(
            update={"scenario": dialogue.scenario.model_copy(update={"task": task, "trial": trial % 4 + 1})}
        )
        (folder / "dialogues" / f"{copy.id}.json").write_text(copy.model_dump_json(), "utf-8")
        shutil.copy(verdicts.path(dialogue.id), judged / f"{copy.id}.1.json")
    return Run.open(folder)


def fetch(url: str) -> tuple[float, bytes]:
    started = time.perf_counter()
    with urlopen(url) as response:
        content = response.read()
    return time.perf_counter() - started, content


def timings(run: Run) -> tuple[dict[str, tuple[float, float]], float]:
    """Each page while the run is still being read and afterwards, and how long the reading takes."""
    call = next(key for key in run.ids() if "-voice-" in key)
    pages = {
        "causes": "",
        "list": "dialogues",
        "search": "dialogues?q=please&channel=voice",
        "a call": f"dialogues/{call}",
    }
    with subprocess.Popen([*VIEW, run.folder], stdout=subprocess.PIPE, text=True) as server:
        try:
            base = f"{server.stdout.readline().strip()}runs/0/"
            started = time.perf_counter()
            at_once = {name: fetch(base + path)[0] for name, path in pages.items()}
            while b"Reading the run" in fetch(f"{base}dialogues")[1]:
                time.sleep(0.5)
            reading = time.perf_counter() - started
            return {
                name: (at_once[name], max(fetch(base + path)[0] for _ in range(3))) for name, path in pages.items()
            }, reading
        finally:
            server.terminate()


def main() -> int:
    source = Run.open(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        large = enlarged(source, Path(scratch))
        (small, _) = timings(source)
        (first, reading) = timings(large)
        (again, rereading) = timings(large)
    print(f"{'':18}{f'{DIALOGUES:,} dialogues':>42}")
    print(f"{'seconds':10}{len(source.ids()):8}{'at first start':>17}{'at a restart':>14}{'once read':>11}")
    for name in small:
        print(f"{name:10}{small[name][1]:8.2f}{first[name][0]:17.2f}{again[name][0]:14.2f}{first[name][1]:11.2f}")
    print(f"Reading all {DIALOGUES:,} in the background: {reading:.0f} s the first time, {rereading:.1f} s after that")
    return int(max(max(times) for times in (*first.values(), *again.values())) >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
