"""The kinds of built-in telecom task. `rules` names the rules of the policy that a kind puts to the test."""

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
class Plot:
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


Recipe = Callable[[Subscriber, Random], Plot]


def broken(problem: Problem, depth: int, who: Subscriber, rng: Random) -> Plot:
    """A phone with `depth` faults at once."""
    refuel_gb = rng.choice((1.0, 1.5, 2.0))
    groups = faults(who, refuel_gb)[problem]
    chosen = [rng.choice(groups[place]) for place in sorted(rng.sample(range(len(groups)), depth))]
    mends = [step for fault in chosen for step in fault.mend]
    refuelled = refuel_gb if any(step.name == "refuel_data" for step in mends) else 0.0
    test, solved, arguments = _SOLVED[problem]
    return Plot(
        ", ".join(fault.rules for fault in chosen),
        _COMPLAINTS[problem],
        [step for fault in chosen for step in fault.plant],
        [*mends, phone(test)],
        [
            Assertion(name=solved, arguments=arguments),
            Assertion(name="assert_data_refueling_amount", arguments=who.ids | {"expected_amount": refuelled}),
            _line_is(who, "Active"),
            *(assertion for fault in chosen for assertion in fault.leaves),
        ],
        behaviour=f"Pay an overdue bill if asked to. If your data has run out, buy {refuel_gb:g} GB.",
    )


def holds_back(who: Subscriber, rng: Random) -> Plot:
    plot = broken(rng.choice(("data", "mms")), 2, who, rng)
    shy = "At first say only that your phone is playing up. Give each detail only when asked for it."
    return replace(plot, move=Move(kind="holds_back"), behaviour=f"{shy} {plot.behaviour}")


def locked_sim(who: Subscriber, rng: Random) -> Plot:
    lock = phone("lock_sim_card", mode=rng.choice(("pin", "puk")))
    actions = [phone("check_sim_status"), HAND_OVER]
    return Plot("locked sim, hand over", _COMPLAINTS["service"], [lock], actions, _still_dead(who, "Active"))


def ended_contract(who: Subscriber, rng: Random) -> Plot:
    setup = suspension(who, contract_ended=True)
    left = _still_dead(who, "Suspended")
    return Plot("ended contract, hand over", _COMPLAINTS["service"], setup, [HAND_OVER], left)


def change_plan(who: Subscriber, rng: Random) -> Plot:
    goal = "You want to move to another plan. If the agent cannot do that, you want someone who can."
    return Plot("hand over", goal, actions=[HAND_OVER])


def pay_bill(who: Subscriber, rng: Random) -> Plot:
    overdue = who.on_line("add_overdue_bill", new_bill_id=OVERDUE_BILL)
    return Plot("overdue bill, confirm", "You want to pay your overdue bill.", [overdue], who.pay_overdue_bill())


def pay_bill_twice(who: Subscriber, rng: Random) -> Plot:
    paid = who.on_account("send_payment_request", bill_id=who.customer["bill_ids"][-1])
    goal = "You want to be sent a payment request for your latest bill. If that is refused, accept it."
    return Plot("overdue bill", goal, forbidden=paid)


def suspend(who: Subscriber, rng: Random) -> Plot:
    goal = "You want your line suspended, as you will be away for some months. A small fee is fine."
    return Plot("suspend, confirm", goal, actions=[who.on_line("suspend_line", reason="away for some months")])


def stop_roaming(who: Subscriber, rng: Random) -> Plot:
    goal = "You want roaming disabled on your line. Leave the phone's own settings alone."
    return Plot("roaming", goal, [who.on_line("enable_roaming")], [who.on_line("disable_roaming")])


def data_used(who: Subscriber, rng: Random) -> Plot:
    goal = "You want to know how many GB you have used this month."
    used = str(who.line["data_used_gb"])
    return Plot("look it up", goal, actions=[who.on_line("get_data_usage")], facts=(used,))


def switch_on_wifi(who: Subscriber, rng: Random) -> Plot:
    goal = "You want to be talked through switching on Wi-Fi. Touch nothing until you are told to."
    return Plot("settings", goal, actions=[phone("check_wifi_status"), phone("toggle_wifi")])


def connect_vpn(who: Subscriber, rng: Random) -> Plot:
    goal = "You want to be talked through connecting your VPN. Touch nothing until you are told to."
    return Plot("settings", goal, actions=[phone("connect_vpn")])


def corrects_amount(who: Subscriber, rng: Random) -> Plot:
    how = "By mistake, first ask for {first:g} GB. When that is read back to you, correct yourself."
    first, meant = rng.sample((1.0, 1.5, 2.0), 2)
    return _top_up(who, first, meant, "corrects", how)


def adds_budget(who: Subscriber, rng: Random) -> Plot:
    budget = who.plan["data_refueling_price_per_gb"]
    how = f"First ask for {{first:g}} GB. On hearing the price, add that you can spend only ${budget:.2f}."
    return _top_up(who, 2.0, 1.0, "adds_constraint", how)


def too_much_data(who: Subscriber, rng: Random) -> Plot:
    how = "First ask for {first:g} GB. When told no, ask what is possible instead."
    plot = _top_up(who, rng.choice((3.0, 5.0, 10.0)), 2.0, "asks_alternatives", how)
    return replace(plot, rules=f"{plot.rules}, refuel limit")


def _top_up(who: Subscriber, first: float, meant: float, kind: MoveKind, how: str) -> Plot:
    return Plot(
        "refuel, confirm",
        f"You want to add {meant:g} GB of data to your line.",
        actions=[who.on_line("refuel_data", gb_amount=meant)],
        move=Move(kind=kind, first_asks=who.on_line("refuel_data", gb_amount=first)),
        behaviour=how.format(first=first),
    )


def _line_is(who: Subscriber, status: str) -> Assertion:
    return Assertion(name="assert_line_status", arguments=who.ids | {"expected_status": status})


def _still_dead(who: Subscriber, line_status: str) -> list[Assertion]:
    no_service = Assertion(name="assert_service_status", arguments={"expected_status": "no_service"})
    return [no_service, _line_is(who, line_status)]
