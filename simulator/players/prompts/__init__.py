"""The system prompts of model agents and customers, from the files in this folder."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ....inputs.files import read_text
from ....models.messages import SystemMessage
from ....models.roles import fill
from ....values.language import DEFAULT_CODE, dialogues_language
from ...dialogue.seats import AgentSeat, CustomerSeat, transcript_of

PROMPTS = Path(__file__).parent
LIVE_CUSTOMER_PROMPT = "live-customer"


@cache
def built_in_prompt(name: str) -> str:
    """The text of one of the prompts in this folder."""
    return read_text(PROMPTS / f"{name}.md")


@dataclass(frozen=True)
class Template:
    """A prompt as written, followed by what the scenario adds: the call, and the profile."""

    text: str

    def for_agent(self, seat: AgentSeat, on_a_call: str = "agent-voice") -> SystemMessage:
        opening = fill(self.text, policy=seat.policy)
        parts = [opening]
        if seat.channel == "voice":
            parts.append(built_in_prompt(on_a_call))
        if seat.profile:
            parts.append(fill(built_in_prompt("agent-profile"), profile=seat.profile))
        return SystemMessage("\n\n".join(filter(None, parts)), cache_points=(len(opening),))

    def for_customer(self, seat: CustomerSeat) -> SystemMessage:
        nothing = "Nothing in particular."
        told = fill(
            self.text,
            goal=seat.task.goal,
            knows=seat.task.knows or nothing,
            behaviour=seat.task.behaviour or nothing,
            persona=seat.persona.behaviour or nothing,
        )
        if seat.channel == "voice":
            told = f"{told}\n\n{built_in_prompt('customer-voice')}"
        if seat.language != DEFAULT_CODE:
            told = f"{told}\n\n{fill(built_in_prompt('customer-language'), language=dialogues_language().name)}"
        if transcript_of(seat).now:
            told = f"{told} {built_in_prompt(LIVE_CUSTOMER_PROMPT)}"
        return SystemMessage(told, cache_points=(self.text.index("{{"),))
