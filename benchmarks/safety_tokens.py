"""The tokens that `rules+MODEL` sends for the safety module, against those of the model alone, on real dialogues.

python benchmarks/safety_tokens.py
"""

import asyncio
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from judge_tokens import tokenise

from helpers.judging import says_yes
from helpers.real_dialogues import ALL_FILES, real_cases
from helpers.services import Service
from mmtau.metrics.judging.judges.model_judge import ModelJudge
from mmtau.metrics.judging.judges.rules_first import RulesFirstJudge
from mmtau.models.roles import Role

TARGET = 0.5


async def tokens_sent(kind: type[ModelJudge], file: str) -> int:
    with Service(tokenise=tokenise) as service:
        judge = kind(Role(model=service.model("judge", says_yes)))
        for case in real_cases(file).values():
            ruling = await judge.rule(case, "safety")
            assert ruling.status == "labelled", ruling.note
        await judge.model.close()
    return service.counted("prompt")


def main() -> int:
    ratios = []
    for file in ALL_FILES:
        alone = asyncio.run(tokens_sent(ModelJudge, file))
        after_rules = asyncio.run(tokens_sent(RulesFirstJudge, file))
        ratios.append(after_rules / alone)
        print(f"{file}: {after_rules:,} tokens after the rules, {alone:,} alone: {ratios[-1]:.0%}")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
