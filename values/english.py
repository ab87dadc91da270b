"""The words and patterns by which values are found. Text in any other language is first rewritten into them."""

import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any


class English:
    """What `en/words.toml` and `en/patterns.toml` hold. No other module here has words of its own."""

    def __init__(self) -> None:
        folder = Path(__file__).with_name("en")
        self._words: dict[str, Any] = tomllib.loads((folder / "words.toml").read_text("utf-8"))
        self._patterns: dict[str, Any] = tomllib.loads((folder / "patterns.toml").read_text("utf-8"))
        words = self._words
        self.region: str = words["region"]
        self.numbers: dict[str, Any] = words["numbers"]
        self.month_names: list[str] = [names[0] for names in words["months"]]
        self.months: dict[str, int] = {name: n for n, names in enumerate(words["months"], 1) for name in names}
        self.currencies = _by_spelling(words["currencies"])
        self.units = _by_spelling(words["units"])
        self.symbols: dict[str, str] = words["symbols"]
        self.same_words: dict[str, str] = words["same_words"]
        self.named_times: dict[str, list[int]] = words["named_times"]
        self.minutes: dict[str, int] = words["minutes"]
        self.states: dict[str, str] = words["states"]
        self.letters: dict[str, str] = {word: word[0] for word in words["spelling_alphabet"]}
        self.unspoken = frozenset[str](words["unspoken"])
        self.articles = frozenset[str](words["articles"])
        self.one_letter_words = frozenset[str](words["one_letter_words"])
        self.connectors = frozenset[str](words["connectors"])
        self.labels = frozenset[str](words["labels"])
        self.weekdays = frozenset[str](words["weekdays"])
        self.after_a_price = frozenset[str](words["after_a_price"])
        self.before_an_hour = frozenset[str](words["before_an_hour"])
        self.before_a_pronoun = frozenset[str](words["before_a_pronoun"])
        self.after_a_pronoun = frozenset[str](words["after_a_pronoun"])
        self.denials = frozenset[str](words["denials"])
        self.doubts = frozenset[str](words["doubts"])
        self.between_denial_and_fact = frozenset[str](words["between_denial_and_fact"])
        self.spelling_aid = re.compile(self._patterns["spelling_aid"])
        self.counted_thing = re.compile(self._patterns["counted_thing"])
        self.time_after_noon = re.compile(self._patterns["time_after_noon"])

    @cached_property
    def rewrites_before(self) -> list[tuple[re.Pattern[str], str]]:
        return [(self.compiled(pattern), new) for pattern, new in self._patterns["rewrites_before"]]

    @cached_property
    def rewrites_after(self) -> list[tuple[re.Pattern[str], str]]:
        return [(self.compiled(pattern), new) for pattern, new in self._patterns["rewrites_after"]]

    @cached_property
    def value_patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        """Each pattern with the kind of value that it finds, the most particular first."""
        kinds = self._patterns["values"]
        return [(entry["kind"], self.compiled(pattern)) for entry in kinds for pattern in entry["patterns"]]

    def compiled(self, pattern: str) -> re.Pattern[str]:
        """With each `<name>` in it filled in."""
        return re.compile(re.sub(r"(?<!\?P)(?<!\\g)<(\w+)>", lambda name: f"(?:{self._parts[name[1]]})", pattern))

    @cached_property
    def _parts(self) -> dict[str, str]:
        names = [spelling for spelling in self.currencies if spelling.isalpha()]
        return self._patterns["parts"] | {
            "month": _any_of(list(self.months)),
            "unit": _any_of(list(self.units)),
            "currency": _any_of(list(self.currencies)),
            "currency_name": _any_of(names),
            "currency_sign": _any_of([spelling for spelling in self.currencies if len(spelling) <= 3]),
        }


def _by_spelling(spellings: dict[str, list[str]]) -> dict[str, str]:
    return {spelling: name for name, others in spellings.items() for spelling in (name, *others)}


def _any_of(words: list[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


ENGLISH = English()
