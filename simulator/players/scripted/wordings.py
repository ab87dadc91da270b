"""The scripted customer's phrases: several ways to say each thing, in three manners."""

from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

from ....inputs.errors import InputError, suggest
from ....inputs.files import read_data
from ....inputs.forms import OneOrMore, validate

Manner = Literal["plain", "expert", "novice"]
Phrases = dict[str, dict[Manner, OneOrMore[str]]]
BUILT_IN = Path(__file__).with_name("wordings.yaml")


class Wordings:
    """The built-in phrases, of which a user's own file may replace some."""

    def __init__(self, own: Path | None) -> None:
        self._phrases = _built_in()
        if own:
            replaced = validate(Phrases, read_data(own), own)
            for key, manners in replaced.items():
                if key not in self._phrases:
                    raise InputError(f"{own}: unknown phrase {key!r}. {suggest(key, self._phrases)}")
                if not manners.get("plain"):
                    raise InputError(f"{own}: {key} needs a `plain` wording, which the others fall back on.")
            self._phrases = self._phrases | replaced

    def say(self, key: str, manner: Manner, rng: Random, value: str = "") -> str:
        """Pick one wording of the phrase `key` at random, and fill `value` in."""
        manners = self._phrases[key]
        choices = manners.get(manner) or manners["plain"]
        phrase = rng.choice(choices).replace("{}", value)
        return phrase[:1].upper() + phrase[1:]


@cache
def _built_in() -> Phrases:
    return validate(Phrases, read_data(BUILT_IN), BUILT_IN)
