"""The dialogue that is shown beside another: a fork's parent, or a twin."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from ..inputs.errors import InputError
from ..simulator.language.alignment import differences
from ..simulator.records.dialogue import Dialogue
from ..simulator.records.events import Event, Message, ToolCall
from .index import Snapshot
from .transcript import Transcript, transcript
from .visit import Visit


@dataclass(frozen=True)
class Beside:
    """The other dialogue, and where the two part."""

    title: str
    link: str
    shown: Transcript
    parts_at: tuple[int | None, int | None]
    """The first event that differs, in the page's dialogue and in this one. None where one has ended."""


def beside(visit: Visit, dialogue: Dialogue, snapshot: Snapshot, query: dict[str, str]) -> Beside | None:
    """Raises InputError if the other dialogue cannot be read."""
    if dialogue.parent:
        folders = [folder.resolve() for folder in visit.runs.folders]
        if (folder := Path(dialogue.parent.run).resolve()) not in folders:
            raise InputError(f"Its parent is in {dialogue.parent.run}. Give `mmtau view` that run too.")
        number = folders.index(folder)
        run = visit.runs.viewed(number).run
        other = run.dialogue(dialogue.parent.id)
        title = "Its parent"
        link = f"/runs/{number}/dialogues/{other.id}"
    elif twin := _twin_of(visit, dialogue, snapshot):
        run = visit.run
        other = run.dialogue(twin)
        title = "The same scenario in text" if dialogue.scenario.line else "The same scenario on a call"
        link = visit.link(f"dialogues/{twin}", **query | {"from": dialogue.id})
    else:
        return None
    return Beside(title, link, transcript(run, other, {}, audio="none"), first_difference(dialogue, other))


def first_difference(one: Dialogue, other: Dialogue) -> tuple[int | None, int | None]:
    """By what each listener got, so a mishearing is one and another spelling is not."""
    sides = ([event for event in each.events if isinstance(event, Message | ToolCall)] for each in (one, other))
    for ours, theirs in zip_longest(*sides):
        if not _is_same(ours, theirs):
            return ours and ours.id, theirs and theirs.id
    return None, None


def _is_same(ours: Event | None, theirs: Event | None) -> bool:
    match ours, theirs:
        case Message(), Message():
            return ours.side == theirs.side and not differences(ours.received, theirs.received)
        case ToolCall(), ToolCall():
            return (ours.name, ours.arguments, ours.error) == (theirs.name, theirs.arguments, theirs.error)
        case _:
            return False


def _twin_of(visit: Visit, dialogue: Dialogue, snapshot: Snapshot) -> str | None:
    """A chat may have several calls. It links back to the one that the visitor came from."""
    scenario = dialogue.scenario
    if scenario.channel == "voice":
        return scenario.in_text.id if visit.run.has(scenario.in_text.id) else None
    calls = ((key, tally.scenario) for key, tally in snapshot.tallies.items() if tally.scenario.task == scenario.task)
    twins = [key for key, other in calls if other.channel == "voice" and other.in_text == scenario]
    came_from = visit.query.get("from")
    return came_from if came_from in twins else next(iter(twins), None)
