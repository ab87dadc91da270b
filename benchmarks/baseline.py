"""How often the baseline agent passes in text: on built-in and public tasks, and on wordings it never met.

python benchmarks/baseline.py [TAU2_DATA]
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from mmtau.evaluation import evaluate
from mmtau.simulator import Experiment

PERSONAS = ("none", "easy", "hard")
TARGETS = {"none": 0.9, "hard": 0.6}
HELD_OUT = {"model": "scripted", "prompt": str(Path(__file__).with_name("held_out_wordings.yaml"))}


def pass_rates(**settings) -> tuple[int, dict[str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = asyncio.run(evaluate(Experiment(persona=PERSONAS, out=scratch, **settings), by="persona"))
    tasks = report.dialogues.planned // len(PERSONAS)
    passes = {group.by["persona"]: group.metrics["pass1"] for group in report.groups}
    return tasks, {persona: figure.value * figure.n / tasks for persona, figure in passes.items()}


def main() -> int:
    sets = {"built-in": {}, "built-in, held-out wordings": {"customer": HELD_OUT}}
    sets |= {"tau2-bench": {"data": sys.argv[1]}} if sys.argv[1:] else {}
    results = {
        (name, domain): pass_rates(domain=domain, **settings)
        for name, settings in sets.items()
        for domain in ("retail", "telecom")
    }
    print(f"{'':38}{'tasks':>6}" + "".join(f"{persona:>7}" for persona in PERSONAS))
    for (name, domain), (tasks, rates) in results.items():
        print(f"{domain:9}{name:29}{tasks:6}" + "".join(f"{rate:7.2f}" for rate in rates.values()))
    built_in = [rates for (name, _), (_, rates) in results.items() if name == "built-in"]
    return int(any(rates[persona] < target for rates in built_in for persona, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
