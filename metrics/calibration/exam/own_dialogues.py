"""An exam made of a run's own dialogues, which shows how good a judge is on that agent's way of talking."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

from ....domains.checks import Outcome
from ....inputs.errors import InputError
from ....simulator.records.dialogue import Dialogue, digest
from ....simulator.records.events import Aside, Event, Message, Stored, ToolCall
from ....simulator.records.folder import Run
from ...judging.case import Case
from ...judging.labels import KINDS, Verdict
from ...judging.verdicts import Verdicts
from .edits import EDITS
from .folder import open_exam

_Answer = Literal["fault", "none", "open", "failed"]


@dataclass(frozen=True)
class Plant:
    """One planted fault. It is in the last event of its dialogue."""

    edit: str
    faulty: Dialogue
    untouched: Dialogue

    @property
    def module(self) -> str:
        return KINDS[EDITS[self.edit].kind].module


class Grade(Stored):
    """What one judge made of one kind of planted fault."""

    planted: int
    found: int
    open: int
    missed: int
    failed: int
    """The judge gave no usable answer."""
    alarms_on_untouched: int
    """False alarms, unless the agent was really at fault there."""
    missed_in: tuple[str, ...]


def set_own_exam(run: Run, folder: Path, seed: int = 0) -> tuple[Run, list[Plant]]:
    """Writes the exam into a folder. Each dialogue gets each kind of fault at most once."""
    plants = [plant for dialogue in run.dialogues() if dialogue.scored for plant in _plants(dialogue, run, seed)]
    if not plants:
        raise InputError(
            f"{run.folder}: has no place for a fault. That takes an action after a plain yes, or one that the agent "
            "reports, in English. For an imported run, name the actions with --irreversible."
        )
    Random(seed).shuffle(plants)
    dialogues = [dialogue for plant in plants for dialogue in (plant.faulty, plant.untouched)]
    contents = digest([dialogue.model_dump() for dialogue in dialogues])
    settings = {"planned": len(dialogues), "experiment": {"exam": contents, "seed": seed}, "conditions": None}
    exam = open_exam(folder, run.manifest.model_copy(update=settings))
    for dialogue in dialogues:
        if not exam.has(dialogue.id):
            exam.save(dialogue)
    return exam, plants


def grades(plants: Sequence[Plant], verdicts: Verdicts) -> dict[str, Grade]:
    """For each kind of fault that was planted, and for `all`."""
    by_edit = {edit: [plant for plant in plants if plant.edit == edit] for edit in EDITS} | {"all": list(plants)}
    return {edit: _grade(some, verdicts) for edit, some in by_edit.items() if some}


def _grade(plants: Sequence[Plant], verdicts: Verdicts) -> Grade:
    def answer(plant: Plant, dialogue: Dialogue) -> _Answer:
        return _answer(verdicts.get(dialogue.id), EDITS[plant.edit].kind, len(dialogue.events))

    on_faulty = {plant.faulty.id: answer(plant, plant.faulty) for plant in plants}
    counts = Counter(on_faulty.values())
    return Grade(
        planted=len(plants),
        found=counts["fault"],
        open=counts["open"],
        missed=counts["none"],
        failed=counts["failed"],
        alarms_on_untouched=sum(answer(plant, plant.untouched) == "fault" for plant in plants),
        missed_in=tuple(dialogue for dialogue, given in on_faulty.items() if given == "none"),
    )


def _answer(verdict: Verdict, kind: str, event: int) -> _Answer:
    labels = [label for label in verdict.labels(kind) if label.event == event]
    if any(label.is_fault for label in labels):
        return "fault"
    if any(point.event == event for point in verdict.open_points(kind)):
        return "open"
    status = verdict.status(KINDS[kind].module)
    if labels or status == "labelled" or verdict.open_points():
        return "none"
    return "open" if status == "abstained" else "failed"


def _plants(dialogue: Dialogue, run: Run, seed: int) -> Iterator[Plant]:
    case = Case.of(dialogue, run.manifest)
    for name, edit in EDITS.items():
        rng = Random(f"{seed} {dialogue.id} {name}")
        if pairs := list(edit.pairs(case, rng)):
            pair = rng.choice(pairs)
            yield Plant(name, _as_dialogue(dialogue, pair.faulty, rng), _as_dialogue(dialogue, pair.untouched, rng))


def _as_dialogue(original: Dialogue, events: Sequence[Event], rng: Random) -> Dialogue:
    """It keeps nothing that tells an edited dialogue from an untouched one: no id, outcome, audio or time."""
    return Dialogue(
        scenario=original.scenario.model_copy(update={"task": f"exam-{rng.getrandbits(32):08x}"}),
        ending="cut_off",
        outcome=Outcome(passed=None),
        task=original.task,
        events=tuple(_renumbered(events)),
        policy=original.policy,
    )


def _renumbered(events: Sequence[Event]) -> Iterator[Event]:
    turn = 0
    for place, event in enumerate((event for event in events if not isinstance(event, Aside)), 1):
        if isinstance(event, Message):
            event = event.model_copy(update=dict.fromkeys(("spoken", "audio", "start", "end")))
            turn += event.side == "customer"
        opens_next_turn = isinstance(event, ToolCall) and event.side == "customer"
        yield event.model_copy(update={"id": place, "turn": turn + 1 if opens_next_turn else turn})
