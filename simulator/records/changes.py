"""How two stored runs differ, and which of that is mmtau's own doing."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from .fingerprint import (
    AgentHearingPart,
    AgentPart,
    CallerVoicePart,
    Change,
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
    RecordPart,
    RunPart,
    TaskPart,
    VoicePart,
)
from .manifest import Manifest


def fingerprint_of(manifest: Manifest) -> Fingerprint:
    """Reads back the fingerprint that a run was stored with."""
    stored = to_jsonable_python(manifest.settings)
    parts = (kind.read(stored, name) for kind, name in _possible_parts(manifest))
    return Fingerprint(tuple(part for part in parts if part))


def changes_between(before: Manifest, now: Manifest) -> list[Change]:
    """Every field that differs, in the parts that both runs have."""
    return list(fingerprint_of(now).changes_since(fingerprint_of(before)))


def differences_beside_agents(before: Manifest, now: Manifest) -> list[str]:
    """What else than the agent could explain a difference between two runs' scores."""
    return [change.what for change in changes_between(before, now) if not change.is_of_agent]


def is_correction(change: Change, before: Manifest, now: Manifest) -> bool:
    """Whether both runs took this from mmtau itself, so that only an upgrade can have changed it."""
    has_same_distractors = before.experiment.get("distractors") == now.experiment.get("distractors")
    if change.field == "tools" and not has_same_distractors:
        return False
    return _is_built_in(change, before) and _is_built_in(change, now)


def _possible_parts(manifest: Manifest) -> Iterator[tuple[type[Part], str]]:
    agents = [f"agent {label}" for label in manifest.players["agent"]]
    yield RunPart, ""
    yield ProfilerPart, ""
    yield from ((AgentPart, agent) for agent in agents)
    yield PlayerPart, "customer"
    if conditions := manifest.conditions:
        yield from ((PersonaPart, persona) for persona in conditions.personas)
        yield from ((AgentHearingPart, agent) for agent in agents)
        yield VoicePart, ""
        yield from ((LinePart, line) for _, line in conditions.channels if line)
        yield from ((CallerVoicePart, voice) for _, voices in conditions.callers for voice in voices if voice)
        yield from ((LanguagePart, code) for code in manifest.languages or ())
        if any(line for _, line in conditions.channels):
            yield from ((PronunciationsPart, name) for name in manifest.domains)
    for name, domain in manifest.domains.items():
        yield DomainPart, name
        yield from ((TaskPart, TaskPart.name_of(name, task)) for task in domain.tasks)
        yield from ((RecordPart, task) for task in domain.tasks)
    yield from ((PromptPart, name) for name in manifest.prompts if name not in (*agents, "customer"))


def _is_built_in(change: Change, manifest: Manifest) -> bool:
    written = manifest.experiment
    part = change.part
    match part, change.field:
        case AgentPart(), "prompt":
            roles = dict(zip(manifest.players["agent"], written["agent"], strict=True))
            return _has_default_prompt(roles[part.name.removeprefix("agent ")])
        case PlayerPart(), "prompt":
            return _has_default_prompt(written["customer"])
        case PromptPart(), _:
            return part.name != "profiler" or _has_default_prompt(written["profiler"])
        case PersonaPart(), _:
            return part.name in _folded(written["persona"])
        case DomainPart(), "tools":
            return part.name in _folded(written["domain"]) and not written["pool"]
        case DomainPart(), _:
            return part.name in _folded(written["domain"]) and not written["data"]
        case TaskPart(), _:
            prefixes = tuple(TaskPart.name_of(name, "") for name in _folded(written["domain"]))
            return part.name.startswith(prefixes) and not written["data"]
        case _:
            return False


def _has_default_prompt(role: dict[str, Any] | None) -> bool:
    return not role or not role["prompt"]


def _folded(names: list[str]) -> list[str]:
    return [name.casefold() for name in names]
