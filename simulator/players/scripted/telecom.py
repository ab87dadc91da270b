"""The scripted customer on a call to the carrier. It sees its phone only through the phone's tools."""

import re
from collections.abc import Sequence
from typing import Any

from ...language.normaliser import says
from .customer import ScriptedCustomer
from .reading import Reading
from .switches import Switch, settings_asked

_TESTS = {
    "mms": ("can_send_mms", "can send"),
    "data": ("run_speed_test", "excellent"),
    "service": ("check_status_bar", r"Signal \w"),
}
_ACCOUNT_CHANGE = (
    r"payment request|pay\b|add(ing)?\b|refuel|suspend|plan\b|resume|(me to|shall i|i will|i can) (\w+ ){1,3}roaming"
)
_NUMBER = r"(phone|mobile|your|which|what|the|best|contact) number(?! of)|which line|customer id"
_AMOUNT = r"how (much|many)(?! (\w+ )?bars)|(what|which) amount|gb or \d"
_WHO_IS_CALLING = r"(your|full) name|date of birth|identity|identify your|who (\w+ ){0,2}(speaking|calling)"
_WHEREABOUTS = (
    r"(are you|you are|if you|whether you) (\w+ ){0,6}(abroad|travel|overseas|outside|home|country)|where are you"
)
_STATUS_BAR = (
    r"status bar|icons?\b|symbol|showing|bars\b|top of (the|your)"
    r"|(what|anything|something) (\w+ ){0,3}you (can )?see|signal|(on|does) (the|your) screen"
)
_RESULT = (
    r"try\b(?! \w+ing)|try (send|us|brows|load)ing|works?\b|working|speed|improve|resolve|helps|restored|fixe[sd]"
    r"|able to|can you (\w+ )?(send|use|browse|make)|(have|regain) service|(service|connection) (returns|is back)"
    r"|what happens|the result|error message|persists|still"
    r"|any (luck|better|change|difference)|do the trick|(that|it) help"
    r"|how is it|is it back|go(es)? through|load"
)
_PHONE_PARTS = r"sim\b|a ?p ?n|network|permission|restart|reboot|status bar|steps|instructions|troubleshoot"
_CLAIMS_FIX = r"should (now )?(work|be)|restored|resumed|enabled|added"
_GRANT = r"grant(ing)?\b|allow\b|give|enabl(e|ing)\b|turn (\w+ ){0,2}on"
_RESTART = r"(restart|reboot)(s|ing)?\b|power (\w+ ){0,2}(off|cycle)|turn (off )?(your|the) (phone|device) (off|and)"


class PhoneOwner(ScriptedCustomer):
    """The scripted customer for the telecom domain."""

    def introduce(self) -> str:
        me = self.identity
        parts = [self.say("name", me["name"]), self.tell("phone", me["phone"])]
        if me["where"] == "abroad":
            parts.append(self.say("abroad"))
        return " ".join(parts)

    def needs_consent(self, message: Reading) -> bool:
        """An offer to go through steps on the phone is taken up by doing them."""
        if says(message.asked, _ACCOUNT_CHANGE):
            return True
        is_about_phone = any(says(message.asked, pattern) for pattern in (_NUMBER, _WHEREABOUTS, _PHONE_PARTS))
        if is_about_phone or settings_asked(message.asks):
            return False
        return says(message.text, _ACCOUNT_CHANGE) or not says(message.asked, _RESULT)

    def answer_with_yes(self, message: Reading) -> list[str]:
        if says(message.asked, f"{_AMOUNT}|(more|extra) data") and (amount := self.detail("amount")):
            return [amount]
        return []

    def before_leaving(self, message: Reading) -> str | None:
        """A fault is not taken for mended on the agent's word."""
        if not message.refuses and says(message.text, _CLAIMS_FIX) and self._works() is False:
            return self.tell("still broken")
        return None

    def answer(self, message: Reading) -> str | None:
        asked = message.asked
        if facts := self._about_me(asked):
            return " ".join(facts)
        if says(asked, _AMOUNT):
            return self.detail("amount") or self.object()
        reports = self._follow(message.asks or [message.text])
        if not reports and says(asked, r"(turn|switch|toggle|flip|enable|disable|reset|accept|pay) (it|that|them)\b"):
            reports = self._follow(message.with_lead_in().asks)
        if says(asked, _STATUS_BAR):
            reports.append(self._status_bar())
        if says(asked, _RESULT) or (reports and self.volunteers()):
            reports += self._try_again()
        if not reports and says(asked, r"model|brand"):
            return self.tell("model unknown")
        if not reports and says(asked, r"ready|steps?\b|instructions|guid"):
            return self.tell("yes")
        return " ".join(reports) or None

    def _about_me(self, asked: str) -> list[str]:
        facts: list[str] = []
        if says(asked, _NUMBER):
            facts.append(self.tell("phone", self.identity["phone"]))
        elif says(asked, _WHO_IS_CALLING):
            facts.append(self.introduce())
        if says(asked, _WHEREABOUTS):
            facts.append(self.tell(f"answer {self.identity['where']}"))
        if says(asked, r"how long (has|have)|since when|when did (\w+ ){1,3}(start|begin|notice|stop)"):
            facts.append(self.tell("since when"))
        if says(asked, r"(all|other) (\w+ ){0,2}devices"):
            facts.append(self.tell("this phone"))
        return facts

    def _follow(self, steps: Sequence[str]) -> list[str]:
        """Do on the phone all that the agent told, and report on each thing."""
        told = " ".join(steps)
        reports = [self._switch(switch, way) for switch, way in settings_asked(steps).items()]
        if says(told, r"sim\b"):
            reports.append(
                self._sim(reseat=says(told, r"re ?seat|re ?insert|(take|pop|pull) .* out|eject|remov|receipt"))
            )
        if says(told, r"network (mode|preference)|(preferred|your|the) network type"):
            reports.append(self._network_mode(change=says(told, r"set\b|chang|switch|select|choose")))
        if says(told, "permission"):
            reports.append(self._permissions(grant=says(told, _GRANT)))
        if says(told, r"a ?p ?n"):
            reports.append(self._apn(reset=says(told, "reset")))
        if says(told, _RESTART):
            self._use("reboot_device")
            reports.append(self.tell("restarted"))
        if says(told, r"payment request|pay (it|the|your)|(complete|make|accept) (the|your) payment"):
            reports.append(self._pay())
        return reports

    def _status_bar(self) -> str:
        icons = self._use("check_status_bar").removeprefix("Status bar: ")
        return self.say("screen shows", icons.replace(" | ", ", "))

    def _switch(self, switch: Switch, wanted_on: bool | None) -> str:
        is_on = f"{switch.label}: ON" in self._use(switch.check)
        if is_on and wanted_on is False:
            self._use(switch.off or switch.on)
            return self.say("turned off", switch.label)
        if not is_on and wanted_on:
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
        works = self._works()
        if works is None:
            return []
        return [self.say("works" if works else "still broken")]

    def _works(self) -> bool | None:
        """Test what the customer called about. None if the current wish is not a fault of the phone."""
        if not self.wishes or self.wishes[0].kind not in _TESTS:
            return None
        tool, good_sign = _TESTS[self.wishes[0].kind]
        return bool(re.search(good_sign, self._use(tool)))

    def _use(self, tool: str, **arguments: Any) -> str:
        return self.seat.call(tool, arguments).content
