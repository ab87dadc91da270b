"""Placing one live call: a slot, a clock and a line to the agent, for the call loop."""

from dataclasses import dataclass

from ...inputs.user_code import DEFAULT_SECONDS
from ..calls.call import Line
from ..calls.clock import Clock, RealClock
from ..calls.endpoint import Receiver
from ..calls.habits import Habits
from ..calls.loop import CallParts, hold_call
from ..calls.sender import Sender
from ..calls.slots import CallSlots
from ..channels.voice import VoiceChannel
from ..dialogue.seats import AgentSeat, Customer, CustomerSeat, transcript_of
from ..players.player import CallMaker
from ..records.dialogue import NormalEnding


@dataclass(frozen=True)
class LiveCall:
    """Who calls whom."""

    customer: Customer
    customer_seat: CustomerSeat
    maker: CallMaker
    agent_seat: AgentSeat
    voice: VoiceChannel

    async def play(self, slots: CallSlots, max_turns: int) -> NormalEnding:
        async with slots.taken() as slot:
            habits = Habits(self.voice)
            await habits.prepare()
            clock = new_clock()
            transcript = transcript_of(self.agent_seat)
            transcript.now = lambda: clock.now
            receiver = Receiver(clock)
            async with self.maker.dial(self.agent_seat, receiver) as endpoint:
                sender = Sender(clock, endpoint, receiver)
                line = Line(clock, sender, receiver, self.maker.player.role.timeout or DEFAULT_SECONDS)
                parts = CallParts(self.customer, self.customer_seat, self.voice, habits, line)
                try:
                    return await hold_call(parts, transcript, max_turns)
                finally:
                    slot.fell_behind = bool(sender.late)


def new_clock() -> Clock:
    """Tests put a virtual one in its place."""
    return RealClock()
