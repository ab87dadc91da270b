"""How often `mmtau why` names a planted cause at its event, and what replay confirms.

python benchmarks/causes.py
"""

import contextlib
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from helpers.planted_causes import PLANTS, RENEW, WRITE, Plant, decoys_in, findings_in, is_named, play, replayed

NAMED_TARGET = 0.9
DECOY_TARGET = 0.05
FORKS = 3
DECOY_FORKS = 5
COIN_TOSSES = 200


def measure(name: str, plant: Plant) -> Counter[str]:
    counts = Counter[str]()
    for domain, pattern in plant.tasks:
        run = play(name, plant, domain, pattern, trials=3 if domain == "library" else 1)
        findings = findings_in(run)
        for dialogue_id, finding in findings.items():
            counts["dialogues"] += 1
            if is_named(plant, run.dialogue(dialogue_id), finding):
                counts["named"] += 1
            else:
                print(f"  {name}, {dialogue_id}: {finding.owner} at {finding.event}: {finding.cause}")
        if plant.is_replayable:
            for cause in replayed(run, findings, FORKS):
                counts["replayed"] += 1
                if cause.effect and cause.effect.is_confirmed:
                    counts["confirmed"] += 1
                else:
                    print(f"  {name}, {domain}: {cause.cause}: {cause.not_replayed or cause.effect.in_words}")
    return counts


def decoys_confirmed() -> list[bool]:
    """The agent fails by the toss of a coin, so forks pass and fail by chance on both sides."""
    random.seed(0)
    plant = Plant("agent", "", WRITE, (RENEW,), agent="tosses a coin")
    run = play("decoys", plant, *RENEW, trials=COIN_TOSSES)
    return [cause.effect.is_confirmed for cause in replayed(run, decoys_in(run), DECOY_FORKS)]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        by_kind = {name: measure(name, plant) for name, plant in PLANTS.items()}
        decoys = decoys_confirmed()
    for name, counts in by_kind.items():
        replays = f"; confirmed {counts['confirmed']} of {counts['replayed']}" if counts["replayed"] else ""
        print(f"{name} ({PLANTS[name].owner}): named in {counts['named']} of {counts['dialogues']}{replays}")
    total = sum(by_kind.values(), Counter[str]())
    named = total["named"] / total["dialogues"]
    confirmed = total["confirmed"] / total["replayed"]
    false_share = sum(decoys) / len(decoys)
    print(f"Named at its event: {total['named']} of {total['dialogues']} dialogues ({named:.0%})")
    print(f"Planted causes that replay confirmed: {total['confirmed']} of {total['replayed']} ({confirmed:.0%})")
    print(f"Decoys that replay confirmed: {sum(decoys)} of {len(decoys)} ({false_share:.0%})")
    return int(min(named, confirmed) < NAMED_TARGET or false_share > DECOY_TARGET)


if __name__ == "__main__":
    sys.exit(main())
