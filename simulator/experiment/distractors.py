"""Wrong tools to put beside the right ones: most of them look-alikes, and a few at random."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from random import Random

from ...domains.domain import Domain
from ...domains.schema_tools import SchemaTool, ToolsFile
from ...domains.schemas import in_words, plain_name, read_tools
from ...domains.tools import ToolSpec
from ...inputs.errors import InputError
from ...models.embedding import Vectors, embed

BUILT_IN_POOL = Path(__file__).with_name("distractors.yaml")
CANDIDATES = 20
RANDOM_SHARE = 0.25
SAME_TOOL = 0.9
"""Two tools whose embeddings are this close are taken to do the same, so neither is a wrong choice for the other."""


class Lookalikes:
    """Finds the tools in a pool that are most like the right ones."""

    def __init__(self, pool: Sequence[ToolSpec]) -> None:
        self._pool = list({(plain_name(tool.name), tool.description): tool for tool in pool}.values())

    def wrong_tools(self, right: Sequence[ToolSpec], nearest: int, at_random: int, rng: Random) -> list[ToolSpec]:
        """Fewer if the pool runs out."""
        closeness = self._closeness(right)
        taken = {plain_name(tool.name) for tool in right}
        wrong: list[int] = [at for at in (-closeness).argsort(kind="stable").tolist() if closeness[at] < SAME_TOOL]
        ranked: list[ToolSpec] = []
        for place in wrong:
            if self._names[place] not in taken:
                taken.add(self._names[place])
                ranked.append(self._pool[place])
        return ranked[:nearest] + rng.sample(ranked[nearest:], min(at_random, len(ranked[nearest:])))

    def hybrid(self, right: Sequence[ToolSpec], rng: Random) -> list[ToolSpec]:
        """UniToolCall's Hybrid-20: the right tools, the nearest wrong ones and five at random, shuffled."""
        at_random = min(round(CANDIDATES * RANDOM_SHARE), max(0, CANDIDATES - len(right)))
        tools = [*right, *self.wrong_tools(right, max(0, CANDIDATES - at_random - len(right)), at_random, rng)]
        return rng.sample(tools, len(tools))

    def same_as(self, tools: Sequence[ToolSpec]) -> set[str]:
        """The plain names of these tools, and of their near duplicates in the pool."""
        close = (name for name, cosine in zip(self._names, self._closeness(tools), strict=True) if cosine >= SAME_TOOL)
        return {*close, *(plain_name(tool.name) for tool in tools)}

    def _closeness(self, tools: Sequence[ToolSpec]) -> Vectors:
        return (self._vectors @ embed([in_words(tool) for tool in tools]).T).max(axis=1, initial=-1)

    @cached_property
    def _vectors(self) -> Vectors:
        return embed([in_words(tool) for tool in self._pool])

    @cached_property
    def _names(self) -> list[str]:
        return [plain_name(tool.name) for tool in self._pool]


def with_distractors(domain: Domain, count: int, pool: Path | None, seed: int) -> Domain:
    """A call to one of them is a tool error, and changes nothing."""
    rng = Random(f"distractors/{seed}/{domain.name}")
    at_random = round(count * RANDOM_SHARE)
    lookalikes = Lookalikes(read_tools(pool or BUILT_IN_POOL))
    wrong = lookalikes.wrong_tools(list(domain.tools.values()), count - at_random, at_random, rng)
    if len(wrong) < count:
        raise InputError(
            f"--distractors {count}: the pool has only {len(wrong)} that {domain.name} lacks. Give --pool a larger one."
        )
    added = [tool.model_copy(update={"name": tool.callable_name, "is_distractor": True}) for tool in wrong]
    tools = [
        *domain.mechanics.tools.items(),
        *((tool.name, SchemaTool(tool, (), ToolsFile(tools=()))) for tool in added),
    ]
    return replace(domain, mechanics=replace(domain.mechanics, tools=dict(rng.sample(tools, len(tools)))))
