"""Telling our own speech's faults from the line's: a word that was always misheard is said again with no line."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from ..metrics.scoring.tally import Tally
from ..simulator.channels.settings import VoiceSettings
from ..simulator.language.normaliser import sentences
from ..simulator.records.dialogue import Scenario, messages
from ..simulator.records.doubts import Doubts
from ..simulator.records.folder import Run
from ..simulator.running.scenario import open_telephony
from ..values.language import spoken_in
from ..values.matching import was_heard

_MOST_WORDS = 50


async def check_own_speech(run: Run, tallies: Sequence[Tally], settings: VoiceSettings | None) -> None:
    """Adds to the run's doubts. An engine that is paid for, or is the user's own, is not asked."""
    doubts = Doubts.of(run)
    due = {word: at for word, at in _never_heard(tallies).items() if word not in (*doubts.lost, *doubts.cleared)}
    if not settings or not due or not settings.is_local:
        return
    from ..simulator.channels.sound_check import heard_in_each_voice

    async def heard_if_lost(word: str, scenario: Scenario) -> tuple[str, ...] | None:
        language = run.manifest.language_of(scenario)
        pronunciations = (run.manifest.domains[scenario.domain].pronunciations or {}).get(language.code, {})
        transcripts: list[str] = []
        with spoken_in(language):
            said = (part for message in messages(run.dialogue(scenario.id).events) for part in sentences(message.said))
            sentence = next((part for part in said if was_heard(word, part)), word)
            async for heard in heard_in_each_voice(sentence, engines, language, pronunciations):
                if was_heard(word, heard):
                    return None
                transcripts.append(heard)
        return tuple(transcripts)

    words = sorted(due)[:_MOST_WORDS]
    with open_telephony(replace(settings, lines=())) as telephony:
        assert telephony
        engines = telephony.engines
        results = dict(zip(words, await asyncio.gather(*(heard_if_lost(w, due[w]) for w in words)), strict=True))
    lost = {word: heard for word, heard in results.items() if heard}
    cleared = (word for word in words if word not in lost)
    Doubts(lost=doubts.lost | lost, cleared=(*doubts.cleared, *cleared)).save(run)


def _never_heard(tallies: Sequence[Tally]) -> dict[str, Scenario]:
    """The critical fields that are words, each with a call in which it was said."""
    hearings = [(value, instead, tally.scenario) for tally in tallies for _, value, instead in tally.hearings]
    heard = {value for value, instead, _ in hearings if instead is None}
    return {value: at for value, _, at in hearings if value not in heard and value.replace(" ", "").isalpha()}
