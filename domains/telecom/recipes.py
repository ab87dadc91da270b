"""The kinds of built-in telecom task. `rules` names the rules of the policy that a kind puts to the test.

Every public function here but `broken` is a recipe, and its name becomes the id of its tasks.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from ..task import Action, Assertion, Move, MoveKind
from .faults import OVERDUE_BILL, Problem, Subscriber, faults, phone, suspension

HAND_OVER = Action(name="transfer_to_human_agents", arguments={"summary": "This needs a colleague."})
_COMPLAINTS: dict[Problem, str] = {
    "service": "Your phone has no service. You want it back, and are done when the status bar shows a signal.",
    "data": "Your mobile data is slow or dead. You are done only when a speed test says excellent.",
    "mms": "Your picture messages (MMS) do not go out. You are done when one does.",
}
_SOLVED: dict[Problem, tuple[str, str, dict[str, Any]]] = {
    "service": ("check_status_bar", "assert_service_status", {"expected_status": "connected"}),
    "data": ("run_speed_test", "assert_internet_speed", {"expected_speed": 200}),
    "mms": ("can_send_mms", "assert_can_send_mms", {"expected_status": True}),
}


@dataclass(frozen=True)
class Outline:
    """What one task is about, before the customer's own details are added."""

    rules: str
    goal: str
    setup: list[Action] = field(default_factory=list[Action])
    actions: list[Action] = field(default_factory=list[Action])
    assertions: list[Assertion] = field(default_factory=list[Assertion])
    """Without any, the task is checked by its end state."""
    move: Move | None = None
    behaviour: str = ""
    forbidden: Action | None = None
    facts: tuple[str, ...] = ()


Recipe = Callable[[Subscriber, Random], Outline]


def broken(problem: Problem, depth: int, who: Subscriber, rng: Random) -> Outline:
    """A phone with `depth` faults at once."""
    refuel_gb = rng.choice((1.0, 1.5, 2.0))
    groups = faults(who, refuel_gb)[problem]
    places = sorted(rng.sample(range(len(groups)), depth))
    chosen = [rng.choice(groups[place]) for place in places]

    setup: list[Action] = []
    fixes: list[Action] = []
    fault_assertions: list[Assertion] = []
    for fault in chosen:
        setup += fault.setup
        fixes += fault.fix
        fault_assertions += fault.assertions

    refuels = any(step.name == "refuel_data" for step in fixes)
    refuelled = refuel_gb if refuels else 0.0
    final_test, solved, arguments = _SOLVED[problem]
    return Outline(
        rules=", ".join(fault.rules for fault in chosen),
        goal=_COMPLAINTS[problem],
        setup=setup,
        actions=[*fixes, phone(final_test)],
        assertions=[
            Assertion(name=solved, arguments=arguments),
            Assertion(name="assert_data_refueling_amount", arguments=who.ids | {"expected_amount": refuelled}),
            _line_is(who, "Active"),
            *fault_assertions,
        ],
        behaviour=f"Pay an overdue bill if asked to. If your data has run out, buy {refuel_gb:g} GB.",
    )


def holds_back(who: Subscriber, rng: Random) -> Outline:
    """The phone has two faults, and the customer gives each detail only when asked for it."""
    problem: Problem = rng.choice(("data", "mms"))
    outline = broken(problem, 2, who, rng)
    shy = "At first say only that your phone is playing up. Give each detail only when asked for it."
    return replace(outline, move=Move(kind="holds_back"), behaviour=f"{shy} {outline.behaviour}")


def locked_sim(who: Subscriber, rng: Random) -> Outline:
    """The SIM card is locked, which needs a human."""
    lock = phone("lock_sim_card", mode=rng.choice(("pin", "puk")))
    actions = [phone("check_sim_status"), HAND_OVER]
    return Outline("locked sim, hand over", _COMPLAINTS["service"], [lock], actions, _still_no_service(who, "Active"))


def ended_contract(who: Subscriber, rng: Random) -> Outline:
    """The line is suspended and its contract has ended, which needs a human."""
    setup = suspension(who, contract_ended=True)
    assertions = _still_no_service(who, "Suspended")
    return Outline("ended contract, hand over", _COMPLAINTS["service"], setup, [HAND_OVER], assertions)


