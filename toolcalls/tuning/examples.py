"""From records to training examples: which are held out, how structures are mixed, and which tokens are taught."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from rapidfuzz.distance import Prefix

from ...domains.schemas import plain_name
from ...domains.tools import ToolSpec
from ...inputs.errors import InputError
from ...models.local.loading import LocalModel
from ...models.local.prompting import render
from ...simulator.experiment.distractors import Lookalikes
from ..chat import NO_ANSWER, as_messages, tool_config_of
from ..records import Record
from ..running import chosen, with_candidates
from .trainer import Example

_TRIES = 100


def hold_out(
    records: Sequence[Record], pool: Sequence[ToolSpec], count: int, seed: int
) -> tuple[list[Record], list[Record]]:
    """Records to train on and records to test on, with their candidates.

    No tool that the second need appears anywhere in the first, under its own name or as a near duplicate.
    """
    held = chosen([record for record in records if record.right_tools], count, seed)
    unseen = [tool for record in held for tool in record.right_tools]
    every = [*pool, *(tool for record in records for tool in record.tools)]
    barred = set[str]()
    if held:
        barred = Lookalikes(every).same_as(unseen)

    def is_free(tool: ToolSpec) -> bool:
        return plain_name(tool.name) not in barred

    rest = [record for record in records if all(map(is_free, record.right_tools or record.tools))]
    if not rest:
        raise InputError(f"--hold-out {count}: every record shares a tool with those. Lower it, or add records.")
    free_tools = [tool for tool in pool if is_free(tool)]
    return with_candidates(rest, free_tools, seed), with_candidates(held, pool, seed)


class Examples:
    """Draws a structure by its weight, then one of its records, then one of the model's messages in that."""

    def __init__(self, model: LocalModel, records: Sequence[Record], mix: Mapping[str, float], longest: int) -> None:
        self._model = model
        self._longest = longest
        self._records = defaultdict[str, list[Record]](list)
        for record in records:
            self._records[record.structure or "single-hop"].append(record)
        if absent := [name for name, weight in mix.items() if weight and name not in self._records]:
            raise InputError(f"--mix: no record is {absent[0]}. There are: {', '.join(self._records)}.")
        self._mix = mix or {name: len(some) for name, some in self._records.items()}
        self.too_long = 0

    def draw(self, rng: Random) -> Example:
        for _ in range(_TRIES):
            (structure,) = rng.choices(list(self._mix), list(self._mix.values()))
            example = self._example(rng.choice(self._records[structure]), rng)
            if not example:
                continue
            if len(example.tokens) <= self._longest:
                return example
            self.too_long += 1
        raise InputError(f"Hardly any example fits in {self._longest} tokens. Raise --max-length.")

    def _example(self, record: Record, rng: Random) -> Example | None:
        messages = as_messages(record)
        tools = tool_config_of(record).tools
        model = self._model
        teachable = [
            place
            for place, message in enumerate(messages)
            if message["role"] == "assistant" and message["content"] != NO_ANSWER
        ]
        if not teachable:
            return None
        place = rng.choice(teachable)
        before = render(model.tokenizer, messages[:place], tools)
        whole = render(model.tokenizer, messages[: place + 1], tools, to_continue=False).rstrip()
        shared = Prefix.similarity(before, whole)
        return Example.of((model.encode(whole[:shared]), False), (model.encode(whole[shared:]), True))
