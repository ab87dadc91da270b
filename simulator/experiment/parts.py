"""An experiment's settings in parts, so that each step of a run is given only its own."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...domains.domain import Domain
from ...domains.loading import is_folder, load_domain
from ...domains.task_files import read_tasks
from ...models.roles import Role
from ...values.language import Language, english
from ..channels.settings import VoiceSettings
from ..players.lineup import Lineup
from ..records.dialogue import ChannelName
from ..records.events import FaultKind


@dataclass(frozen=True)
class DomainSettings:
    """Which worlds are loaded, and how."""

    names: tuple[str, ...]
    data: Path | None
    split: str | None
    strict_ids: bool
    distractors: int
    pool: Path | None
    seed: int
    seconds: float
    """For one step of a user's own domain."""
    task_file: Path | None = None
    """Its tasks stand in place of the domain's own."""

    def load(self) -> list[Domain]:
        domains = [self._with_time_limit(self._load(name)) for name in self.names]
        if self.task_file:
            domains = [replace(domain, tasks=read_tasks([self.task_file], domain.mechanics)) for domain in domains]
        if not self.distractors:
            return domains
        from .distractors import with_distractors

        return [with_distractors(domain, self.distractors, self.pool, self.seed) for domain in domains]

    def _with_time_limit(self, domain: Domain) -> Domain:
        if domain.built_in_tools:
            return domain
        return replace(domain, mechanics=replace(domain.mechanics, seconds=self.seconds))

    def _load(self, name: str) -> Domain:
        """Beside built-in domains, `data` and `split` pass your own ones by."""
        has_built_in = not all(map(is_folder, self.names))
        if has_built_in and is_folder(name):
            return load_domain(name, strict_ids=self.strict_ids)
        return load_domain(name, self.data, split=self.split, strict_ids=self.strict_ids)


@dataclass(frozen=True)
class PlanSettings:
    """Which tasks are played, and under which conditions."""

    tasks: tuple[str, ...]
    limit: int | None
    must_pass: tuple[str, ...]
    personas: tuple[str, ...]
    injections: tuple[str, ...]
    channels: tuple[tuple[ChannelName, str | None], ...]
    trials: int
    seed: int
    only: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    may_stop_early: bool = False
    faults: tuple[FaultKind | None, ...] = (None,)
    callers: tuple[tuple[Language, tuple[str | None, ...]], ...] = field(
        default_factory=lambda: ((english(), (None,)),)
    )
    """Each language, with the names of the voices that speak it."""


@dataclass(frozen=True)
class DialogueSettings:
    """How each dialogue is played."""

    seed: int
    max_turns: int
    cache: Path | None


@dataclass(frozen=True)
class JudgeSettings:
    """Who judges, and which metrics of your own they add."""

    roles: tuple[Role, ...]
    metrics: tuple[Path, ...]


@dataclass(frozen=True)
class BatchSettings:
    """Where the dialogues go, and what limits their playing."""

    out: Path | None
    concurrency: int
    max_cost: float | None
    cluster: str | None
    twin: Path | None


@dataclass(frozen=True)
class Settings:
    """All the parts. Each role in them has been given the experiment's defaults."""

    domains: DomainSettings
    plan: PlanSettings
    lineup: Lineup
    dialogue: DialogueSettings
    voice: VoiceSettings | None
    """None when no scenario is a call."""
    judges: JudgeSettings
    batch: BatchSettings
    priced: tuple[str, ...]
    """The names of the models that the user gave a price for."""
    written: dict[str, Any]
    """The whole experiment, as run.json keeps it."""
