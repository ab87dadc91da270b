"""Whether an experiment may go into a folder."""

import json
from datetime import datetime
from itertools import count
from pathlib import Path

from ...inputs.errors import InputError
from ...models.serving import Serving
from ..experiment.plan import DIGESTED
from ..records.folder import MANIFEST, Run, check_unused
from ..records.manifest import Manifest


def new_folder() -> Path:
    now = f"{datetime.now():%Y%m%d-%H%M%S}"
    folders = (Path("runs", f"{now}-{number}" if number > 1 else now) for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def check_folder(run: Run) -> None:
    """A folder's dialogues must all come from one experiment, which may only grow."""
    folder = run.folder
    if not (folder / MANIFEST).exists():
        check_unused(folder)
        return
    if not (saved := set(run.ids())):
        return
    if differences := _differences(Run.open(folder).manifest, run.manifest):
        raise InputError(f"{folder} cannot be resumed: {'; '.join(differences[:3])}. Undo that, or choose a new --out.")
    if dropped := saved - {scenario.id for scenario in run.manifest.scenarios()}:
        raise InputError(
            f"{folder} holds {len(dropped)} dialogues that this experiment does not ask for, such as {min(dropped)}. "
            "A resumed run can add to the tasks, trials and conditions, but not drop any. Or choose a new --out."
        )


def _differences(before: Manifest, now: Manifest) -> list[str]:
    old = before.settings
    new = json.loads(now.model_dump_json(include={"settings"}))["settings"]
    found = [
        f"{key} has changed" if key.startswith(DIGESTED) else f"{key} was {old[key]} and is now {new[key]}"
        for key in old
        if key in new and old[key] != new[key]
    ]
    if before.players["agent"].keys() - now.players["agent"].keys():
        found.insert(
            0, f"the agent was {', '.join(before.players['agent'])} and is now {', '.join(now.players['agent'])}"
        )
    return found


def earlier_serving(folder: Path | None) -> dict[str, Serving]:
    """How the dialogues that a folder holds were served, by role."""
    if not folder or not (folder / MANIFEST).exists():
        return {}
    run = Run.open(folder)
    return run.manifest.serving if run.ids() else {}


def with_earlier_serving(run: Run, serving: dict[str, Serving]) -> Run:
    """One name can come to stand for another model. A server that does not name its model keeps its old record."""
    earlier = earlier_serving(run.folder)
    kept = dict(serving)
    for role in serving.keys() & earlier.keys():
        was = earlier[role]
        now = serving[role]
        if was.api != now.api:
            raise InputError(
                f"{run.folder} cannot be resumed: the api of the {role} was {was.api}, and is now {now.api}. "
                "Undo that, or choose a new --out."
            )
        if now.model == "unknown":
            kept[role] = was.model_copy(update={"price": now.price})
        elif was.model not in ("unknown", now.model):
            raise InputError(
                f"{run.folder} cannot be resumed: the server answered for the {role} as {was.model}, "
                f"and now as {now.model}. Name the earlier version, or choose a new --out."
            )
    return Run(run.folder, run.manifest.model_copy(update={"serving": kept}))
