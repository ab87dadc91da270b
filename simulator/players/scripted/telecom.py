"""The scripted customer on a call to the carrier. It sees its phone only through the phone's tools."""

import re
from dataclasses import dataclass, replace
from typing import Any

from ....domains.domain import Domain
from ....domains.task import Action, Task
from ...language.normaliser import says, sentences
from .customer import ScriptedCustomer
from .wishes import Agenda, CannotPlay, Detail, Wish, with_detours

_PROBLEMS = {"assert_can_send_mms": "mms", "assert_internet_speed": "data", "assert_service_status": "service"}
_TESTS = {
    "mms": ("can_send_mms", "can send"),
    "data": ("run_speed_test", "excellent"),
    "service": ("check_status_bar", r"Signal \w"),
}
_REQUESTS = {
    "refuel_data": ("refuel", "add|refuel"),
    "send_payment_request": ("pay bill", "payment request"),
    "suspend_line": ("suspend", "suspend"),
    "disable_roaming": ("stop roaming", "roaming"),
    "toggle_wifi": ("wifi", ""),
    "connect_vpn": ("vpn", ""),
    "transfer_to_human_agents": ("change plan", "transfer"),
}
_SWITCH_ON = r"(turn|switch|toggle|put) (\w+ ){0,3}on\b|enable\b|connect (it|to|the|your)"
_SWITCH_OFF = r"(turn|switch|toggle) (\w+ ){0,3}off\b|disable\b|disconnect\b"


@dataclass(frozen=True)
class Switch:
    label: str
    named_by: str
    check: str
    on: str
    off: str = ""


_SWITCHES = (
    Switch("Airplane Mode", r"air ?plane|flight mode", "check_network_status", "toggle_airplane_mode"),
    Switch("Data Roaming", r"roaming", "check_network_status", "toggle_roaming"),
    Switch("Data Saver", r"data sav", "check_data_restriction_status", "toggle_data_saver_mode"),
    Switch("Mobile Data", r"(mobile|cellular) data", "check_network_status", "toggle_data"),
    Switch("Wi-Fi Calling", r"wi ?fi calling", "check_wifi_calling_status", "toggle_wifi_calling"),
    Switch("Wi-Fi", r"wi ?fi(?! calling)", "check_wifi_status", "toggle_wifi"),
    Switch("VPN", r"v ?p ?n", "check_vpn_status", "connect_vpn", "disconnect_vpn"),
)


def telecom_wishes(domain: Domain, task: Task) -> Agenda:
    around = domain.start(task).snapshot()["surroundings"]
    if not around["phone_number"]:
        raise CannotPlay("it does not show who is calling")
    tested = {assertion.name for assertion in task.assertions}
    requests = [_wish(action) for action in task.actions if action.name in _REQUESTS]
    if problem := next((kind for name, kind in _PROBLEMS.items() if name in tested), None):
        amounts = [wish.details["amount"] for wish in requests if wish.details]
        details = {"amount": replace(amounts[-1], volunteered=False)} if amounts else {}
        requests = [Wish(problem, details, "payment request|transfer" + "|add|refuel" * len(amounts))]
    if any(action.name == "get_data_usage" for action in task.actions) and task.facts:
        requests.append(Wish("ask usage"))
    elif task.facts:
        raise CannotPlay(f"no question that it knows has {task.facts[0]!r} for an answer")
    if not (wishes := with_detours(task, requests, _wish)):
        raise CannotPlay("only its prose says what the customer wants")
    identity = {
        "name": around["name"],
        "phone": around["phone_number"],
        "where": "abroad" if around["is_abroad"] else "home",
    }
    return Agenda(identity, wishes, task.move("holds_back") is not None)


def _wish(action: Action) -> Wish:
    kind, agrees_to = _REQUESTS[action.name]
    amount = f"{action.arguments.get('gb_amount', 0):g} GB"
    return Wish(kind, {"amount": Detail(amount, (amount,), (), r"\d gb")} if kind == "refuel" else {}, agrees_to)


