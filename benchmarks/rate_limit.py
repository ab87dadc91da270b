"""How close a batch comes to what a rate limit allows, however the service names the wait.

python benchmarks/rate_limit.py
"""

import asyncio
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from helpers.services import Asked, Bucket, Says, Service
from mmtau.domains import load_domain
from mmtau.evaluation import evaluate
from mmtau.simulator import Experiment

DIALOGUES = 16
CUSTOMER_TURNS = 6
TOKENS_A_MINUTE = 30_000
CLOCK = 30
LATENCY = 2.0
TARGET = 1.2
WAYS = {
    "headers": "the limit in every reply's headers",
    "ms": "the wait in a header, in milliseconds",
    "seconds": "the wait in a header, in whole seconds",
    "body": "the wait in the body",
    "nowhere": "no wait named",
}
ORDERS = list(load_domain("retail").mechanics.data.tables["orders"])


def either_role(asked: Asked) -> Says | str:
    turn = sum(role == "user" for role, _ in asked.messages)
    if not asked.tools:
        return "###STOP###" if turn > CUSTOMER_TURNS else "Could you look at my order once more?"
    if asked.messages[-1][0] == "user":
        return Says(calls=[("get_order_details", {"order_id": ORDERS[turn]})])
    return "I have looked at the order, and it is as you say."


def measure(tells: str) -> tuple[int, float, float]:
    """The dialogues scored, the time taken over the least possible, and the refusals for each reply."""
    bucket = Bucket(TOKENS_A_MINUTE, speed=CLOCK, tells=tells)
    with Service(latency=LATENCY / CLOCK) as service, tempfile.TemporaryDirectory() as folder:
        model = service.model("m", either_role, bucket=bucket)
        size = {"domain": "retail", "limit": DIALOGUES, "concurrency": DIALOGUES}
        report = asyncio.run(evaluate(Experiment(agent=model, customer=model, out=folder, **size)))
    taken = bucket.last_at - bucket.first_at + LATENCY / CLOCK
    return report.dialogues.scored, taken / bucket.fewest_seconds, bucket.refusals / len(service.answered)


def main() -> int:
    found = {tells: measure(tells) for tells in WAYS}
    print(f"{DIALOGUES} dialogues at once, {TOKENS_A_MINUTE:,} tokens a minute, on a clock {CLOCK} times as fast")
    for tells, (scored, ratio, refusals) in found.items():
        print(f"{WAYS[tells]}: {scored} scored in {ratio:.2f} times the least time, {refusals:.2f} refusals a reply")
    return int(any(scored < DIALOGUES or ratio > TARGET for scored, ratio, _ in found.values()))


if __name__ == "__main__":
    sys.exit(main())
