"""Five-digit identifiers heard exactly, from real people and from the synthetic voices, on each line.

python benchmarks/real_voices.py FOLDER

The folder has recordings of the Free Spoken Digit Dataset, named like 7_george.wav.
"""

import asyncio
import sys
from pathlib import Path
from random import Random

from mmtau.metrics import was_heard
from mmtau.metrics.scoring.count import Count
from mmtau.metrics.scoring.figures import shares
from mmtau.models.speech.piper_tts import DEFAULT_VOICES
from mmtau.personas.persona import Speech
from mmtau.simulator.channels.sound_check import Manner, sound_checks
from mmtau.simulator.experiment.settings import Experiment, voice_of

LINES = ("clean", "phone", "noisy", "awful", "mobile", "speakerphone", "second-talker")
EACH_GROUP = 48


def column(voices: list[str]) -> list[str]:
    """Each voice has identifiers of its own, so that they are independent."""
    rng = Random(0)
    checks = []
    for seed, voice in enumerate(voices):
        numbers = [f"{rng.randrange(1000, 10_000)}{rng.randrange(1, 10)}" for _ in range(EACH_GROUP // len(voices))]
        settings = voice_of(Experiment(channel="voice", line=LINES, voice=voice))
        checks += asyncio.run(sound_checks(numbers, settings, Manner(Speech(), seed, {})))
    figures = shares([(check.line, Count.of([was_heard(check.said, check.heard)]))] for check in checks)
    return [f"{figures[line].value:.2f} [{figures[line].low:.2f}, {figures[line].high:.2f}]" for line in LINES]


def main() -> int:
    folder = Path(sys.argv[1]).absolute()
    people = sorted(path.stem.removeprefix("0_") for path in folder.glob("0_*.wav"))
    columns = {
        f"{len(people)} people": column([f"{folder}#{person}" for person in people]),
        "Piper's 3 customers": column(DEFAULT_VOICES.split(",")[1:]),
    }
    print(f"| Line | {' | '.join(columns)} |\n|---|---|---|")
    for line, *cells in zip(LINES, *columns.values(), strict=True):
        print(f"| `{line}` | {' | '.join(cells)} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
