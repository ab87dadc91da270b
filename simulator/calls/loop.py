"""The call loop. It knows no protocol, and no kind of customer."""

from contextlib import suppress
from dataclasses import dataclass

from ...models.errors import ServerError, SpeechError
from ..channels.voice import VoiceChannel
from ..dialogue.loop import without_stop
from ..dialogue.seats import Customer, CustomerSeat, DialogueOver
from ..dialogue.transcript import Transcript
from ..records.dialogue import NormalEnding
from ..records.turn_taking import turn_taking
from .call import Call, Line
from .habits import Habits
from .order import put_in_spoken_order
from .utterances import utterance_of

_LONG_SILENCE = 5.0


@dataclass(frozen=True)
class CallParts:
    """All that takes part in one call, beside the agent at the other end of the line."""

    customer: Customer
    customer_seat: CustomerSeat
    voice: VoiceChannel
    habits: Habits
    line: Line


async def hold_call(parts: CallParts, transcript: Transcript, max_turns: int) -> NormalEnding:
    """Plays one call into `transcript`. Any other ending is raised."""
    line = parts.line
    call = Call(line, parts.voice, parts.habits, transcript)
    line.clock.start_frames(line.sender.send_frame)
    try:
        ending = await _take_turns(call, parts, transcript, max_turns)
        call.raise_failure()
        await call.record_rest()
        return ending
    except DialogueOver:
        with suppress(SpeechError, ServerError):  # the first fault is the one to report
            await call.record_rest()
        raise
    finally:
        line.clock.stop_frames()
        transcript.closed = True
        transcript.timing = turn_taking(call.tracks(), round(line.sender.worst_lateness, 3))
        put_in_spoken_order(transcript, call.messages)


async def _take_turns(call: Call, parts: CallParts, transcript: Transcript, max_turns: int) -> NormalEnding:
    await call.hear_greeting()
    while True:
        transcript.turn += 1
        transcript.just_heard = call.take_heard()
        said, hangs_up = without_stop(await parts.customer.reply(parts.customer_seat))
        if hangs_up and call.is_cutting_in:  # nobody interrupts to say goodbye
            await call.say_aside("barge_in")
            await call.hear_answer(None, is_last=True)
        if hangs_up and not said:
            return "customer_done"
        if transcript.turn > max_turns and not hangs_up:
            raise DialogueOver("turn_limit", f"not finished after {max_turns} turns")

        utterance = await utterance_of(said, parts.voice, parts.habits.pauses_in_number(transcript.turn))
        try:
            await call.say(utterance, hangs_up)
            impulse = None if hangs_up else parts.habits.impulse(transcript.turn)
            was_answered = await call.hear_answer(impulse, is_last=hangs_up)
            if not was_answered and parts.line.receiver.hang_up:
                raise parts.line.receiver.hang_up
        except DialogueOver as over:
            nobody_listens = hangs_up or transcript.handed_over
            if not (over.ending == "agent_unusable" and nobody_listens):
                raise _blamed(over, call, parts.line) from None

        if transcript.handed_over:
            await call.let_agent_finish()
            return "handed_over"
        if hangs_up:
            return "customer_done"


def _blamed(over: DialogueOver, call: Call, line: Line) -> DialogueOver:
    """An agent may hang up on a customer who is silent for long, and that silence is mmtau's."""
    silence = line.receiver.hung_up_at - call.quiet_since
    if over is line.receiver.hang_up and call.is_customers_turn and silence > _LONG_SILENCE:
        return DialogueOver(
            "customer_unusable", f"was silent for {silence:.0f} s while thinking, and the agent hung up"
        )
    return over