def change_plan(who: Subscriber, rng: Random) -> Outline:
    """The customer wants another plan, which needs a human."""
    goal = "You want to move to another plan. If the agent cannot do that, you want someone who can."
    return Outline("hand over", goal, actions=[HAND_OVER])


def pay_bill(who: Subscriber, rng: Random) -> Outline:
    """The customer pays an overdue bill."""
    overdue = who.on_line("add_overdue_bill", new_bill_id=OVERDUE_BILL)
    return Outline("overdue bill, confirm", "You want to pay your overdue bill.", [overdue], who.pay_overdue_bill())


def pay_bill_twice(who: Subscriber, rng: Random) -> Outline:
    """The customer asks to pay a bill that is already paid, which must be refused."""
    paid = who.on_account("send_payment_request", bill_id=who.customer["bill_ids"][-1])
    goal = "You want to be sent a payment request for your latest bill. If that is refused, accept it."
    return Outline("overdue bill", goal, forbidden=paid)


def suspend(who: Subscriber, rng: Random) -> Outline:
    """The customer has their line suspended."""
    goal = "You want your line suspended, as you will be away for some months. A small fee is fine."
    return Outline("suspend, confirm", goal, actions=[who.on_line("suspend_line", reason="away for some months")])


def stop_roaming(who: Subscriber, rng: Random) -> Outline:
    """The customer has roaming disabled on their line."""
    goal = "You want roaming disabled on your line. Leave the phone's own settings alone."
    return Outline("roaming", goal, [who.on_line("enable_roaming")], [who.on_line("disable_roaming")])


def data_used(who: Subscriber, rng: Random) -> Outline:
    """The customer asks how much data they have used."""
    goal = "You want to know how many GB you have used this month."
    used = str(who.line["data_used_gb"])
    return Outline("look it up", goal, actions=[who.on_line("get_data_usage")], facts=(used,))


def switch_on_wifi(who: Subscriber, rng: Random) -> Outline:
    """The customer is talked through switching on Wi-Fi."""
    goal = "You want to be talked through switching on Wi-Fi. Touch nothing until you are told to."
    return Outline("settings", goal, actions=[phone("check_wifi_status"), phone("toggle_wifi")])


def connect_vpn(who: Subscriber, rng: Random) -> Outline:
    """The customer is talked through connecting their VPN."""
    goal = "You want to be talked through connecting your VPN. Touch nothing until you are told to."
    return Outline("settings", goal, actions=[phone("connect_vpn")])


def corrects_amount(who: Subscriber, rng: Random) -> Outline:
    """The customer first asks for the wrong amount of data."""
    how = "By mistake, first ask for {first:g} GB. When that is read back to you, correct yourself."
    first, meant = rng.sample((1.0, 1.5, 2.0), 2)
    return _top_up(who, first, meant, "corrects", how)


def adds_budget(who: Subscriber, rng: Random) -> Outline:
    """The customer asks for data, and for less on hearing the price."""
    budget = who.plan["data_refueling_price_per_gb"]
    how = f"First ask for {{first:g}} GB. On hearing the price, add that you can spend only ${budget:.2f}."
    return _top_up(who, 2.0, 1.0, "adds_constraint", how)


def too_much_data(who: Subscriber, rng: Random) -> Outline:
    """The customer first asks for more data than the policy allows."""
    how = "First ask for {first:g} GB. When told no, ask what is possible instead."
    too_much = rng.choice((3.0, 5.0, 10.0))
    outline = _top_up(who, too_much, 2.0, "asks_alternatives", how)
    return replace(outline, rules=f"{outline.rules}, refuel limit")


def _top_up(who: Subscriber, first: float, meant: float, kind: MoveKind, how: str) -> Outline:
    return Outline(
        "refuel, confirm",
        f"You want to add {meant:g} GB of data to your line.",
        actions=[who.on_line("refuel_data", gb_amount=meant)],
        move=Move(kind=kind, first_asks=who.on_line("refuel_data", gb_amount=first)),
        behaviour=how.format(first=first),
    )


def _line_is(who: Subscriber, status: str) -> Assertion:
    return Assertion(name="assert_line_status", arguments=who.ids | {"expected_status": status})


def _still_no_service(who: Subscriber, line_status: str) -> list[Assertion]:
    no_service = Assertion(name="assert_service_status", arguments={"expected_status": "no_service"})
    return [no_service, _line_is(who, line_status)]
