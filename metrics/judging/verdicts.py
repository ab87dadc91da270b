"""One judge's verdicts, as the run folder keeps them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from ...inputs.errors import InputError, suggest
from ...models.roles import Role
from ...models.serving import Serving
from ...simulator.records.dialogue import digest, slug
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run, read_stored, write_stored
from .labels import Verdict

JUDGE_FILE = "judge.json"


class JudgeRecord(Stored):
    """What a run folder keeps about a judge, beside its verdicts."""

    name: str
    identity: dict[str, Any]
    """Its model, parameters and prompts."""
    order: int = 0
    """Judges are listed as they were added."""
    sitting: int = 0
    """Among the versions of one judge, the highest is the one that sat last."""
    repeats: int = 1
    own_metrics: dict[str, str] = Field(default_factory=dict[str, str])
    """The name of each, and what it says."""
    serving: Serving | None = None
    """Of a model, when it last judged."""
    has_newer_prompts: bool = False
    """A later mmtau has gone on with these verdicts, so any that it added were asked in its own way."""


@dataclass(frozen=True)
class Verdicts:
    """Reads and writes one judge's verdicts in a run folder."""

    folder: Path
    record: JudgeRecord

    @classmethod
    def of(cls, run: Run, name: str, identity: dict[str, Any]) -> "Verdicts":
        """The verdicts of the judge with this name and identity, which may be none yet. Nothing is written."""
        folder = run.path / "verdicts" / f"{slug(name, 40)}-{digest(identity, 8)}"
        judges = list(stored_judges(run).values())
        new = cls(folder, JudgeRecord(name=name, identity=identity, order=len(judges)))
        namesakes = [judge for judge in judges if judge.name.casefold() == name.casefold() and judge.folder != folder]
        if any(judge.is_people or new.is_people for judge in namesakes):
            raise InputError(f"{run.folder} already has a judge or labeller called {name!r}. Choose another name.")
        record = next((judge.record for judge in judges if judge.folder == folder), new.record)
        sitting = max((judge.record.sitting + 1 for judge in namesakes), default=0)
        return cls(folder, record.model_copy(update={"sitting": sitting}))

    @property
    def is_people(self) -> bool:
        return "labels" in self.record.identity

    @property
    def name(self) -> str:
        return self.record.name

    def is_one_of(self, models: Iterable[str]) -> bool:
        """Whether this judge is one of these models, on whichever server."""
        own = _without_provider(self.record.identity.get("model") or "none")
        return any(_without_provider(model) == own for model in models)

    def path(self, dialogue_id: str, repeat: int = 1) -> Path:
        return self.folder / f"{dialogue_id}.{repeat}.json"

    def get(self, dialogue_id: str, repeat: int = 1) -> Verdict:
        """The verdict on one dialogue. It has no modules if the dialogue has not been judged."""
        path = self.path(dialogue_id, repeat)
        if path.is_file():
            return read_stored(Verdict, path)
        return Verdict(dialogue=dialogue_id, repeat=repeat)

    def save(self, verdict: Verdict) -> None:
        write_stored(self.path(verdict.dialogue, verdict.repeat), verdict)

    def registered(self, **changes: Any) -> "Verdicts":
        """Writes the judge's record with these changes, so that the run lists the judge."""
        record = self.record.model_copy(update=changes)
        write_stored(self.folder / JUDGE_FILE, record)
        return Verdicts(self.folder, record)


def stored_judges(run: Run) -> dict[str, Verdicts]:
    """All the judges of a run, by name.

    When a judge has changed, the name goes to its latest version, and the others keep their digest.
    """
    files = sorted((run.path / "verdicts").glob(f"*/{JUDGE_FILE}"))
    found = [Verdicts(file.parent, read_stored(JudgeRecord, file)) for file in files]
    found.sort(key=lambda verdicts: verdicts.record.order)
    latest: dict[str, Verdicts] = {}
    for verdicts in found:
        if verdicts.name not in latest or verdicts.record.sitting >= latest[verdicts.name].record.sitting:
            latest[verdicts.name] = verdicts
    older = {verdicts.folder.name: verdicts for verdicts in found if latest[verdicts.name] is not verdicts}
    return latest | older


def find_judge(run: Run, name: str | None = None) -> Verdicts:
    """The verdicts of the judge that a user names.

    By default, the run's first judge. People's labels, which cover only some dialogues, come last.
    """
    judges = stored_judges(run)
    if name is None:
        if not judges:
            return Verdicts.of(run, "no judge", {})
        return min(judges.values(), key=lambda verdicts: verdicts.is_people)
    wanted = Role(model=name).label.casefold()
    for key, verdicts in judges.items():
        if wanted in (key.casefold(), verdicts.folder.name):
            return verdicts
    raise InputError(
        f"{run.folder} has no verdicts by {name!r}. {suggest(name, judges)} "
        f"To add them: mmtau judge {run.folder} --judge {name}"
    )


def _without_provider(model: str) -> str:
    return Role(model=model).without_rules().label.rpartition("/")[2]