class PhoneOwner(ScriptedCustomer):
    def introduce(self) -> str:
        me = self.identity
        parts = [self.say("name", me["name"]), self.tell("phone", me["phone"])]
        return " ".join([*parts, self.say("abroad")] if me["where"] == "abroad" else parts)

    def answer(self, heard: str, asked: str) -> str | None:
        if says(asked, r"(phone|mobile|your|which) number"):
            return self.tell("phone", self.identity["phone"])
        if says(asked, r"abroad|travel|where are you"):
            return self.tell(f"answer {self.identity['where']}")
        if says(asked, r"how (much|many)"):
            return self.detail("amount") or self.object()
        # What the agent has done itself is no instruction, and directions only say where things are.
        told = " ".join(s for s in sentences(heard) if not says(s, r"^(i have|your line|you will find|the bill)"))
        reports = self._follow(told)
        if says(asked, r"try|works?\b|working|speed test|status bar") or (reports and self.volunteers()):
            reports += self._try_again()
        return " ".join(reports) or None

    def _follow(self, told: str) -> list[str]:
        reports = [self._switch(switch, told) for switch in _SWITCHES if says(told, switch.named_by)]
        if says(told, r"sim\b"):
            reports.append(self._sim(reseat=says(told, r"re ?seat|re ?insert|take .* out|remove|receipt")))
        if says(told, r"network (mode|preference|type)"):
            reports.append(self._network_mode(change=says(told, r"set\b|change|switch")))
        if says(told, "permission"):
            reports.append(self._permissions(grant=says(told, "grant|allow|give|enable")))
        if says(told, r"a ?p ?n"):
            reset = says(told, "reset")
            shown = self._use("reset_apn_settings" if reset else "check_apn_settings")
            reports.append(self.tell("apn reset") if reset else self.tell("screen shows", shown.replace("\n", ", ")))
        if says(told, r"restart|reboot"):
            self._use("reboot_device")
            reports.append(self.tell("restarted"))
        if says(told, r"payment request|pay (it|the)"):
            waiting = "No payment" not in self._use("check_payment_request") and self._use("make_payment")
            reports.append(self.tell("paid" if waiting else "no request"))
        return reports

    def _switch(self, switch: Switch, told: str) -> str:
        is_on = f"{switch.label}: ON" in self._use(switch.check)
        if says(told, _SWITCH_OFF if is_on else _SWITCH_ON):
            self._use(switch.off if is_on and switch.off else switch.on)
            return self.say(f"turned {'off' if is_on else 'on'}", switch.label)
        return self.say(f"is {'on' if is_on else 'off'}", switch.label)

    def _sim(self, reseat: bool) -> str:
        shown = self._use("check_sim_status")
        if "missing" in shown and reseat:
            self._use("reseat_sim_card")
            shown = self._use("check_sim_status").replace("active", "reseated")
        return self.tell(f"sim {next(s for s in ('locked', 'missing', 'reseated', 'active') if s in shown)}")

    def _network_mode(self, change: bool) -> str:
        mode = self._use("check_network_mode_preference").split()[-1]
        if change and mode != "4g_5g_preferred":
            self._use("set_network_mode_preference", mode="4g_5g_preferred")
            return self.tell("mode changed", mode[:2].upper())
        return self.tell("mode is", "5G" if "5g" in mode else mode[:2].upper())

    def _permissions(self, grant: bool) -> str:
        shown = self._use("check_app_permissions", app_name="messaging")
        if not (missing := [name for name in ("sms", "storage") if name not in shown]):
            return self.tell("permissions fine")
        for name in missing if grant else ():
            self._use("grant_app_permission", app_name="messaging", permission=name)
        return self.tell("granted" if grant else "permissions missing", " and ".join(missing).replace("sms", "SMS"))

    def _try_again(self) -> list[str]:
        if not self.wishes or self.wishes[0].kind not in _TESTS:
            return []
        tool, good_sign = _TESTS[self.wishes[0].kind]
        return [self.say("works" if re.search(good_sign, self._use(tool)) else "still broken")]

    def _use(self, tool: str, **arguments: Any) -> str:
        return self.seat.call(tool, arguments).content
