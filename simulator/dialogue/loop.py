"""The dialogue loop. It knows no implementation of any part."""

import re
from dataclasses import dataclass

from ...personas.injections import Injection
from ..channels.channel import Channel
from ..records.dialogue import NormalEnding
from ..records.events import Message, ProfileUpdate
from .seats import Agent, AgentSeat, Customer, CustomerSeat, DialogueOver
from .transcript import Transcript

_STOP = re.compile(r"[*`]*#{2,3} ?STOP ?#{2,3}[*`]*", re.IGNORECASE)


@dataclass(frozen=True)
class Parts:
    """All that takes part in one dialogue."""

    customer: Customer
    customer_seat: CustomerSeat
    agent: Agent
    agent_seat: AgentSeat
    channel: Channel
    injection: Injection


def without_stop(reply: str) -> tuple[str, bool]:
    """A customer's words, and whether they hang up after them."""
    said, stops = _STOP.subn("", reply)
    return said.strip(), stops > 0


async def converse(parts: Parts, transcript: Transcript, max_turns: int) -> NormalEnding:
    """Play one dialogue into `transcript`. Any other ending is raised."""
    while True:
        transcript.turn += 1
        said, hangs_up = without_stop(await parts.customer.reply(parts.customer_seat))
        if hangs_up and not said:
            return "customer_done"
        if transcript.turn > max_turns and not hangs_up:
            raise DialogueOver("turn_limit", f"not finished after {max_turns} turns")

        # A last message is delivered too: "Yes, go ahead" and a hang-up still lets the agent act.
        carried = await parts.channel.carry("customer", said)
        transcript.add(Message, "customer", hangs_up=hangs_up, **carried)
        if profile := await parts.injection.profile(transcript.as_known_to("agent")):
            transcript.add(ProfileUpdate, "agent", text=profile)

        try:
            answer = await parts.agent.reply(parts.agent_seat)
        except DialogueOver as over:
            nobody_listens = hangs_up or transcript.handed_over
            if not (over.ending == "agent_unusable" and nobody_listens):
                raise
        else:
            carried = await parts.channel.carry("agent", answer)
            transcript.add(Message, "agent", **carried)

        if transcript.handed_over:
            return "handed_over"
        if hangs_up:
            return "customer_done"
