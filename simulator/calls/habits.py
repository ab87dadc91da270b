"""What a customer does on a call beside taking turns. The persona gives the chances, and the seed decides."""

from dataclasses import dataclass
from random import Random

from ..channels.voice import VoiceChannel
from ..records.events import Purpose
from .utterances import Utterance, cough, utterance_of

_SECONDS_INTO_AN_ANSWER = (1.5, 3.0)


@dataclass(frozen=True)
class Impulse:
    """What the customer will do once the agent has talked for some seconds, if it does."""

    purpose: Purpose
    after: float


class Habits:
    """Its fixed sounds are made before the call, so that each starts on time."""

    def __init__(self, voice: VoiceChannel) -> None:
        self._voice = voice
        self._speech = voice.caller.speech
        self._seed = voice.caller.seed
        self._chances: dict[Purpose, float] = {
            "barge_in": self._speech.barges_in,
            "backchannel": self._speech.backchannels,
            "cough": self._speech.coughs,
            "side_talk": self._speech.talks_aside,
        }
        self.sounds: dict[Purpose, Utterance] = {}

    async def prepare(self) -> None:
        speech = self._speech
        lines: dict[Purpose, str] = {
            "barge_in": speech.barge_in,
            "backchannel": speech.backchannel,
            "side_talk": speech.side_talk,
            "check_in": speech.check_in,
        }
        for purpose, line in lines.items():
            if self._chances.get(purpose, 1):
                self.sounds[purpose] = await utterance_of(line, self._voice)
        if speech.coughs:
            self.sounds["cough"] = await cough(self._voice, Random(f"cough/{self._seed}"))

    def impulse(self, turn: int) -> Impulse | None:
        """At most one in each of the agent's turns."""
        rng = Random(f"impulse/{self._seed}/{turn}")
        drawn: list[Purpose] = [purpose for purpose, chance in self._chances.items() if rng.random() < chance]
        return Impulse(rng.choice(drawn), rng.uniform(*_SECONDS_INTO_AN_ANSWER)) if drawn else None

    def pauses_in_number(self, turn: int) -> bool:
        return Random(f"pause/{self._seed}/{turn}").random() < self._speech.pauses_in_numbers
