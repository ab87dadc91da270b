"""What a customer says over the agent: a barge-in, which should stop it, or a backchannel, which should not."""

from dataclasses import dataclass
from random import Random

from .....models.speech.audio import Audio
from ....channels.channel import Carried
from ....channels.voice import VoiceChannel
from ....channels.voice_activity import PAUSE_SECONDS, Span, without_silence
from ....dialogue.transcript import Transcript
from ....records.events import Aside, Purpose
from .stream import Stream, Utterance
from .voice_activity import VoiceActivity

AFTER_SECONDS = 1.5
_STILL_SPEAKING = 0.1


@dataclass(frozen=True)
class Asides:
    """The asides that a caller may make, and how likely each is.

    They are synthesised before the call, so that each can start on time.
    """

    chances: dict[Purpose, float]
    clips: dict[Purpose, tuple[Carried, Audio]]
    rng: Random

    @classmethod
    async def prepared(cls, voice: VoiceChannel) -> "Asides":
        """Synthesise the asides that this caller may make."""
        speech = voice.caller.speech
        wanted: dict[Purpose, tuple[float, str]] = {
            "barge_in": (speech.barges_in, speech.barge_in),
            "backchannel": (speech.backchannels, speech.backchannel),
        }
        chances: dict[Purpose, float] = {}
        clips: dict[Purpose, tuple[Carried, Audio]] = {}
        for purpose, (chance, text) in wanted.items():
            if chance:
                chances[purpose] = chance
                clips[purpose] = await voice.utter("customer", text, without_silence)
        return cls(chances, clips, Random(f"asides/{voice.caller.seed}"))

    def for_turn(
        self, stream: Stream, activity: VoiceActivity, transcript: Transcript, after: float
    ) -> "CuttingIn | None":
        """Draw the aside, if any, that the customer makes during the agent's next turn."""
        drawn: list[Purpose] = [purpose for purpose, chance in self.chances.items() if self.rng.random() < chance]
        if not drawn:
            return None
        purpose = drawn[0]
        carried, sound = self.clips[purpose]
        return CuttingIn(purpose, carried, sound, stream, activity, transcript, after)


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
        """Start the aside when it is due, and tell whether it is still being made or measured.

        Called again and again as the agent speaks.
        """
        now = self.stream.now
        utterance = self._utterance
        if utterance is None:
            if self._is_due(spans, now):
                self._utterance = self.stream.say(self.sound)
            return self._utterance is not None
        if self._is_measured or self.stream.ended:
            return False
        if utterance.start is None:
            return True
        spoke_until = self._end_of_speech_at(utterance.start)
        is_silent = now - spoke_until > PAUSE_SECONDS + _STILL_SPEAKING
        is_late = spoke_until > (utterance.end or now) + self._grace
        if is_silent and self._stopped_at is None and self._was_stopped(utterance.start, spoke_until):
            self._stopped_at = max(spoke_until, utterance.start)
        if utterance.end is None or not (is_silent or is_late):
            return True
        self._record(utterance.start, utterance.end, is_late)
        return False

    def awaits_answer(self, spans: list[Span], patience: float) -> bool:
        """Whether to keep listening: an agent that stopped for the customer is given time to go on."""
        if self._utterance is None:
            return False
        end = self._utterance.end
        if not end or not self._stopped_at:
            return False
        _, spoke_until = spans[-1]
        return spoke_until < end + self._grace and self.stream.now < end + patience

    def _is_due(self, spans: list[Span], now: float) -> bool:
        if not spans:
            return False
        began, ended = spans[-1]
        is_speaking = now - ended < _STILL_SPEAKING
        seconds_spoken = now - max(began, self.after)
        return is_speaking and seconds_spoken > AFTER_SECONDS

    def _end_of_speech_at(self, moment: float) -> float:
        """The end of the last stretch of the agent's speech that had begun by then, or else the moment itself."""
        for began, ended in reversed(self.activity.spans(self.after)):
            if began <= moment:
                return ended
        return moment

    @property
    def _grace(self) -> float:
        """A backchannel is over before an agent could react to it."""
        return 1.0 if self.purpose == "backchannel" else 0.0

    def _was_stopped(self, start: float, spoke_until: float) -> bool:
        """Without a `clear`, an agent that falls silent may only have run out of words, so that counts neither way."""
        return any(start <= at <= spoke_until + PAUSE_SECONDS for at in self.stream.clears)

    def _record(self, start: float, end: float, talked_through: bool) -> None:
        self._is_measured = True
        timing = self.transcript.timing
        times = {"start": round(start, 3), "end": round(end, 3)}
        said = {"text": self.carried["said"], "audio": self.carried.get("audio")}
        self.transcript.add(Aside, "customer", purpose=self.purpose, **said, **times)
        stops = timing.barge_ins if self.purpose == "barge_in" else timing.backchannels
        if talked_through:
            self._stopped_at = None
            stops.append(None)
        elif self._stopped_at:
            stops.append(round(self._stopped_at - start, 3))
