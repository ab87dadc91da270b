"""Starting a world on tau2-bench's retail database and checking its outcome, against one deep copy of it.

python benchmarks/world.py TAU2_DATA
"""

import copy
import statistics
import sys
import time

from mmtau.domains import load_domain

TARGET_MILLISECONDS = 5
ROUNDS = 5


def main() -> int:
    domain = load_domain("retail", sys.argv[1])
    times = []
    for task in domain.tasks:
        rounds = []
        for _ in range(ROUNDS):
            started = time.perf_counter()
            world = domain.start(task)
            starting = time.perf_counter() - started
            for action in task.actions:
                world.call(action.side, action.name, action.arguments)
            started = time.perf_counter()
            domain.check(task, world)
            rounds.append(1000 * (starting + time.perf_counter() - started))
        times.append(statistics.median(rounds))
    started = time.perf_counter()
    copy.deepcopy(domain.mechanics.data.tables)
    copying = 1000 * (time.perf_counter() - started)
    median = statistics.median(times)
    print(f"start and check, over {len(times)} tasks: median {median:.2f} ms, slowest {max(times):.2f} ms")
    print(f"one deep copy of the database: {copying:.0f} ms, or {copying / median:.0f} times the median")
    return int(max(times) >= TARGET_MILLISECONDS)


if __name__ == "__main__":
    sys.exit(main())
