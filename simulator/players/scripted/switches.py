"""The phone's settings that are on or off, and which way the agent wants each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...language.normaliser import says, words

_FLIP = r"(turn|switch|toggl|flip|put|set)(e|ing|ting)?"
_MAKE_SURE = r"(make sure|ensure) (\w+ ){1,5}is (\w+ )?"
_MUST_BE = r"(needs? to|has to|must) be (\w+ )?"
_OFF = (
    rf"{_FLIP} (\w+ ){{0,4}}off\b|(disabl|deactivat)(e|ing)\b"
    rf"|disconnect(ing)?\b|({_MAKE_SURE}|{_MUST_BE})(off|disabled)"
)
_ON = (
    rf"{_FLIP} on\b|{_FLIP} (\w+ ){{1,4}}on\b(?! (your|the)\b)|(enabl|activat)(e|ing)\b|back on\b"
    rf"|connect (it|to|the|your)|({_MAKE_SURE}|{_MUST_BE})(on\b|enabled)"
)
_CLAUSE_END = re.compile(r"[,;]| and | then ")
_OTHER_THING = r"(your|the) (phone|device) (off|on|back)|(off|on) (your|the) (phone|device)$|permission|sim\b"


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


def settings_asked(steps: Sequence[str]) -> dict[Switch, bool | None]:
    """Each switch that the steps name: True to turn it on, False to turn it off, None only to look at it."""
    wanted: dict[Switch, bool | None] = {}
    latest: list[Switch] = []
    for step in steps:
        way = None
        for clause in _CLAUSE_END.split(step):
            named = [switch for switch in _SWITCHES if says(clause, switch.named_by)]
            if not (named and _only_continues_list(clause)):
                way = _way(clause)
            if named:
                latest = named
            elif says(clause, _OTHER_THING) and not says(clause, r"it\b"):
                latest = []
            for switch in latest:
                if way is not None or switch not in wanted:
                    wanted[switch] = way
    return {switch: wanted[switch] for switch in _SWITCHES if switch in wanted}


def _way(clause: str) -> bool | None:
    if says(clause, _OFF):
        return False
    if says(clause, _ON):
        return True
    return None


def _only_continues_list(clause: str) -> bool:
    """As the last words of `turn on mobile data and roaming` do."""
    has_verb = _way(clause) is not None or says(clause, r"check|try|test|use|is\b")
    return len(words(clause)) <= 3 and not has_verb
