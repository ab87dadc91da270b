"""How the agent took turns: a pure function of a call's two tracks, under tau2-bench's definitions."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from .timing import Timing
from .tracks import Sound, SoundKind, Tracks

SECONDS_TO_YIELD = 2.0
SECONDS_OF_FALSE_YIELD = 1.0
SECONDS_OF_FALSE_ANSWER = 2.0
_AN_INSTANT = 0.001
"""Out of turn, tau2-bench counts a stop at the very end of its window too."""
_CROSSED = 0.5
"""Two people who start to speak this close together have not talked over each other."""


def turn_taking(tracks: Tracks, lateness: float = 0.0) -> Timing:
    """All that the metrics of a live call count. A time during which mmtau was behind is left out."""
    agent = tracks.agent
    turns = [sound for sound in tracks.customer if sound.is_turn]
    backchannels = [sound for sound in tracks.customer if sound.kind == "backchannel"]
    return Timing(
        latencies=list(_latencies(turns, tracks)),
        answer_waits=list(_answer_waits(turns, tracks)),
        talked_over=[_is_talked_over(turn, agent) for turn in turns],
        agent_interruptions=sum(bool(_speech_at(sound.start, [*turns, *backchannels])) for sound in agent),
        barge_ins=list(_stops([turn for turn in turns if turn.kind == "speech"], tracks, SECONDS_TO_YIELD)),
        backchannels=list(_stops(backchannels, tracks, SECONDS_OF_FALSE_YIELD)),
        vocal_tics=list(_ignored("vocal_tic", tracks)),
        non_directed=list(_ignored("non_directed", tracks)),
        lateness=lateness,
        tracks=tracks,
    )


def _speech_at(moment: float, sounds: Sequence[Sound]) -> Sound | None:
    return next((sound for sound in sounds if sound.covers(moment)), None)


def _was_on_time(tracks: Tracks, start: float, end: float) -> bool:
    return not any(began <= end and start <= ended for began, ended in tracks.late)


def _latencies(turns: Sequence[Sound], tracks: Tracks) -> Iterator[float | None]:
    """For each turn that ends with the agent silent. None where the customer had to speak again first."""
    ended_in_silence = [turn for turn in turns if not _speech_at(turn.end, tracks.agent)]
    for turn, following in zip_longest(ended_in_silence, ended_in_silence[1:]):
        answer = next((sound for sound in tracks.agent if sound.start >= turn.end), None)
        if answer and (following is None or answer.start <= following.start):
            if _was_on_time(tracks, turn.end, answer.start):
                yield round(answer.start - turn.end, 3)
        elif following:
            yield None


def _answer_waits(turns: Sequence[Sound], tracks: Tracks) -> Iterator[float]:
    """From the first turn that is still unanswered, so that "Are you there?" does not hide a wait."""
    answered_until = 0.0
    for answer in (sound for sound in tracks.agent if not sound.is_holding):
        waiting = [turn for turn in turns if answered_until <= turn.end <= answer.start]
        start = answer.answer_start or answer.start
        if waiting and _was_on_time(tracks, waiting[0].end, start):
            yield round(start - waiting[0].end, 3)
        answered_until = answer.end


def _is_talked_over(turn: Sound, agent: Sequence[Sound]) -> bool:
    return any(turn.start + _CROSSED < sound.start < turn.end for sound in agent)


def _stops(sounds: Sequence[Sound], tracks: Tracks, within: float) -> Iterator[float | None]:
    """For each sound made over the agent, the seconds to its silence, or None if it talked on.

    An agent that merely came to the end of its words counts neither way.
    """
    for sound in sounds:
        speech = _speech_at(sound.start, tracks.agent)
        if not speech or not _was_on_time(tracks, sound.start, min(speech.end, sound.start + within)):
            continue
        seconds = round(speech.end - sound.start, 3)
        if seconds >= within:
            yield None
        elif not speech.is_whole:
            yield seconds


def _ignored(kind: SoundKind, tracks: Tracks) -> Iterator[bool]:
    """An agent that is speaking must go on, and one that is silent must stay so."""
    for sound in (sound for sound in tracks.customer if sound.kind == kind):
        if not _speech_at(sound.start, tracks.agent):
            latest = round(sound.end + SECONDS_OF_FALSE_ANSWER, 3)
            yield not any(sound.start <= speech.start <= latest for speech in tracks.agent)
        elif tracks.is_from_tau2 and not sound.is_turn:
            stops = _stops([sound], tracks, SECONDS_OF_FALSE_YIELD + _AN_INSTANT)
            yield from (False for seconds in stops if seconds is not None)
        else:
            yield from (seconds is None for seconds in _stops([sound], tracks, SECONDS_OF_FALSE_YIELD))
