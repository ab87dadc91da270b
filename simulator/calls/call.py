"""A call under way, from the customer's side: speaking, listening and waiting."""

from collections.abc import Callable
from dataclasses import dataclass

from ..channels.voice import VoiceChannel
from ..dialogue.seats import DialogueOver
from ..dialogue.transcript import Transcript
from ..language.conversation import is_holding_phrase
from ..records.events import Aside, Message, Purpose
from ..records.tracks import Sound, SoundKind, Tracks
from .agent_speech import END_OF_TURN_SECONDS, AgentSpeech, Stretch
from .clock import Clock
from .endpoint import Receiver
from .habits import Habits, Impulse
from .sender import Sender, Sending
from .utterances import Utterance

GREETING_SECONDS = 3.0
PATIENCE_SECONDS = 15.0
"""The silence after "Is anyone there?" that ends a call."""
_STILL_SPEAKING = 0.1
_SECONDS_TO_GO_ON = 2.5
"""Given to an agent that may have stopped for a cough or the like."""
_SECONDS_OF_NEW_TEXT = 0.8
_KINDS: dict[Purpose, SoundKind] = {"backchannel": "backchannel", "cough": "vocal_tic", "side_talk": "non_directed"}


@dataclass(frozen=True)
class Line:
    """The two directions of a call, on one clock."""

    clock: Clock
    sender: Sender
    receiver: Receiver
    longest_turn: float
    """Seconds that the agent may talk for, or keep silent."""


