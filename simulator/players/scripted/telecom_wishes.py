"""From a telecom task to what the scripted customer asks for."""

from dataclasses import replace

from ....domains.domain import Domain
from ....domains.task import Action, Task
from .wishes import Agenda, CannotPlay, Detail, Wish, with_detours

_PROBLEMS = {"assert_can_send_mms": "mms", "assert_internet_speed": "data", "assert_service_status": "service"}
_REQUESTS = {
    "refuel_data": ("refuel", "add|refuel"),
    "send_payment_request": ("pay bill", r"payment request|pay\b"),
    "suspend_line": ("suspend", "suspend"),
    "disable_roaming": ("stop roaming", "roaming"),
    "toggle_wifi": ("wifi", ""),
    "connect_vpn": ("vpn", ""),
    "transfer_to_human_agents": ("change plan", "transfer"),
}
_REMEDIES = r"payment request|pay\b|transfer|(enable|resume|restore) (\w+ ){0,2}(roaming|line|service)"


def telecom_wishes(domain: Domain, task: Task) -> Agenda:
    """Work out who the customer of a telecom task is and what they want. Raises `CannotPlay` if it cannot."""
    surroundings = domain.start(task).snapshot()["surroundings"]
    if not surroundings["phone_number"]:
        raise CannotPlay("it does not show who is calling")
    requests = [_wish(action) for action in task.actions if action.name in _REQUESTS]
    if problem := _problem(task):
        requests = [_wish_to_mend(problem, requests)]
    if task.facts:
        if not any(action.name == "get_data_usage" for action in task.actions):
            raise CannotPlay(f"no question that it knows has {task.facts[0]!r} for an answer")
        requests.append(Wish("ask usage"))
    wishes = with_detours(task, requests, _wish)
    if not wishes:
        raise CannotPlay("only its prose says what the customer wants")
    identity = {
        "name": surroundings["name"],
        "phone": surroundings["phone_number"],
        "where": "abroad" if surroundings["is_abroad"] else "home",
    }
    return Agenda(identity, wishes, holds_back=task.move("holds_back") is not None)


def _problem(task: Task) -> str | None:
    """What is wrong with the phone, going by what the task tests at the end."""
    tested = {assertion.name for assertion in task.assertions}
    for name, problem in _PROBLEMS.items():
        if name in tested:
            return problem
    return None


def _wish_to_mend(problem: str, requests: list[Wish]) -> Wish:
    """The customer only reports the problem, and agrees to the remedies when the agent offers them."""
    amounts = [wish.details["amount"] for wish in requests if wish.details]
    if not amounts:
        return Wish(problem, agrees_to=_REMEDIES)
    amount = replace(amounts[-1], volunteered=False)
    return Wish(problem, {"amount": amount}, agrees_to=f"{_REMEDIES}|add|refuel")


def _wish(action: Action) -> Wish:
    kind, agrees_to = _REQUESTS[action.name]
    if kind != "refuel":
        return Wish(kind, agrees_to=agrees_to)
    amount = f"{action.arguments.get('gb_amount', 0):g} GB"
    return Wish(kind, {"amount": Detail(amount, right=(amount,), shown_by=r"\d gb")}, agrees_to)
