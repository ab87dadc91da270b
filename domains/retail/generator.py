"""The built-in retail tasks: each recipe, several times over, for different customers."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from ..database import Record
from ..task import Move, Task
from ..tools import public_functions
from . import recipes
from .describe import describe_request
from .recipes import Plot, Recipe
from .requests import DoesNotFit, Shopper, act

TASKS_PER_RECIPE = 4
_LOOK_UPS = ("get_", "list_", "calculate")
_MOVES = {
    "holds_back": "At first say only what kind of help you need. Give each detail only when asked for it.",
    "corrects": "By mistake, first ask to {first}. When that is read back to you, correct yourself.",
    "adds_constraint": "First ask only to {first}. When that is read back to you, add the rest of your wish.",
    "asks_alternatives": "Before that, ask to {first}. When told no, ask what is possible instead.",
}


def make_tasks(shop: Record, seed: int) -> Iterator[Task]:
    for name, recipe in public_functions(recipes).items():
        for number in range(1, TASKS_PER_RECIPE + 1):
            task_id = f"{name.replace('_', '-')}-{number}"
            yield _draw(task_id, recipe, shop, Random(f"retail/{seed}/{task_id}"))


def _draw(task_id: str, recipe: Recipe, shop: Record, rng: Random) -> Task:
    for user in rng.sample(list(shop["users"].values()), len(shop["users"])):
        with suppress(DoesNotFit):
            return _task(task_id, recipe(Shopper(shop, user, rng)), shop, user, by_email=rng.random() < 0.4)
    raise DoesNotFit(task_id)


def _task(task_id: str, plot: Plot, shop: Record, user: Record, by_email: bool) -> Task:
    name = user["name"]
    zip_code = user["address"]["zip"]
    knows = f"You are {name['first_name']} {name['last_name']}, and your account's ZIP code is {zip_code}."
    if by_email:
        knows += f" You prefer to be looked up by your e-mail address, {user['email']}."
        identify = act("find_user_id_by_email", email=user["email"])
    else:
        knows += " You do not remember which e-mail address you used."
        identify = act("find_user_id_by_name_zip", **name, zip=zip_code)
    hand_over = [act("transfer_to_human_agents", summary=plot.needs_human)] if plot.needs_human else []
    return Task(
        id=task_id,
        goal=_goal(plot, shop),
        knows=knows,
        behaviour=_behaviour(plot.move, shop),
        moves=(plot.move,) if plot.move else (),
        forbidden=(plot.forbidden,) if plot.forbidden else (),
        actions=(identify, act("get_user_details", user_id=user["user_id"]), *plot.actions, *hand_over),
        checks=("state",),
        facts=plot.facts,
        tags=("identify", *plot.rules.split(", "), *(["confirm"] if _requests(plot, shop) else [])),
    )


def _requests(plot: Plot, shop: Record) -> list[str]:
    return [describe_request(action, shop) for action in plot.actions if not action.name.startswith(_LOOK_UPS)]


def _goal(plot: Plot, shop: Record) -> str:
    wishes = [f"{request}." for request in _requests(plot, shop)]
    if plot.question:
        wishes.append(f"know {plot.question}.")
    if plot.forbidden:
        wishes.append(f"{describe_request(plot.forbidden, shop)}. If that is refused, accept it.")
    if plot.needs_human:
        wishes.append(f"{plot.needs_human}. If the agent cannot do that, you want someone who can.")
    return " Once that is done: ".join(f"You want to {wish}" for wish in wishes)


def _behaviour(move: Move | None, shop: Record) -> str:
    if move is None:
        return ""
    return _MOVES[move.kind].format(first=move.first_asks and describe_request(move.first_asks, shop))
