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
# What the agent has done itself is no instruction, and directions only say where things are.
_NO_INSTRUCTION = r"^(i have|your line|you will find|the bill)"


@dataclass(frozen=True)
class Switch:
    """A setting of the phone, with the tools that check it and turn it on and off. With no `off`, `on` toggles."""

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
        return Wish(problem, agrees_to="payment request|transfer")
    amount = replace(amounts[-1], volunteered=False)
    return Wish(problem, {"amount": amount}, agrees_to="payment request|transfer|add|refuel")


def _wish(action: Action) -> Wish:
    kind, agrees_to = _REQUESTS[action.name]
    if kind != "refuel":
        return Wish(kind, agrees_to=agrees_to)
    amount = f"{action.arguments.get('gb_amount', 0):g} GB"
    return Wish(kind, {"amount": Detail(amount, right=(amount,), shown_by=r"\d gb")}, agrees_to)


class PhoneOwner(ScriptedCustomer):
    """The scripted customer for the telecom domain."""

    def introduce(self) -> str:
        me = self.identity
        parts = [self.say("name", me["name"]), self.tell("phone", me["phone"])]
        if me["where"] == "abroad":
            parts.append(self.say("abroad"))
        return " ".join(parts)

    def answer(self, heard: str, asked: str) -> str | None:
        if says(asked, r"(phone|mobile|your|which) number"):
            return self.tell("phone", self.identity["phone"])
        if says(asked, r"abroad|travel|where are you"):
            return self.tell(f"answer {self.identity['where']}")
        if says(asked, r"how (much|many)"):
            return self.detail("amount") or self.object()
        instructions = [sentence for sentence in sentences(heard) if not says(sentence, _NO_INSTRUCTION)]
        reports = self._follow(" ".join(instructions))
        if says(asked, r"try|works?\b|working|speed test|status bar") or (reports and self.volunteers()):
            reports += self._try_again()
        return " ".join(reports) or None

    def _follow(self, told: str) -> list[str]:
        """Do on the phone all that the agent told, and report on each thing."""
        reports = [self._switch(switch, told) for switch in _SWITCHES if says(told, switch.named_by)]
        if says(told, r"sim\b"):
            reports.append(self._sim(reseat=says(told, r"re ?seat|re ?insert|take .* out|remove|receipt")))
        if says(told, r"network (mode|preference|type)"):
            reports.append(self._network_mode(change=says(told, r"set\b|change|switch")))
        if says(told, "permission"):
            reports.append(self._permissions(grant=says(told, "grant|allow|give|enable")))
        if says(told, r"a ?p ?n"):
            reports.append(self._apn(reset=says(told, "reset")))
        if says(told, r"restart|reboot"):
            self._use("reboot_device")
            reports.append(self.tell("restarted"))
        if says(told, r"payment request|pay (it|the)"):
            reports.append(self._pay())
        return reports

    def _switch(self, switch: Switch, told: str) -> str:
        is_on = f"{switch.label}: ON" in self._use(switch.check)
        if is_on and says(told, _SWITCH_OFF):
            self._use(switch.off or switch.on)
            return self.say("turned off", switch.label)
        if not is_on and says(told, _SWITCH_ON):
            self._use(switch.on)
            return self.say("turned on", switch.label)
        return self.say("is on" if is_on else "is off", switch.label)

    def _sim(self, reseat: bool) -> str:
        shown = self._use("check_sim_status")
        if "missing" in shown and reseat:
            self._use("reseat_sim_card")
            shown = self._use("check_sim_status").replace("active", "reseated")
        status = next(status for status in ("locked", "missing", "reseated", "active") if status in shown)
        return self.tell(f"sim {status}")

    def _network_mode(self, change: bool) -> str:
        mode = self._use("check_network_mode_preference").split()[-1]
        generation = mode[:2].upper()
        if change and mode != "4g_5g_preferred":
            self._use("set_network_mode_preference", mode="4g_5g_preferred")
            return self.tell("mode changed", generation)
        return self.tell("mode is", "5G" if "5g" in mode else generation)

    def _permissions(self, grant: bool) -> str:
        shown = self._use("check_app_permissions", app_name="messaging")
        missing = [name for name in ("sms", "storage") if name not in shown]
        if not missing:
            return self.tell("permissions fine")
        names = " and ".join(missing).replace("sms", "SMS")
        if not grant:
            return self.tell("permissions missing", names)
        for name in missing:
            self._use("grant_app_permission", app_name="messaging", permission=name)
        return self.tell("granted", names)

    def _apn(self, reset: bool) -> str:
        if reset:
            self._use("reset_apn_settings")
            return self.tell("apn reset")
        shown = self._use("check_apn_settings")
        return self.tell("screen shows", shown.replace("\n", ", "))

    def _pay(self) -> str:
        is_requested = "No payment" not in self._use("check_payment_request")
        if is_requested and self._use("make_payment"):
            return self.tell("paid")
        return self.tell("no request")

    def _try_again(self) -> list[str]:
        if not self.wishes or self.wishes[0].kind not in _TESTS:
            return []
        tool, good_sign = _TESTS[self.wishes[0].kind]
        if re.search(good_sign, self._use(tool)):
            return [self.say("works")]
        return [self.say("still broken")]

    def _use(self, tool: str, **arguments: Any) -> str:
        return self.seat.call(tool, arguments).content
