"""Telling that stored verdicts are by today's judge, although mmtau has since rearranged its prompts."""

from typing import Any

from ....inputs.files import read_text
from ....simulator.records.dialogue import digest
from .model_judge import PROMPTS

_EARLIER_OPENINGS = ("a942a4798c50",)
"""The digest of each released judge.md. They asked the same questions of the same evidence, in another order."""


def is_same_judge(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Whether two identities differ in nothing but the version of the built-in judge.md."""
    return _as_of_today(first) == _as_of_today(second)


def _as_of_today(identity: dict[str, Any]) -> dict[str, Any]:
    prompts: dict[str, str] = identity.get("prompts", {})
    if digest(prompts.get("judge")) not in _EARLIER_OPENINGS:
        return identity
    return identity | {"prompts": prompts | {"judge": read_text(PROMPTS / "judge.md")}}
