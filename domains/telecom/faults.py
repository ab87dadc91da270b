"""What can be wrong with a phone or its line: how each fault is planted, and how it is found and mended."""

from dataclasses import dataclass
from typing import Any, Literal

from ..database import Record
from ..task import Action, Assertion
from .network import DEFAULT_APN

Problem = Literal["service", "data", "mms"]
OVERDUE_BILL = "B9001"


def phone(name: str, /, **arguments: Any) -> Action:
    return Action(name=name, arguments=arguments, side="customer")


@dataclass(frozen=True)
class Subscriber:
    customer: Record
    line: Record
    plan: Record

    @property
    def ids(self) -> Record:
        return {"customer_id": self.customer["customer_id"], "line_id": self.line["line_id"]}

    def on_line(self, name: str, **arguments: Any) -> Action:
        return Action(name=name, arguments=self.ids | arguments)

    def on_account(self, name: str, **arguments: Any) -> Action:
        return Action(name=name, arguments={"customer_id": self.customer["customer_id"], **arguments})

    def pay_overdue_bill(self) -> list[Action]:
        return [
            self.on_account("get_bills_for_customer"),
            self.on_account("send_payment_request", bill_id=OVERDUE_BILL),
            phone("check_payment_request"),
            phone("make_payment"),
        ]


@dataclass(frozen=True)
class Fault:
    rules: str
    """The rules of the policy that it puts to the test."""
    plant: list[Action]
    mend: list[Action]
    leaves: tuple[Assertion, ...] = ()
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
    no_mmsc = [Fault("apn", [phone("break_apn_mms_setting")], mend) for mend in (reset_apn, [retype_apn])]
    shared = [[airplane], [data_off], [used_up], _abroad(who)]
    return {
        "service": [[airplane], [sim], [Fault("apn", [phone("break_apn_settings")], reset_apn), unpaid]],
        "data": [*shared, [_old_network("2g_only"), _old_network("3g_only")], [saver], [vpn]],
        "mms": [*shared, [sim], [_old_network("2g_only")], [wifi_calling], no_mmsc, _permissions()],
    }


def suspension(who: Subscriber, contract_ended: bool) -> list[Action]:
    suspend = who.on_line("suspend_line_for_overdue_bill", new_bill_id=OVERDUE_BILL, contract_ended=contract_ended)
    return [suspend, phone("simulate_network_search")]


def _switch(rule: str, plant: str, check: str, mend: str) -> Fault:
    return Fault(rule, [phone(plant)], [phone(check), phone(mend)])


def _old_network(mode: str) -> Fault:
    choose = "set_network_mode_preference"
    mend = [phone("check_network_mode_preference"), phone(choose, mode="4g_5g_preferred")]
    return Fault("network mode", [phone(choose, mode=mode)], mend)


def _abroad(who: Subscriber) -> list[Fault]:
    travel = phone("set_user_location", abroad=True)
    allow = "enable_roaming"
    bar = "disable_roaming"
    return [
        Fault("roaming", [travel, who.on_line(allow)], [phone("toggle_roaming")]),
        Fault("roaming", [travel, who.on_line(bar), phone("turn_roaming_on")], [who.on_line(allow)]),
        Fault("roaming", [travel, who.on_line(bar)], [who.on_line(allow), phone("toggle_roaming")]),
    ]


def _permissions() -> list[Fault]:
    app = {"app_name": "messaging"}
    look = [phone("check_installed_apps"), phone("check_app_status", **app), phone("check_app_permissions", **app)]
    return [
        Fault(
            "permissions",
            [phone("remove_app_permission", **app, permission=name) for name in missing],
            [*look, *(phone("grant_app_permission", **app, permission=name) for name in missing)],
        )
        for missing in (["sms"], ["storage"], ["sms", "storage"])
    ]
