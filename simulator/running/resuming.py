"""Resuming a run: whether an experiment may go on in a folder, and what it takes over from it."""

from datetime import datetime
from pathlib import Path

from ...inputs.errors import InputError
from ...models.serving import Serving
from ..records.changes import changes_between, is_correction
from ..records.folder import MANIFEST, Run, check_unused
from ..records.forks import Parent
from ..records.manifest import Manifest

_DIFFERENCES_SHOWN = 3


def new_folder() -> Path:
    """A run folder that is named for the present time, and does not exist yet."""
    now = f"{datetime.now():%Y%m%d-%H%M%S}"
    folder = Path("runs", now)
    number = 1
    while folder.exists():
        number += 1
        folder = Path("runs", f"{now}-{number}")
    return folder


def check_folder(run: Run) -> None:
    """Raises InputError unless the folder is free, or holds this same experiment, which may only have grown."""
    folder = run.folder
    if not (folder / MANIFEST).exists():
        check_unused(folder)
        return
    saved = set(run.ids())
    if not saved:
        return
    if differences := _differences(Run.open(folder).manifest, run.manifest):
        shown = "; ".join(differences[:_DIFFERENCES_SHOWN])
        raise InputError(f"{folder} cannot be resumed: {shown}. Undo that, or choose a new --out.")
    if dropped := saved - {scenario.id for scenario in run.manifest.scenarios()}:
        raise InputError(
            f"{folder} holds {len(dropped)} dialogues that this experiment does not ask for, such as {min(dropped)}. "
            "A resumed run can add to the tasks, trials and conditions, but not drop any. Or choose a new --out."
        )


def earlier_serving(folder: Path | None) -> dict[str, Serving]:
    """How the dialogues that a folder holds were served, by role."""
    earlier = _earlier_manifest(folder)
    return earlier.serving if earlier else {}


def resumed(run: Run, serving: dict[str, Serving]) -> Run:
    """The run with how its models are served, and with what must be remembered of the dialogues in its folder."""
    serving = dict(serving)
    corrections: list[str] = []
    if earlier := _earlier_manifest(run.folder):
        for role in serving.keys() & earlier.serving.keys():
            serving[role] = _same_serving(run.folder, role, earlier.serving[role], serving[role])
        # `check_folder` has refused every other change.
        corrections = [*earlier.corrections, *(change.what for change in changes_between(earlier, run.manifest))]
    update = {"serving": serving, "corrections": tuple(dict.fromkeys(corrections))}
    return Run(run.folder, run.manifest.model_copy(update=update))


def _earlier_manifest(folder: Path | None) -> Manifest | None:
    if not folder or not (folder / MANIFEST).exists():
        return None
    run = Run.open(folder)
    return run.manifest if run.ids() else None


def _differences(before: Manifest, now: Manifest) -> list[str]:
    found = [str(change) for change in changes_between(before, now) if not is_correction(change, before, now)]
    agents_before = before.players["agent"]
    agents_now = now.players["agent"]
    if agents_before.keys() - agents_now.keys():
        found.insert(0, f"the agent was {', '.join(agents_before)} and is now {', '.join(agents_now)}")
    if _place_of(before.parent) != _place_of(now.parent):
        found.insert(0, f"it holds forks of {before.parent.in_words}" if before.parent else "it holds no forks")
    return found


def _place_of(parent: Parent | None) -> Parent | None:
    """The parent's run folder may have been moved, or be named from another working folder."""
    return parent and parent.model_copy(update={"run": ""})


def _same_serving(folder: Path, role: str, was: Serving, now: Serving) -> Serving:
    """One name can come to stand for another model. A server that does not name its model keeps its old record."""
    if was.api != now.api:
        raise InputError(
            f"{folder} cannot be resumed: the api of the {role} was {was.api}, and is now {now.api}. "
            "Undo that, or choose a new --out."
        )
    if now.model == "unknown":
        return was.model_copy(update={"price": now.price})
    if was.model not in ("unknown", now.model):
        raise InputError(
            f"{folder} cannot be resumed: the server answered for the {role} as {was.model}, "
            f"and now as {now.model}. Name the earlier version, or choose a new --out."
        )
    return now
