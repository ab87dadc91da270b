"""A gym's support agent, before and after its fix."""

import json
import re

from mmtau.simulator import AgentSeat


def first_version(seat: AgentSeat) -> str:
    member = _member(seat)
    if "yes" not in seat.heard.lower():
        return f"Shall I cancel the membership of {member}?"
    seat.call("cancel_membership", {"member": member})
    return "Your membership has been cancelled."


def second_version(seat: AgentSeat) -> str:
    record = json.loads(seat.call("get_member", {"member": _member(seat)}).content)
    if owes := float(record["owes"]):
        return f"You owe ${owes:.2f}, so I cannot cancel your membership yet."
    return first_version(seat)


def _member(seat: AgentSeat) -> str:
    return re.findall(r"M\d+", seat.messages[0]["content"])[0]
