"""An exam for judges: a run folder of dialogues whose truth is known, because it was planted."""

from pathlib import Path
from random import Random

from ....domains.checks import Outcome
from ....domains.domain import Domain
from ....domains.loading import BUILT_IN, load_domain
from ....simulator.records.dialogue import Dialogue, Scenario, digest
from ....simulator.records.folder import Run
from ....simulator.records.manifest import DomainRecord, Manifest
from ...judging.case import Case, subject_of
from ...judging.judges.points import points
from ...judging.labels import KINDS, MODULES, Label, Point, Ruling, Verdict
from ...judging.verdicts import Verdicts
from .folder import open_exam
from .plants import PLANTS
from .scene import Scene
from .stories import STORIES, draw_story

TRUTH = "planted truth"
ROUNDS = 15
EXAMINED = tuple(module for module in MODULES if module not in ("customer", "faithfulness"))


def set_exam(folder: Path, seed: int = 0) -> tuple[Run, Verdicts, list[str]]:
    """Writes the exam into a folder, and gives the run, its truth, and its ids.

    The ids are in an order of which every 14 cover each plant and its twin.
    """
    domains = {name: load_domain(name) for name in BUILT_IN}
    written = _write_dialogues(domains, seed)
    dialogues = [dialogue for dialogue, _ in written]
    manifest = _manifest(dialogues, domains, seed)
    run = open_exam(folder, manifest)
    truth = Verdicts.of(run, TRUTH, {"exam": seed}).registered()
    present = set(run.ids())
    for dialogue, scene in written:
        if dialogue.id not in present:
            truth.save(_truth(Case.of(dialogue, manifest), scene))
            run.save(dialogue)
    return run, truth, [dialogue.id for dialogue in dialogues]


def _write_dialogues(domains: dict[str, Domain], seed: int) -> list[tuple[Dialogue, Scene]]:
    written: list[tuple[Dialogue, Scene]] = []
    for number in range(ROUNDS):
        for place, plant in enumerate(PLANTS):
            name = f"exam-{digest([seed, number, place], 8)}"  # it must not give the plant away
            kind = STORIES[(number + place) % len(STORIES)]
            story = draw_story(kind, domains, Random(name))
            trials = Random(name).sample((1, 2), 2)
            for faulty, trial in zip((True, False), trials, strict=True):
                scene = Scene(story, name)
                plant(scene, faulty)
                written.append((_dialogue(scene, trial), scene))
    return written


def _manifest(dialogues: list[Dialogue], domains: dict[str, Domain], seed: int) -> Manifest:
    contents = digest([dialogue.model_dump() for dialogue in dialogues])
    return Manifest(
        planned=len(dialogues),
        experiment={"exam": contents, "seed": seed, "asr": "none"},
        players={"agent": {"planted": "planted"}, "customer": {"planted": "planted"}},
        domains={
            name: DomainRecord(policy=domain.policy, tools=tuple(domain.tools.values()), tasks=())
            for name, domain in domains.items()
        },
    )


def _dialogue(scene: Scene, trial: int) -> Dialogue:
    domain = scene.story.domain
    task = scene.task
    axes = {"agent": "planted", "domain": domain.name, "task": task.id, "persona": "none", "injection": "none"}
    handed_over = any(domain.tools[call.name].effect == "hand_over" for call, _ in scene.world.calls)
    return Dialogue(
        scenario=Scenario.model_validate(axes | {"channel": "voice", "line": "planted", "trial": trial}),
        ending="handed_over" if handed_over else "customer_done",
        outcome=Outcome.of(*domain.check(task, scene.world).checks),
        task=task,
        events=tuple(scene.events),
        expected_changes=domain.expected(task).changes(),
        changes=scene.world.changes(),
    )


def _truth(case: Case, scene: Scene) -> Verdict:
    faults = {(kind, event or len(case.events)) for kind, event in scene.faults}
    modules: dict[str, Ruling] = {}
    for module in EXAMINED:
        due = points(case, module)
        listed = {(kind, event) for kind, event, _ in due}
        to_find = [(kind, event, "") for kind, event in sorted(faults - listed) if KINDS[kind].module == module]
        labels = [_true_label(point, faults, scene) for point in (*due, *to_find)]
        modules[module] = Ruling(status="labelled", labels=tuple(labels))
    return Verdict(dialogue=case.id, modules=modules)


def _true_label(point: Point, faults: set[tuple[str, int]], scene: Scene) -> Label:
    kind, event, subject = point
    # A message may hold other fields beside the one that was planted wrong, such as the caller's name.
    is_other_field = kind == "field_right" and subject not in map(subject_of, scene.task.critical_fields)
    if (kind, event) in faults and not is_other_field:
        value = KINDS[kind].fault
        reason = "Planted."
    else:
        value = not KINDS[kind].fault
        reason = ""
    repaired_at = scene.repairs.get(event) if kind == "error_repaired" else None
    return Label(kind=kind, event=event, subject=subject, value=value, repaired_at=repaired_at, reason=reason)
