"""What a customer says over the agent: a barge-in, which should stop it, or a backchannel, which should not."""

from dataclasses import dataclass
from random import Random

from .....models.speech.audio import Audio
from ....channels.channel import Carried
from ....channels.voice import VoiceChannel
from ....dialogue.transcript import Transcript
from ....records.events import Aside, Purpose
from .stream import Stream, Utterance
from .voice_activity import PAUSE_SECONDS, Span, VoiceActivity, without_silence

AFTER_SECONDS = 1.5
_STILL_SPEAKING = 0.1


@dataclass(frozen=True)
class Asides:
    """They are synthesised before the call, so that each can start on time."""

    chances: dict[Purpose, float]
    clips: dict[Purpose, tuple[Carried, Audio]]
    rng: Random

    @classmethod
    async def prepared(cls, voice: VoiceChannel) -> "Asides":
        speech = voice.caller.speech
        wanted: dict[Purpose, tuple[float, str]] = {
            "barge_in": (speech.barges_in, speech.barge_in),
            "backchannel": (speech.backchannels, speech.backchannel),
        }
        chances: dict[Purpose, float] = {purpose: chance for purpose, (chance, _) in wanted.items() if chance}
        clips: dict[Purpose, tuple[Carried, Audio]] = {}
        for purpose in chances:
            clips[purpose] = await voice.utter("customer", wanted[purpose][1], without_silence)
        return cls(chances, clips, Random(f"asides/{voice.caller.seed}"))

    def for_turn(
        self, stream: Stream, activity: VoiceActivity, transcript: Transcript, after: float
    ) -> "CuttingIn | None":
        drawn: list[Purpose] = [purpose for purpose, chance in self.chances.items() if self.rng.random() < chance]
        return CuttingIn(drawn[0], *self.clips[drawn[0]], stream, activity, transcript, after) if drawn else None


@dataclass
class CuttingIn:
    """One aside, made once the agent has been talking for a while, if it ever does."""

    purpose: Purpose
    carried: Carried
    sound: Audio
    stream: Stream
    activity: VoiceActivity
    transcript: Transcript
    after: float
    _utterance: Utterance | None = None
    _stopped_at: float | None = None
    _is_measured: bool = False

    def is_under_way(self, spans: list[Span]) -> bool:
        """Called again and again as the agent speaks."""
        now = self.stream.now
        utterance = self._utterance
        if utterance is None:
            if spans and now - spans[-1][1] < _STILL_SPEAKING and now - max(spans[-1][0], self.after) > AFTER_SECONDS:
                self._utterance = self.stream.say(self.sound)
            return self._utterance is not None
        if self._is_measured or self.stream.ended:
            return False
        if utterance.start is None:
            return True
        reach = next(
            (end for began, end in self.activity.spans(self.after)[::-1] if began <= utterance.start), utterance.start
        )
        is_silent = now - reach > PAUSE_SECONDS + _STILL_SPEAKING
        is_late = reach > (utterance.end or now) + self._grace
        if is_silent and self._stopped_at is None and self._was_stopped(utterance.start, reach):
            self._stopped_at = max(reach, utterance.start)
        if utterance.end is None or not (is_silent or is_late):
            return True
        self._record(utterance.start, utterance.end, is_late)
        return False

    def awaits_answer(self, spans: list[Span], patience: float) -> bool:
        """An agent that stopped for the customer is given time to go on."""
        end = self._utterance and self._utterance.end
        return bool(end and self._stopped_at and spans[-1][1] < end + self._grace and self.stream.now < end + patience)

    @property
    def _grace(self) -> float:
        """A backchannel is over before an agent could react to it."""
        return 1.0 if self.purpose == "backchannel" else 0.0

    def _was_stopped(self, start: float, reach: float) -> bool:
        """Without a `clear`, an agent that falls silent may only have run out of words, so that counts neither way."""
        return any(start <= at <= reach + PAUSE_SECONDS for at in self.stream.clears)

    def _record(self, start: float, end: float, talked_through: bool) -> None:
        self._is_measured = True
        timing = self.transcript.timing
        times = {"start": round(start, 3), "end": round(end, 3)}
        said = {"text": self.carried["said"], "audio": self.carried.get("audio")}
        self.transcript.add(Aside, "customer", purpose=self.purpose, **said, **times)
        self._stopped_at = None if talked_through else self._stopped_at
        if talked_through or self._stopped_at:
            stops = timing.barge_ins if self.purpose == "barge_in" else timing.backchannels
            stops.append(self._stopped_at and round(self._stopped_at - start, 3))
