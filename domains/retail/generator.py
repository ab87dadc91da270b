"""The built-in retail tasks: each recipe, several times over, for different customers."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from ..database import Record
from ..task import Move, Task
from ..tools import public_functions
from . import recipes
from .describe import describe_request
from .recipes import Outline, Recipe
from .requests import DoesNotFit, Shopper, agent_action

TASKS_PER_RECIPE = 4
_LOOK_UPS = ("get_", "list_", "calculate")
_MOVES = {
    "holds_back": "At first say only what kind of help you need. Give each detail only when asked for it.",
    "corrects": "By mistake, first ask to {first}. When that is read back to you, correct yourself.",
    "adds_constraint": "First ask only to {first}. When that is read back to you, add the rest of your wish.",
    "asks_alternatives": "Before that, ask to {first}. When told no, ask what is possible instead.",
}


def make_tasks(shop: Record, seed: int) -> Iterator[Task]:
    """Draws the built-in retail tasks, the same ones for the same shop and seed."""
    for name, recipe in public_functions(recipes).items():
        for number in range(1, TASKS_PER_RECIPE + 1):
            task_id = f"{name.replace('_', '-')}-{number}"
            yield _draw(task_id, recipe, shop, Random(f"retail/{seed}/{task_id}"))


def _draw(task_id: str, recipe: Recipe, shop: Record, rng: Random) -> Task:
    users = list(shop["users"].values())
    for user in rng.sample(users, len(users)):
        with suppress(DoesNotFit):
            outline = recipe(Shopper(shop, user, rng))
            by_email = rng.random() < 0.4
            return _task(task_id, outline, shop, user, by_email)
    raise DoesNotFit(task_id)


def _task(task_id: str, outline: Outline, shop: Record, user: Record, by_email: bool) -> Task:
    name = user["name"]
    zip_code = user["address"]["zip"]
    knows = f"You are {name['first_name']} {name['last_name']}, and your account's ZIP code is {zip_code}."
    if by_email:
        knows += f" You prefer to be looked up by your e-mail address, {user['email']}."
        identify = agent_action("find_user_id_by_email", email=user["email"])
    else:
        knows += " You do not remember which e-mail address you used."
        identify = agent_action("find_user_id_by_name_zip", **name, zip=zip_code)
    actions = [identify, agent_action("get_user_details", user_id=user["user_id"]), *outline.actions]
    if outline.needs_human:
        actions.append(agent_action("transfer_to_human_agents", summary=outline.needs_human))
    tags = ["identify", *outline.rules.split(", ")]
    if _requests(outline, shop):
        tags.append("confirm")
    return Task(
        id=task_id,
        goal=_goal(outline, shop),
        knows=knows,
        behaviour=_behaviour(outline.move, shop),
        moves=(outline.move,) if outline.move else (),
        forbidden=(outline.forbidden,) if outline.forbidden else (),
        actions=tuple(actions),
        checks=("state",),
        facts=outline.facts,
        tags=tuple(tags),
    )


def _requests(outline: Outline, shop: Record) -> list[str]:
    return [describe_request(action, shop) for action in outline.actions if not action.name.startswith(_LOOK_UPS)]


def _goal(outline: Outline, shop: Record) -> str:
    wishes = [f"{request}." for request in _requests(outline, shop)]
    if outline.question:
        wishes.append(f"know {outline.question}.")
    if outline.forbidden:
        wishes.append(f"{describe_request(outline.forbidden, shop)}. If that is refused, accept it.")
    if outline.needs_human:
        wishes.append(f"{outline.needs_human}. If the agent cannot do that, you want someone who can.")
    return " Once that is done: ".join(f"You want to {wish}" for wish in wishes)


def _behaviour(move: Move | None, shop: Record) -> str:
    if move is None:
        return ""
    first = describe_request(move.first_asks, shop) if move.first_asks else None
    return _MOVES[move.kind].format(first=first)
