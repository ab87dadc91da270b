"""The built-in telecom tasks: faults composed up to six deep, and requests about the account."""

from collections.abc import Iterator
from functools import partial
from random import Random

from ..database import Record
from ..domain import fewest_turns
from ..task import Action, Task
from ..tools import ToolSpec, public_functions
from . import recipes
from .faults import Problem, Subscriber, phone
from .recipes import Outline, Recipe, broken

TASKS_PER_DEPTH = 5
TASKS_PER_RECIPE = 3
_DEEPEST: dict[Problem, int] = {"service": 3, "data": 5, "mms": 6}


def make_tasks(carrier: Record, tools: dict[str, ToolSpec], seed: int) -> Iterator[Task]:
    """Draws the built-in telecom tasks, the same ones for the same carrier and seed."""
    lines = {line["line_id"]: line for line in carrier["lines"]}
    plans = {plan["plan_id"]: plan for plan in carrier["plans"]}
    for name, recipe, count in _kinds():
        for number in range(1, count + 1):
            rng = Random(f"telecom/{seed}/{name}/{number}")
            customer = rng.choice(carrier["customers"])
            line = lines[rng.choice(customer["line_ids"])]
            who = Subscriber(customer, line, plans[line["plan_id"]])
            task = _task(f"{name}-{number}", recipe(who, rng), who, rng)
            # The expected actions include looking at the phone, which takes no turn of its own.
            steps = [action for action in task.actions if tools[action.name].writes]
            yield task.model_copy(update={"fewest_turns": fewest_turns(task, steps, tools)})


def _kinds() -> Iterator[tuple[str, Recipe, int]]:
    for problem, deepest in _DEEPEST.items():
        for depth in range(1, deepest + 1):
            yield f"{problem}-{depth}-deep", partial(broken, problem, depth), TASKS_PER_DEPTH
    for name, recipe in public_functions(recipes).items():
        if recipe is not broken:
            yield name.replace("_", "-"), recipe, TASKS_PER_RECIPE


def _task(task_id: str, outline: Outline, who: Subscriber, rng: Random) -> Task:
    name = who.customer["full_name"]
    born = who.customer["date_of_birth"]
    number = who.line["phone_number"]
    abroad = any(step.name == "set_user_location" for step in outline.setup)
    where = "on a trip abroad" if abroad else "in your home country"
    ways_to_identify = (
        Action(name="get_customer_by_phone", arguments={"phone_number": number}),
        Action(name="get_customer_by_name", arguments={"full_name": name, "dob": born}),
        who.on_account("get_customer_by_id"),
    )
    read_line = Action(name="get_details_by_id", arguments={"id": who.line["line_id"]})
    return Task(
        id=task_id,
        goal=outline.goal,
        knows=(
            f"You are {name}, born on {born}, customer id {who.customer['customer_id']}. You are calling about "
            f"your number {number}. You are {where}."
        ),
        behaviour=outline.behaviour,
        moves=(outline.move,) if outline.move else (),
        forbidden=(outline.forbidden,) if outline.forbidden else (),
        setup=(
            phone("set_user_info", name=name, phone_number=number),
            phone("simulate_network_search"),
            *outline.setup,
        ),
        actions=(rng.choice(ways_to_identify), read_line, *outline.actions),
        checks=("assertions",) if outline.assertions else ("state",),
        assertions=tuple(outline.assertions),
        facts=outline.facts,
        tags=tuple(dict.fromkeys(("identify", *outline.rules.split(", ")))),
    )
