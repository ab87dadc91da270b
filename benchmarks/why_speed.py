"""The time of `mmtau why` against that of `mmtau report`, on τ-bench's 200 airline dialogues, of which most fail.

python benchmarks/why_speed.py
"""

import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from helpers import MMTAU
from helpers.real_dialogues import GPT_4O, real_run

TARGET = 2
ROUNDS = 3


def seconds(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([*MMTAU, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> int:
    folder = real_run(GPT_4O).folder
    seconds("judge", folder, "--judge", "rules")
    rounds = [(seconds("why", folder), seconds("report", folder)) for _ in range(ROUNDS)]
    why, report = map(min, zip(*rounds, strict=True))
    print(f"why: {why:.1f} s, report: {report:.1f} s: {why / report:.2f} times")
    return int(why / report > TARGET)


if __name__ == "__main__":
    sys.exit(main())
