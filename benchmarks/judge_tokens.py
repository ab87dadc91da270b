"""The input tokens of a model judge on GPT-4.1's 60 recorded dialogues, against those of the first release.

python benchmarks/judge_tokens.py
"""

import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from first_release import first_release
from tokenizers import Tokenizer

from helpers import MMTAU, shared
from helpers.judging import says_yes
from helpers.services import Service
from mmtau.models.hub import fetch

CACHED_AT = 0.1
WRITTEN_AT = 1.25
LATENCY = 0.05
TARGET = 0.45
CACHES = {
    "automatic, as OpenAI's up to GPT-5.5": ("gpt-5.5", "", {}),
    "by breakpoints, as OpenAI's from GPT-5.6": ("gpt-5.6-sol", "/responses", {"takes_breakpoints": True}),
    "by breakpoints, as Anthropic's": ("claude", "/messages", {"maker": "anthropic"}),
}
TOKENIZER = Tokenizer.from_file(str(fetch("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")))


@cache
def tokenise(text: str) -> list[int]:
    return TOKENIZER.encode(text).ids


def judged(environment: dict[str, str], name: str, path: str, traits: dict) -> tuple[int, int, int]:
    """The tokens sent, those of them that were cached, and those that were written to the cache."""
    with Service(tokenise=tokenise, latency=LATENCY) as service, tempfile.TemporaryDirectory() as folder:
        judge = service.model(name, says_yes, **traits) + path
        for domain in ("retail", "telecom"):
            imported = ["import", shared(f"dialogues/tau2-gpt-4.1-{domain}.json"), "--out", domain]
            for command in (imported, ["judge", domain, "--judge", judge]):
                subprocess.run([*MMTAU, *command], cwd=folder, env=environment, check=True, capture_output=True)
    return service.counted("prompt"), service.counted("cached"), service.counted("written")


def main() -> int:
    with first_release() as environment:
        sent, cached, _ = judged(environment, "gpt-5.5", "", {})
    released = sent
    before = sent - (1 - CACHED_AT) * cached
    lines = [f"The first release: {sent:,} tokens, {cached / sent:.0%} cached, which count as {before:,.0f}"]
    ratios = []
    for cache_kind, model in CACHES.items():
        sent, cached, written = judged(dict(os.environ), *model)
        now = sent - (1 - CACHED_AT) * cached
        ratios.append(now / before)
        with_writes = (now + (WRITTEN_AT - 1) * written) / before
        lines.append(
            f"Cache {cache_kind}: {sent:,} tokens, {cached / sent:.0%} cached: "
            f"{now / before:.1%} of the release's with its own cache hits ({with_writes:.0%} with the price of "
            f"writing), and {now / released:.0%} of all its tokens"
        )
    print(*lines, sep="\n")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
