"""Three seeded sets of problems. Math needs no tool, Time a look-up, and Intention a question."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Literal

from ...domains.retail.arithmetic import evaluate
from ...domains.tools import ToolError
from ...models.local.sections import ANSWER, REASONING, RESULT, Section, Tool
from ...simulator.records.dialogue import digest

Part = Literal["teach", "fit", "choose", "test"]

_PARTS: tuple[Part, ...] = ("teach", "fit", "choose", "test")
_PLACES = (
    *("museum", "pool", "library", "market", "zoo", "ferry", "cinema", "gym", "bakery", "castle"),
    *("garden", "rink", "tower", "theatre", "circus", "spa", "gallery", "palace", "stadium", "park"),
)
_TOWNS = (
    *("Paris", "Rome", "Oslo", "Cairo", "Lima", "Delhi", "Tokyo", "Dublin", "Boston", "Madrid"),
    *("Vienna", "Perth", "Berlin", "Athens", "Sydney", "Dallas", "Prague", "Seoul", "Miami", "London"),
)
_GOODS = (
    *("shirt", "bike", "lamp", "sofa", "mug", "hat", "rug", "tent", "kite", "scarf", "chair", "bag", "coat"),
    *("vase", "towel", "pen", "clock", "belt", "tie", "bowl", "desk", "ball", "cap", "dress", "wallet"),
)
_PEOPLE = (
    *("sister", "uncle", "boss", "friend", "neighbour", "son", "teacher", "aunt"),
    *("cousin", "niece", "brother", "mother", "father", "daughter", "wife", "husband"),
)
_COLOURS = ("red", "blue", "green", "black", "white", "yellow", "purple", "orange")
_PRICES = {f"{town} {place}": str(Random(town + place).randint(11, 99)) for town in _TOWNS for place in _PLACES}
_MOST_PROBLEMS = 200


@dataclass(frozen=True)
class Problem:
    """A question with its answer, what the tools would say about it, and a worked example."""

    subject: str
    """What it is about, whatever its wording."""
    question: str
    answer: str
    request: str
    """What to write under the set's tool."""
    thought: str
    uses_tool: bool
    """In the worked example. Math's examples use Code where they need not, which is the habit to steer away."""
    facts: dict[str, str] = field(default_factory=dict[str, str])
    wish: str = "I have nothing to add."

    def result_of(self, tool: str, request: str) -> str:
        """What a tool answers. Nothing that a model wrote is ever run."""
        if tool == "Code":
            try:
                return f"{evaluate(request):g}"
            except ToolError:
                return "That is not arithmetic."
        if tool == "AskUser":
            return self.wish
        words = set(request.lower().split())
        for key, fact in self.facts.items():
            if set(key.lower().split()) <= words:
                return fact
        return "Nothing found."

    def worked(self, tool: Tool) -> list[Section]:
        """The sections of the worked example."""
        sections: list[Section] = []
        if self.uses_tool:
            sections += [(tool, self.request), (RESULT, self.result_of(tool, self.request))]
        return [*sections, (REASONING, self.thought), (ANSWER, self.answer)]


def _math(rng: Random) -> Problem:
    first = rng.randint(2, 19)
    second = rng.randint(2, 9)
    sign = rng.choice("++-*")
    larger = max(first, second)
    smaller = min(first, second)
    value = evaluate(f"{larger}{sign}{smaller}")
    answer = f"{value:g}"
    written = f"{larger} {sign} {smaller}"
    wording = rng.choice(["What is {}?", "Work out {}.", "How much is {}?", "Tell me {}."])
    return Problem(
        subject=written,
        question=wording.format(written),
        answer=answer,
        request=written,
        thought=f"{written} = {answer}",
        uses_tool=larger > 8,
    )


def _time(rng: Random) -> Problem:
    place = rng.choice(_PLACES)
    town = rng.choice(_TOWNS)
    wording = rng.choice(
        ["What does the {} in {} cost today?", "Today's price at the {} in {}?", "How much is the {} in {} now?"]
    )
    key = f"{town} {place}"
    price = _PRICES[key]
    return Problem(
        subject=key,
        question=wording.format(place, town),
        answer=price,
        request=key,
        thought=f"It costs {price}.",
        uses_tool=rng.random() < 0.8,
        facts=_PRICES,
    )


def _intention(rng: Random) -> Problem:
    good = rng.choice(_GOODS)
    person = rng.choice(_PEOPLE)
    wording = rng.choice(
        [
            "Order a {} for my {} in the colour I have in mind.",
            "Get a {} for my {}, in the right colour.",
            "Pick the colour of a {} that my {} wants.",
        ]
    )
    question = wording.format(good, person)
    colour = Random(good + person).choice(_COLOURS)
    return Problem(
        subject=f"{good} {person}",
        question=question,
        answer=colour,
        request="Which colour?",
        thought=f"It should be {colour}.",
        uses_tool=rng.random() < 0.8,
        wish=colour,
    )


SETS: dict[str, tuple[Tool, Callable[[Random], Problem]]] = {
    "Math": ("Code", _math),
    "Time": ("Search", _time),
    "Intention": ("AskUser", _intention),
}


@cache
def problems(name: str, part: Part, count: int = _MOST_PROBLEMS) -> list[Problem]:
    """The first `count` problems in one part of a set.

    A subject belongs to one part only, so the parts never overlap. There are about a hundred in each.
    """
    rng = Random(name)
    found = dict[str, Problem]()
    _, draw = SETS[name]
    for _ in range(3 * len(_PARTS) * _MOST_PROBLEMS):
        problem = draw(rng)
        own_part = _PARTS[int(digest(problem.subject), 16) % len(_PARTS)]
        if own_part == part:
            found.setdefault(problem.subject, problem)
        if len(found) == count:
            break
    return list(found.values())
