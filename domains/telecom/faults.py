"""What can be wrong with a phone or its line: how each fault is set up, and how it is found and fixed."""

from dataclasses import dataclass
from typing import Any, Literal

from ..database import Record
from ..task import Action, Assertion
from .network import DEFAULT_APN

Problem = Literal["service", "data", "mms"]
OVERDUE_BILL = "B9001"


def phone(name: str, /, **arguments: Any) -> Action:
    """An action on the customer's phone."""
    return Action(name=name, arguments=arguments, side="customer")


@dataclass(frozen=True)
class Subscriber:
    """The customer in a task, with the line that they call about and its plan."""

    customer: Record
    line: Record
    plan: Record

    @property
    def ids(self) -> Record:
        return {"customer_id": self.customer["customer_id"], "line_id": self.line["line_id"]}

    def on_line(self, name: str, **arguments: Any) -> Action:
        """An action of the agent's on this line."""
        return Action(name=name, arguments=self.ids | arguments)

    def on_account(self, name: str, **arguments: Any) -> Action:
        """An action of the agent's on this customer's account."""
        return Action(name=name, arguments={"customer_id": self.customer["customer_id"], **arguments})

    def pay_overdue_bill(self) -> list[Action]:
        """The steps by which agent and customer get the overdue bill paid."""
        return [
            self.on_account("get_bills_for_customer"),
            self.on_account("send_payment_request", bill_id=OVERDUE_BILL),
            phone("check_payment_request"),
            phone("make_payment"),
        ]


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong, with the steps that cause it and the steps that fix it."""

    rules: str
    """The rules of the policy that it puts to the test."""
    setup: list[Action]
    fix: list[Action]
    assertions: tuple[Assertion, ...] = ()
    """What must hold afterwards, besides the problem being gone."""


def faults(who: Subscriber, refuel_gb: float) -> dict[Problem, list[list[Fault]]]:
    """For each problem, the faults that cause it. Those in one inner list exclude each other."""
    reset_apn = [phone("check_apn_settings"), phone("reset_apn_settings"), phone("reboot_device")]
    retype_apn = phone("set_apn_settings", apn_settings={"mmsc_url": DEFAULT_APN["mmsc_url"]})
    airplane = _switch("airplane mode", "turn_airplane_mode_on", "check_status_bar", "toggle_airplane_mode")
    sim = _switch("sim", "unseat_sim_card", "check_sim_status", "reseat_sim_card")
    data_off = _switch("mobile data", "turn_data_off", "check_network_status", "toggle_data")
    saver = _switch("data saver", "turn_data_saver_mode_on", "check_data_restriction_status", "toggle_data_saver_mode")
    vpn = _switch("vpn", "break_vpn", "check_vpn_status", "disconnect_vpn")
    used_up = Fault(
        "refuel, confirm",
        [who.on_line("set_data_usage", data_used_gb=who.plan["data_limit_gb"] + 0.2)],
        [who.on_line("get_data_usage"), who.on_line("refuel_data", gb_amount=refuel_gb)],
    )
    unpaid = Fault(
        "overdue bill, resume, confirm",
        suspension(who, contract_ended=False),
        [*who.pay_overdue_bill(), who.on_line("resume_line"), phone("reboot_device")],
        (Assertion(name="assert_no_overdue_bill", arguments={"overdue_bill_id": OVERDUE_BILL}),),
    )
    wifi_calling = Fault(
        "wi-fi calling",
        [phone("set_wifi_calling", enabled=True, mms_over_wifi=True)],
        [phone("check_wifi_calling_status"), phone("toggle_wifi_calling")],
    )
    broken_apn = Fault("apn", [phone("break_apn_settings")], reset_apn)
    no_mmsc = [
        Fault("apn", [phone("break_apn_mms_setting")], reset_apn),
        Fault("apn", [phone("break_apn_mms_setting")], [retype_apn]),
    ]
    shared = [[airplane], [data_off], [used_up], _abroad(who)]
    return {
        "service": [[airplane], [sim], [broken_apn, unpaid]],
        "data": [*shared, [_old_network("2g_only"), _old_network("3g_only")], [saver], [vpn]],
        "mms": [*shared, [sim], [_old_network("2g_only")], [wifi_calling], no_mmsc, _permissions()],
    }


def suspension(who: Subscriber, contract_ended: bool) -> list[Action]:
    """The set-up steps that suspend a line over an overdue bill."""
    suspend = who.on_line("suspend_line_for_overdue_bill", new_bill_id=OVERDUE_BILL, contract_ended=contract_ended)
    return [suspend, phone("simulate_network_search")]


def _switch(rule: str, setup: str, check: str, fix: str) -> Fault:
    return Fault(rule, [phone(setup)], [phone(check), phone(fix)])


def _old_network(mode: str) -> Fault:
    choose = "set_network_mode_preference"
    fix = [phone("check_network_mode_preference"), phone(choose, mode="4g_5g_preferred")]
    return Fault("network mode", [phone(choose, mode=mode)], fix)


def _abroad(who: Subscriber) -> list[Fault]:
    travel = phone("set_user_location", abroad=True)
    allow_on_line = who.on_line("enable_roaming")
    bar_on_line = who.on_line("disable_roaming")
    return [
        Fault("roaming", [travel, allow_on_line], [phone("toggle_roaming")]),
        Fault("roaming", [travel, bar_on_line, phone("turn_roaming_on")], [allow_on_line]),
        Fault("roaming", [travel, bar_on_line], [allow_on_line, phone("toggle_roaming")]),
    ]


def _permissions() -> list[Fault]:
    app = {"app_name": "messaging"}
    look = [phone("check_installed_apps"), phone("check_app_status", **app), phone("check_app_permissions", **app)]
    found: list[Fault] = []
    for missing in (["sms"], ["storage"], ["sms", "storage"]):
        remove = [phone("remove_app_permission", **app, permission=name) for name in missing]
        grant = [phone("grant_app_permission", **app, permission=name) for name in missing]
        found.append(Fault("permissions", remove, [*look, *grant]))
    return found
