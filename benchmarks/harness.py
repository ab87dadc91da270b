"""What mmtau itself costs: CPU for each model call, delay at high concurrency, and start-up.

python benchmarks/harness.py
"""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import openai
from first_release import first_release

from mmtau.simulator import Experiment, simulate

MMTAU = [sys.executable, "-c", "from mmtau.cli.main import main; main()"]
CALLS_A_DIALOGUE = 19
ROUNDS = 3
RELEASE_ROUNDS = 5
CPU_DIALOGUES = 100
CPU_CONCURRENCY = 8
WIDE_TASKS = 64
WIDE_TRIALS = 16
WIDE_CONCURRENCY = 256
LATENCY = 1.0
TARGETS = {"cpu": 1.0, "release": 1.0, "wide": 1.10, "help": 3.0}


@contextmanager
def server(latency: float) -> Iterator[str]:
    command = [sys.executable, Path(__file__).with_name("stand_in_server.py"), str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


async def ours(url: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        players = {"agent": f"agent@{url}", "customer": f"customer@{url}"}
        await simulate(
            Experiment(domain="retail", limit=CPU_DIALOGUES, concurrency=CPU_CONCURRENCY, out=folder, **players)
        )


async def bare(url: str, requests: list[dict]) -> None:
    dialogues = iter(range(CPU_DIALOGUES))
    async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:

        async def work() -> None:
            for _ in dialogues:
                for request in requests:
                    await client.chat.completions.create(**request)

        await asyncio.gather(*(work() for _ in range(CPU_CONCURRENCY)))


def cpu_a_call(work) -> float:
    started = time.process_time()
    asyncio.run(work)
    return 1000 * (time.process_time() - started) / (CPU_DIALOGUES * CALLS_A_DIALOGUE)


def cpu_side_by_side(url: str, released: dict[str, str]) -> tuple[float, float]:
    """Both play at once, as a machine's speed drifts by more than the difference that is looked for."""
    command = [sys.executable, __file__, url]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as now,
        subprocess.Popen(command, stdout=subprocess.PIPE, env=released) as then,
    ):
        return float(now.stdout.read()), float(then.stdout.read())


def seconds(*command) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def medians(pairs: list[tuple[float, float]]) -> tuple[float, float]:
    return statistics.median(first for first, _ in pairs), statistics.median(second for _, second in pairs)


def main() -> int:
    with server(0) as url:
        asyncio.run(ours(url))
        with urlopen(f"{url}/requests") as answer:
            requests = json.load(answer)
        assert len(requests) == CALLS_A_DIALOGUE
        cpu = medians([(cpu_a_call(ours(url)), cpu_a_call(bare(url, requests))) for _ in range(ROUNDS)])
        with first_release() as released:
            release = medians([cpu_side_by_side(url, released) for _ in range(RELEASE_ROUNDS)])
    with server(LATENCY) as url, tempfile.TemporaryDirectory() as folder:
        flags = f"--domain retail --limit {WIDE_TASKS} --trials {WIDE_TRIALS} --concurrency {WIDE_CONCURRENCY}".split()
        taken = seconds(
            *MMTAU, "run", *flags, "--agent", f"agent@{url}", "--customer", f"customer@{url}", "--out", folder
        )
    wide = taken, WIDE_TASKS * WIDE_TRIALS / WIDE_CONCURRENCY * CALLS_A_DIALOGUE * LATENCY
    start = medians([(seconds(*MMTAU, "--help"), seconds(sys.executable, "-c", "import typer")) for _ in range(15)])

    pairs = {"cpu": cpu, "release": release, "wide": wide, "help": start}
    ratios = {name: first / second for name, (first, second) in pairs.items()}
    print(f"CPU a model call: {cpu[0]:.2f} ms, against {cpu[1]:.2f} ms for a bare loop ({ratios['cpu']:.2f} times)")
    print(f"  and {release[0]:.2f} ms, against the first release's {release[1]:.2f} ms ({ratios['release']:.2f} times)")
    print(f"1,024 dialogues, reported: {wide[0]:.1f} s, against an ideal {wide[1]:.0f} s ({ratios['wide']:.2f} times)")
    print(f"--help: {start[0]:.3f} s, against {start[1]:.3f} s to import typer ({ratios['help']:.2f} times)")
    return int(any(ratios[name] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(main())
    asyncio.run(ours(sys.argv[1]))  # once for the imports
    print(statistics.fmean(cpu_a_call(ours(sys.argv[1])) for _ in range(ROUNDS)))
