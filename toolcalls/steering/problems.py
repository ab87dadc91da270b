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
        """Nothing that a model wrote is ever run."""
        if tool == "Code":
            try:
                return f"{evaluate(request):g}"
            except ToolError:
                return "That is not arithmetic."
        if tool == "AskUser":
            return self.wish
        words = set(request.lower().split())
        return next((fact for key, fact in self.facts.items() if set(key.lower().split()) <= words), "Nothing found.")

    def worked(self, tool: Tool) -> list[Section]:
        used = [(tool, self.request), (RESULT, self.result_of(tool, self.request))] * self.uses_tool
        return [*used, (REASONING, self.thought), (ANSWER, self.answer)]


def _math(rng: Random) -> Problem:
    first = rng.randint(2, 19)
    second = rng.randint(2, 9)
    sign = rng.choice("++-*")
    first, second = max(first, second), min(first, second)
    answer = f"{evaluate(f'{first}{sign}{second}'):g}"
    written = f"{first} {sign} {second}"
    wording = rng.choice(["What is {}?", "Work out {}.", "How much is {}?", "Tell me {}."])
    return Problem(written, wording.format(written), answer, written, f"{written} = {answer}", first > 8)


def _time(rng: Random) -> Problem:
    place = rng.choice(_PLACES)
    town = rng.choice(_TOWNS)
    wording = rng.choice(
        ["What does the {} in {} cost today?", "Today's price at the {} in {}?", "How much is the {} in {} now?"]
    )
    price = _PRICES[key := f"{town} {place}"]
    return Problem(key, wording.format(place, town), price, key, f"It costs {price}.", rng.random() < 0.8, _PRICES)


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
        f"{good} {person}",
        question,
        colour,
        "Which colour?",
        f"It should be {colour}.",
        rng.random() < 0.8,
        wish=colour,
    )


SETS: dict[str, tuple[Tool, Callable[[Random], Problem]]] = {
    "Math": ("Code", _math),
    "Time": ("Search", _time),
    "Intention": ("AskUser", _intention),
}


@cache
def problems(name: str, part: Part, count: int = _MOST_PROBLEMS) -> list[Problem]:
    """A subject belongs to one part only, so the parts never overlap. There are about a hundred in each."""
    rng = Random(name)
    found = dict[str, Problem]()
    for problem in (SETS[name][1](rng) for _ in range(3 * len(_PARTS) * _MOST_PROBLEMS)):
        if _PARTS[int(digest(problem.subject), 16) % len(_PARTS)] == part:
            found.setdefault(problem.subject, problem)
        if len(found) == count:
            break
    return list(found.values())
