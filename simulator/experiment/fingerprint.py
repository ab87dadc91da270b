"""Taking the fingerprint of a run that is about to be played."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from ...domains.task import Task
from ...inputs.user_code import PYTHON_PREFIX, source_digest
from ...models.roles import Role
from ...personas.persona import LIVE_HABITS
from ..channels.settings import VoiceSettings
from ..channels.voices import Voice
from ..players.player import Player
from ..records.dialogue import digest
from ..records.fingerprint import (
    AgentHearingPart,
    AgentPart,
    CallerVoicePart,
    DomainPart,
    Fingerprint,
    LanguagePart,
    LinePart,
    Part,
    PersonaPart,
    PlayerPart,
    ProfilerPart,
    PromptPart,
    PronunciationsPart,
    RunPart,
    TaskPart,
    VoicePart,
)
from .parts import Settings
from .plan import Plan, Selection


def take_fingerprint(settings: Settings, plan: Plan, prompts: Mapping[str, str]) -> Fingerprint:
    """All that would shape the plan's dialogues. `prompts` are the players', by name."""
    lineup = settings.lineup
    dialogue = settings.dialogue
    parts: list[Part] = [
        RunPart(strict_ids=settings.domains.strict_ids, seed=dialogue.seed, max_turns=dialogue.max_turns)
    ]
    if lineup.uses_profiles:
        parts.append(ProfilerPart(role=lineup.profiler and _model_and_params(lineup.profiler)))
    parts += [_player_part(player, prompts.get(player.title)) for player in lineup.players]
    unused = None if any(agent.abilities.is_real_time for agent in lineup.agents) else {"speech": LIVE_HABITS}
    for name, persona in plan.personas.items():
        parts.append(PersonaPart(name=name, persona=digest(persona.model_dump(exclude=unused))))
    if settings.voice:
        parts += [AgentHearingPart(name=agent.title, is_sent_audio=agent.is_sent_audio) for agent in lineup.agents]
    parts += voice_parts(settings.voice)
    for selection in plan.selections.values():
        parts += _domain_parts(selection)
        domain = selection.domain
        if settings.voice and domain.pronunciations and not domain.built_in_tools:
            parts.append(PronunciationsPart(name=domain.name, words=digest(domain.pronunciations)))
    for code, language in plan.own_languages.items():
        parts.append(LanguagePart(name=code, language=digest(language.model_dump(mode="json"))))
    titles = {player.title for player in lineup.players}
    parts += [PromptPart(name=name, prompt=digest(text)) for name, text in prompts.items() if name not in titles]
    return Fingerprint(tuple(parts))


def voice_parts(voice: VoiceSettings | None) -> Iterator[Part]:
    """All that shapes what is heard."""
    if not voice:
        return
    yield VoicePart(
        tts=voice.tts,
        asr=voice.asr,
        hear=voice.hear,
        tts_code=_engine_code(voice.tts),
        asr_code=_engine_code(voice.asr),
    )
    for line in voice.lines:
        yield LinePart(name=line.name, line=line.model_dump(mode="json"))
    for caller in voice.voices:
        if not caller.is_default:
            yield CallerVoicePart(name=caller.name, voice=_voice_digest(caller))


def _voice_digest(voice: Voice) -> str:
    """Recordings count by their sound, wherever they lie."""
    from ..channels.recorded_voice import recordings_in

    files = recordings_in(voice.recordings, voice.speaker) if voice.recordings else {}
    sounds = {character: hashlib.sha256(file.read_bytes()).hexdigest() for character, file in files.items()}
    return digest([voice.voice and Path(voice.voice).name, voice.instructions, sounds])


def _player_part(player: Player, prompt: str | None) -> PlayerPart:
    role = player.role
    kind = AgentPart if player.side == "agent" else PlayerPart
    return kind(
        name=player.title,
        role=_model_and_params(role),
        tool_protocol=role.tool_protocol if player.abilities.has_price else None,
        code=source_digest(role.model) if role.is_code else None,
        prompt=None if prompt is None else digest(prompt),
    )


def _domain_parts(selection: Selection) -> Iterator[Part]:
    domain = selection.domain
    yield DomainPart(
        name=domain.name,
        policy=digest(domain.policy),
        tools=digest([tool.model_dump() for tool in domain.tools.values()]),
        code=None if domain.built_in_tools else domain.mechanics.fingerprint(),
        database=digest(domain.mechanics.data.tables),
    )
    for task in selection.tasks.values():
        yield TaskPart(name=TaskPart.name_of(domain.name, task.id), task=_task_digest(task))


def _task_digest(task: Task) -> str:
    """A recording counts by its sound, wherever it lies. A note for review changes no dialogue."""
    written = task.model_dump(exclude={"review"})
    for turn in chain(written.get("script", ()), *written.get("scripts", {}).values()):
        if turn["audio"]:
            turn["audio"] = hashlib.sha256(Path(turn["audio"]).read_bytes()).hexdigest()
    return digest(written)


def _model_and_params(role: Role) -> dict[str, Any]:
    return role.model_dump(include={"model", "params"})


def _engine_code(engine: str) -> str | None:
    return source_digest(engine) if engine.startswith(PYTHON_PREFIX) else None
