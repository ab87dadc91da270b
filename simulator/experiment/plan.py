"""Which dialogues an experiment asks for, and the record of that."""

import platform
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from itertools import chain, zip_longest
from typing import Any, TypeVar

from ...domains.domain import Domain
from ...domains.task import Task
from ...inputs.errors import InputError, suggest
from ...inputs.user_code import source_digest
from ...models.endpoints import is_model_name
from ...personas.persona import Persona, load_persona
from ..records.dialogue import Scenario, digest
from ..records.manifest import Conditions, DomainRecord, Manifest
from .settings import Experiment

_LIBRARIES = ("mmtau", "openai", "anthropic", "genai-prices", "piper-tts", "onnxruntime", "ctranslate2", "numpy")
DIGESTED = "the "
"""How the name of a setting begins when only its digest is kept."""
T = TypeVar("T", Persona, Domain)
WhyNot = Callable[[Domain, Task], str | None]


@dataclass(frozen=True)
class Selection:
    domain: Domain
    tasks: dict[str, Task]
    left_out: dict[str, str]


class Plan:
    def __init__(self, experiment: Experiment, domains: list[Domain], why_not: WhyNot) -> None:
        self.experiment = experiment
        self.personas = _by_name([load_persona(name) for name in experiment.persona], "personas")
        self.selections = {name: self._select(d, why_not) for name, d in _by_name(domains, "domains").items()}
        self._check_tasks(domains)
        self.conditions = Conditions(
            personas=tuple(self.personas),
            injections=experiment.injection,
            channels=experiment.channels,
            trials=experiment.trials,
        )

    def scenarios(self) -> Iterator[Scenario]:
        return chain.from_iterable(self.twins())

    def twins(self) -> Iterator[list[Scenario]]:
        """The scenarios that differ only in channel. A run that stops early is spread evenly over all else."""
        by_domain = [[(name, task) for task in self._shuffled(name)] for name in self.selections]
        tasks = filter(None, chain.from_iterable(zip_longest(*by_domain)))
        return self.conditions.twins([agent.label for agent in self.experiment.agent], tasks)

    def _shuffled(self, domain: str) -> list[str]:
        """Similar tasks are listed together, so the first few of a list would be no fair sample."""
        return sorted(self.selections[domain].tasks, key=lambda task: digest([self.experiment.seed, domain, task]))

    def manifest(self, prompts: dict[str, str]) -> Manifest:
        experiment = self.experiment
        players = {
            "agent": {role.label: role.reference for role in experiment.agent},
            "customer": {experiment.customer.label: experiment.customer.reference},
        }
        return Manifest(
            planned=sum(1 for _ in self.scenarios()),
            experiment=experiment.model_dump(mode="json"),
            players=players,
            domains={name: _record(selection) for name, selection in self.selections.items()},
            conditions=self.conditions,
            own_recognition=self._own_recognition(),
            prompts=prompts,
            settings=self._settings() | {f"the prompt of {key}": digest(text) for key, text in prompts.items()},
            versions=library_versions(),
        )

    def _own_recognition(self) -> tuple[str, ...]:
        return tuple(role.label for role in self.experiment.agent if self.experiment.settled(role).send_audio)

    def _select(self, domain: Domain, why_not: WhyNot) -> Selection:
        experiment = self.experiment
        wanted = [task for task in domain.tasks if task.id in experiment.task or not experiment.task]
        if experiment.limit:
            # Ranked by hash, so that a higher limit keeps the tasks of a lower one.
            wanted.sort(key=lambda t: (t.id not in experiment.must_pass, digest([experiment.seed, domain.name, t.id])))
        selection = Selection(domain, {}, {})
        for task in wanted:
            if len(selection.tasks) == experiment.limit:
                break
            if reason := why_not(domain, task):
                selection.left_out[task.id] = reason
            else:
                selection.tasks[task.id] = task
        return selection

    def _check_tasks(self, domains: list[Domain]) -> None:
        known = [task.id for domain in domains for task in domain.tasks]
        for task_id in self.experiment.task:
            if task_id not in known:
                raise InputError(f"Unknown task {task_id!r}. {suggest(task_id, known)} `mmtau tasks` lists them.")
        chosen = [task for selection in self.selections.values() for task in selection.tasks]
        if absent := [task for task in self.experiment.must_pass if task not in chosen]:
            raise InputError(f"--must-pass {absent[0]!r}: this run has no such task. {suggest(absent[0], chosen)}")
        if not any(selection.tasks for selection in self.selections.values()):
            reasons = [f"{task}: {why}" for s in self.selections.values() for task, why in s.left_out.items()]
            raise InputError(
                f"The scripted customer can play none of these tasks ({reasons[0]}). Give --customer a model."
            )

    def _settings(self) -> dict[str, Any]:
        experiment = self.experiment
        settings = experiment.model_dump(mode="json", include={"seed", "max_turns", "strict_ids"})
        roles = {f"agent {role.label}": role for role in experiment.agent} | {"customer": experiment.customer}
        if "context" in experiment.injection:
            settings["profiler"] = experiment.profiler and experiment.profiler.model_dump(include={"model", "params"})
        settings |= {name: role.model_dump(include={"model", "params"}) for name, role in roles.items()}
        models = {name: experiment.settled(role) for name, role in roles.items() if is_model_name(role.reference)}
        settings |= {f"tool protocol of {name}": role.tool_protocol for name, role in models.items()}
        code = {name: role.model for name, role in roles.items() if role.is_code}
        settings |= {f"the code of {name}": source_digest(piece) for name, piece in code.items()}
        settings |= {f"the persona {name}": digest(persona.model_dump()) for name, persona in self.personas.items()}
        if "voice" in experiment.channel:
            listeners = self._own_recognition()
            settings |= {f"send_audio of agent {role.label}": role.label in listeners for role in experiment.agent}
        settings |= experiment.voice_settings()
        for name, selection in self.selections.items():
            domain = selection.domain
            settings[f"the policy of {name}"] = digest(domain.policy)
            settings[f"the tools of {name}"] = digest([tool.model_dump() for tool in domain.tools.values()])
            if not domain.built_in_tools:
                settings[f"the code of {name}"] = domain.mechanics.fingerprint()
            settings[f"the database of {name}"] = digest(domain.mechanics.data.tables)
            settings |= {f"the {name} task {key}": digest(task.model_dump()) for key, task in selection.tasks.items()}
        return settings


def _by_name(named: list[T], what: str) -> dict[str, T]:
    found = {item.name: item for item in named}
    if len(found) < len(named):
        raise InputError(
            f"Two {what} have the same name: {', '.join(item.name for item in named)}. Keep or rename one."
        )
    return found


def _record(selection: Selection) -> DomainRecord:
    domain = selection.domain
    return DomainRecord(
        policy=domain.policy,
        tools=tuple(domain.tools.values()),
        tasks=tuple(selection.tasks),
        left_out=selection.left_out,
        passed_by_idle=tuple(key for key, task in selection.tasks.items() if domain.passes_by_doing_nothing(task)),
    )


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions
