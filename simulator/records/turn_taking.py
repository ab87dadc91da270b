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
    """All that the metrics of a live call count."""
    agent = tracks.agent
    turns = [sound for sound in tracks.customer if sound.is_turn]
    backchannels = [sound for sound in tracks.customer if sound.kind == "backchannel"]
    interruptions = [turn for turn in turns if turn.kind == "speech" and _speech_at(turn.start, agent)]
    return Timing(
        latencies=list(_latencies(turns, agent)),
        answer_waits=list(_answer_waits(turns, agent)),
        talked_over=[_is_talked_over(turn, agent) for turn in turns],
        agent_interruptions=sum(bool(_speech_at(sound.start, [*turns, *backchannels])) for sound in agent),
        barge_ins=[_seconds_to_silence(turn, agent, SECONDS_TO_YIELD) for turn in interruptions],
        backchannels=[
            _seconds_to_silence(sound, agent, SECONDS_OF_FALSE_YIELD)
            for sound in backchannels
            if _speech_at(sound.start, agent)
        ],
        vocal_tics=list(_ignored("vocal_tic", tracks)),
        non_directed=list(_ignored("non_directed", tracks)),
        lateness=lateness,
        tracks=tracks,
    )


def _speech_at(moment: float, sounds: Sequence[Sound]) -> Sound | None:
    return next((sound for sound in sounds if sound.covers(moment)), None)


def _latencies(turns: Sequence[Sound], agent: Sequence[Sound]) -> Iterator[float | None]:
    """For each turn that ends with the agent silent. None where the customer had to speak again first."""
    ended_in_silence = [turn for turn in turns if not _speech_at(turn.end, agent)]
    for turn, following in zip_longest(ended_in_silence, ended_in_silence[1:]):
        answer = next((sound for sound in agent if sound.start >= turn.end), None)
        if answer and (following is None or answer.start <= following.start):
            yield round(answer.start - turn.end, 3)
        elif following:
            yield None


def _answer_waits(turns: Sequence[Sound], agent: Sequence[Sound]) -> Iterator[float]:
    """From the first turn that is still unanswered, so that "Are you there?" does not hide a wait."""
    answered_until = 0.0
    for answer in (sound for sound in agent if not sound.is_holding):
        waiting = [turn for turn in turns if answered_until <= turn.end <= answer.start]
        if waiting:
            yield round(answer.start - waiting[0].end, 3)
        answered_until = answer.end


def _is_talked_over(turn: Sound, agent: Sequence[Sound]) -> bool:
    return any(turn.start + _CROSSED < sound.start < turn.end for sound in agent)


def _seconds_to_silence(sound: Sound, agent: Sequence[Sound], within: float) -> float | None:
    speech = _speech_at(sound.start, agent)
    assert speech
    seconds = round(speech.end - sound.start, 3)
    return seconds if seconds < within else None


def _ignored(kind: SoundKind, tracks: Tracks) -> Iterator[bool]:
    """As in tau2-bench, a sound out of turn that the agent talks through is not counted."""
    for sound in (sound for sound in tracks.customer if sound.kind == kind):
        is_ignored = _is_ignored(sound, tracks.agent)
        if sound.is_turn or not is_ignored or not _speech_at(sound.start, tracks.agent):
            yield is_ignored


def _is_ignored(sound: Sound, agent: Sequence[Sound]) -> bool:
    """An agent that is speaking must go on, and one that is silent must stay so."""
    if _speech_at(sound.start, agent):
        within = SECONDS_OF_FALSE_YIELD if sound.is_turn else SECONDS_OF_FALSE_YIELD + _AN_INSTANT
        return _seconds_to_silence(sound, agent, within) is None
    latest = round(sound.end + SECONDS_OF_FALSE_ANSWER, 3)
    return not any(sound.start <= speech.start <= latest for speech in agent)