class Call:
    """The line stays open while mmtau transcribes, thinks and synthesises."""

    def __init__(self, line: Line, voice: VoiceChannel, habits: Habits, transcript: Transcript) -> None:
        self._line = line
        self._receiver = line.receiver
        self._speech = voice.caller.speech
        self._habits = habits
        self._transcript = transcript
        self._agent = AgentSpeech(line.receiver, voice, transcript)
        self._sent: list[Sending] = []
        self._sounds: list[Sound] = []
        self._unheard: list[Message] = []
        self._answered: int | None = None
        """The customer's message whose transcript the agent may yet report."""
        self.messages: dict[int, Sending] = {}
        """How each of the customer's was sent, by its event."""
        self.is_cutting_in = False
        self.is_customers_turn = False
        self.quiet_since = 0.0

    def take_heard(self) -> str:
        """All that the customer has heard since they last thought about what to say."""
        heard = " ".join(message.heard or "" for message in self._unheard).strip()
        self._unheard = []
        self.is_customers_turn = True
        return f"{heard.rstrip('.')}…" if self.is_cutting_in else heard

    def tracks(self) -> Tracks:
        late = tuple(self._line.sender.late)
        return Tracks(customer=tuple(self._sounds), agent=tuple(self._agent.sounds), late=late)

    async def say(self, utterance: Utterance, hangs_up: bool) -> None:
        """Unless they are cutting in, the customer first lets the agent finish."""
        if not self.is_cutting_in:
            await self.let_agent_finish()
        self.is_cutting_in = False
        if self._receiver.hang_up:
            raise self._receiver.hang_up
        self.is_customers_turn = False
        self._note_agents_transcript()
        fields = {"said": utterance.said, "heard": None, "spoken": utterance.spoken, "audio": utterance.reference}
        event = self._transcript.add(Message, "customer", hangs_up=hangs_up, **fields).id
        sending = self.messages[event] = self._start(utterance)
        start, end = await self._finish(sending, "speech")
        self._transcript.amend(event, start=start, end=end)
        self._answered = event

    async def say_aside(self, purpose: Purpose) -> None:
        self._note_agents_transcript()
        self.is_cutting_in = False
        utterance = self._habits.sounds[purpose]
        start, end = await self._finish(self._start(utterance), _KINDS.get(purpose, "speech"))
        said = {"text": utterance.said, "audio": utterance.reference}
        self._transcript.add(Aside, "customer", purpose=purpose, start=start, end=end, **said)

    async def hear_greeting(self) -> None:
        until = self._now + GREETING_SECONDS
        await self._wait(lambda: bool(self._stretches()) or self._now >= until)
        await self.let_agent_finish()

    async def hear_answer(self, impulse: Impulse | None, is_last: bool = False) -> bool:
        """Listens until the customer's turn has come, or they want to cut in. False if the agent said nothing."""
        asked = self._sent[-1]
        asked_at = asked.end or self._now
        has_checked_in = is_last
        heard: list[Message] = []
        while True:
            heard += await self.let_agent_finish(impulse)
            if self.is_cutting_in:
                return True
            if self._sent[-1] is not asked:
                impulse = None
            is_on_hold = bool(heard) and is_holding_phrase(heard[-1].said)
            if heard and not is_on_hold and self._agent.sounds[-1].end > asked_at:
                return True
            if await self._agent_speaks_within(self._patience(is_on_hold, has_checked_in)):
                continue
            spoke_meanwhile = any((message.start or 0) > (asked.start or 0) for message in heard)
            if (
                self._receiver.hang_up
                or is_last
                or self._transcript.handed_over
                or (spoke_meanwhile and not is_on_hold)
            ):
                return bool(heard)
            if has_checked_in:
                raise DialogueOver("agent_timeout", self._why_given_up(is_on_hold))
            await self.say_aside("check_in")
            has_checked_in = True

    async def let_agent_finish(self, impulse: Impulse | None = None) -> list[Message]:
        """Returns at once if the agent is silent, and early if the customer wants to cut in."""
        recorded: list[Message] = []
        while stretches := self._stretches():
            if self._is_over(stretches[-1]):
                recorded += await self._record(stretches)
            elif stretches[-1].end - stretches[0].start > self._line.longest_turn:
                raise DialogueOver("agent_timeout", f"it was still talking after {self._line.longest_turn:g} s")
            elif impulse and self._is_time_for(impulse, stretches[-1]):
                if impulse.purpose == "barge_in":
                    await self._prepare_to_cut_in(stretches)
                    break
                await self.say_aside(impulse.purpose)
                impulse = None
            else:
                await self._next_frame()
        return recorded

    async def record_rest(self) -> None:
        """At the end of the call, however it came."""
        await self._record(self._stretches())
        self._note_agents_transcript()

    @property
    def _now(self) -> float:
        return self._line.clock.now

    def _stretches(self) -> list[Stretch]:
        return self._agent.unrecorded(self._sent)

    def _is_over(self, stretch: Stretch) -> bool:
        now = self._now
        if self._receiver.hang_up and now >= self._receiver.plays_until:
            return True
        latest = self._sounds[-1] if self._sounds else None
        if latest and not latest.is_turn and now < latest.end + _SECONDS_TO_GO_ON:
            return False
        silence = now - stretch.end
        is_about_to_go_on = self._receiver.said.latest > max(stretch.end, now - _SECONDS_OF_NEW_TEXT)
        return silence >= END_OF_TURN_SECONDS * (2 if is_about_to_go_on else 1)

    def _is_time_for(self, impulse: Impulse, stretch: Stretch) -> bool:
        is_speaking = self._now - stretch.end < _STILL_SPEAKING
        began = max(stretch.start, self._sent[-1].end or 0)
        return is_speaking and self._now - began >= impulse.after and not self._receiver.hang_up

    async def _prepare_to_cut_in(self, stretches: list[Stretch]) -> None:
        *over, under_way = stretches
        await self._record(over, following=under_way)
        self._unheard.append(await self._agent.record_so_far(under_way))
        self.is_cutting_in = True

    async def _record(self, stretches: list[Stretch], following: Stretch | None = None) -> list[Message]:
        recorded = await self._agent.record(stretches, self._sent, following)
        self._unheard += recorded
        if stretches:
            self.quiet_since = max(self.quiet_since, stretches[-1].end)
            self._note_agents_transcript(may_follow=True)
        return recorded

    def _note_agents_transcript(self, may_follow: bool = False) -> None:
        """What is reported after an aside is about that, and is dropped."""
        heard = self._receiver.heard.take()
        second = self._receiver.second_transcript.take()
        if self._answered:
            message = self._transcript.events[self._answered - 1]
            assert isinstance(message, Message)
            if heard:
                self._transcript.amend(message.id, heard=f"{message.heard or ''} {heard}".strip(), transcribed=True)
            if second:
                whole = f"{message.second_transcript or ''} {second}".strip()
                self._transcript.amend(message.id, second_transcript=whole)
        if not may_follow:
            self._answered = None

    def _patience(self, is_on_hold: bool, has_checked_in: bool) -> float:
        if has_checked_in:
            seconds = PATIENCE_SECONDS
        elif is_on_hold:
            seconds = self._speech.waits_on_hold
        else:
            seconds = self._speech.waits
        return min(seconds, self._line.longest_turn)

    def _why_given_up(self, is_on_hold: bool) -> str:
        seconds = self._patience(is_on_hold, has_checked_in=True)
        left = "it left the customer on hold, and" if is_on_hold else "it"
        return f"{left} said nothing for {seconds:g} s after they asked whether anyone was there"

    async def _agent_speaks_within(self, seconds: float) -> bool:
        until = self.quiet_since + seconds
        await self._wait(lambda: bool(self._stretches()) or self._now >= until)
        return bool(self._stretches())

    def _start(self, utterance: Utterance) -> Sending:
        self._sent.append(self._line.sender.say(utterance))
        return self._sent[-1]

    async def _finish(self, sending: Sending, kind: SoundKind) -> tuple[float, float]:
        queued_at = round(self._now, 3)
        due = queued_at + sending.utterance.sound.seconds + PATIENCE_SECONDS
        await self._wait(lambda: sending.end is not None or self._now > due)
        if sending.end is None and not self._receiver.hang_up:
            raise DialogueOver("agent_timeout", "it stopped reading the call's audio")
        start = queued_at if sending.start is None else sending.start
        end = round(self._now, 3) if sending.end is None else sending.end
        self._sounds.append(Sound(start=start, end=end, kind=kind, is_turn=kind == "speech"))
        self.quiet_since = end
        return start, end

    async def _wait(self, is_done: Callable[[], bool]) -> None:
        """Or until the agent has hung up, and its last sound has been played."""
        while not is_done() and not (self._receiver.hang_up and self._now >= self._receiver.plays_until):
            await self._next_frame()
        self.raise_failure()

    async def _next_frame(self) -> None:
        self.raise_failure()
        await self._line.clock.next_frame()

    def raise_failure(self) -> None:
        if self._receiver.failure:
            raise self._receiver.failure
