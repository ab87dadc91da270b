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
    folder: Path
    record: JudgeRecord

    @classmethod
    def of(cls, run: Run, name: str, identity: dict[str, Any]) -> "Verdicts":
        """This judge's, which may be none yet. Nothing is written."""
        folder = run.folder / "verdicts" / f"{slug(name, 40)}-{digest(identity, 8)}"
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
        own = Role(model=self.record.identity.get("model") or "none").label.rpartition("/")[2]
        return own in (Role(model=model).label.rpartition("/")[2] for model in models)

    def path(self, dialogue_id: str, repeat: int = 1) -> Path:
        return self.folder / f"{dialogue_id}.{repeat}.json"

    def get(self, dialogue_id: str, repeat: int = 1) -> Verdict:
        """With no modules, if the dialogue has not been judged."""
        path = self.path(dialogue_id, repeat)
        return read_stored(Verdict, path) if path.is_file() else Verdict(dialogue=dialogue_id, repeat=repeat)

    def save(self, verdict: Verdict) -> None:
        write_stored(self.path(verdict.dialogue, verdict.repeat), verdict)

    def registered(self, **changes: Any) -> "Verdicts":
        record = self.record.model_copy(update=changes)
        write_stored(self.folder / JUDGE_FILE, record)
        return Verdicts(self.folder, record)


def stored_judges(run: Run) -> dict[str, Verdicts]:
    """By name. When a judge has changed, the name goes to its latest version, and the others keep their digest."""
    files = sorted((run.folder / "verdicts").glob(f"*/{JUDGE_FILE}"))
    found = sorted((Verdicts(f.parent, read_stored(JudgeRecord, f)) for f in files), key=lambda v: v.record.order)
    latest = {verdicts.name: verdicts for verdicts in (*found, *sorted(found, key=lambda v: v.record.sitting))}
    return latest | {old.folder.name: old for old in found if latest[old.name] is not old}


def find_judge(run: Run, name: str | None = None) -> Verdicts:
    """By default, the run's first judge. People's labels, which cover only some dialogues, come last."""
    judges = stored_judges(run)
    if name is None:
        return min(judges.values(), key=lambda verdicts: verdicts.is_people, default=None) or Verdicts.of(
            run, "no judge", {}
        )
    wanted = Role(model=name).label.casefold()
    for key, verdicts in judges.items():
        if wanted in (key.casefold(), verdicts.folder.name):
            return verdicts
    raise InputError(
        f"{run.folder} has no verdicts by {name!r}. {suggest(name, judges)} "
        f"To add them: mmtau judge {run.folder} --judge {name}"
    )
