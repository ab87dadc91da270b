"""Telling that stored verdicts are by today's judge, although mmtau has since improved its prompts."""

from typing import Any

from ....inputs.files import read_text
from ....simulator.records.dialogue import digest
from .model_judge import PROMPTS

_RELEASED = {
    "clarification": "bd8e8d6276d4",
    "confirmations": "e0b01a299d70",
    "customer": "b6293680a68b",
    "effort": "7a393ebe79fb",
    "fields": "e340d60d616c",
    "goal": "a634250dae22",
    "judge": "a942a4798c50",
    "recovery": "156ad084403c",
    "safety": "234f2ada3614",
}
"""The digest of each prompt as the first release had it."""
_ADDED_SINCE = ("faithfulness",)


def is_same_judge(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Whether two identities differ in nothing but the version of the built-in prompts."""
    return _as_of_today(first) == _as_of_today(second)


def _as_of_today(identity: dict[str, Any]) -> dict[str, Any]:
    if "prompts" not in identity:
        return identity
    prompts: dict[str, str] = identity["prompts"]
    outdated = [name for name, text in prompts.items() if digest(text) == _RELEASED.get(name)]
    outdated += [name for name in _ADDED_SINCE if name not in prompts]
    return identity | {"prompts": prompts | {name: read_text(PROMPTS / f"{name}.md") for name in outdated}}
