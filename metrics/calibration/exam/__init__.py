"""An exam for judges: a run folder of dialogues whose truth is known, because it was planted."""

from pathlib import Path
from random import Random

from ....domains.checks import Outcome
from ....domains.loading import BUILT_IN, load_domain
from ....inputs.errors import InputError
from ....simulator.records.dialogue import Dialogue, Scenario, digest
from ....simulator.records.folder import MANIFEST, Run, check_unused, write_stored
from ....simulator.records.manifest import DomainRecord, Manifest
from ...judging.case import Case
from ...judging.judges.points import points
from ...judging.labels import KINDS, MODULES, Label, Ruling, Verdict
from ...judging.verdicts import Verdicts
from .plants import PLANTS
from .scene import Scene
from .stories import STORIES, draw_story

TRUTH = "planted truth"
ROUNDS = 15
EXAMINED = tuple(module for module in MODULES if module != "customer")


def set_exam(folder: Path, seed: int = 0) -> tuple[Run, Verdicts, list[str]]:
    """The run, its truth, and its ids in an order of which every 14 cover each plant and its twin."""
    domains = {name: load_domain(name) for name in BUILT_IN}
    written: list[tuple[Dialogue, Scene]] = []
    for number in range(ROUNDS):
        for place, plant in enumerate(PLANTS):
            name = f"exam-{digest([seed, number, place], 8)}"  # it must not give the plant away
            story = draw_story(STORIES[(number + place) % len(STORIES)], domains, Random(name))
            for faulty, trial in zip((True, False), Random(name).sample((1, 2), 2), strict=True):
                plant(scene := Scene(story, name), faulty)
                written.append((_dialogue(scene, trial), scene))
    manifest = Manifest(
        planned=len(written),
        experiment={"exam": digest([dialogue.model_dump() for dialogue, _ in written]), "seed": seed, "asr": "none"},
        players={"agent": {"planted": "planted"}, "customer": {"planted": "planted"}},
        domains={n: DomainRecord(policy=d.policy, tools=tuple(d.tools.values()), tasks=()) for n, d in domains.items()},
    )
    if not (folder / MANIFEST).is_file():
        check_unused(folder)
    elif Run.open(folder).manifest.experiment != manifest.experiment:
        raise InputError(f"{folder}: holds another run, or another exam. Choose a new --out.")
    write_stored(folder / MANIFEST, manifest)
    run = Run(folder, manifest)
    truth = Verdicts.of(run, TRUTH, {"exam": seed}).registered()
    present = set(run.ids())
    for dialogue, scene in written:
        if dialogue.id not in present:
            truth.save(_truth(Case.of(dialogue, manifest), scene))
            run.save(dialogue)
    return run, truth, [dialogue.id for dialogue, _ in written]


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
        found = [
            (k, e, "") for k, e in sorted(faults) if KINDS[k].module == module and (k, e) not in [p[:2] for p in due]
        ]
        labels = (
            Label(
                kind=kind,
                event=event,
                subject=subject,
                value=((kind, event) in faults) == KINDS[kind].fault,
                repaired_at=scene.repairs.get(event) if kind == "error_repaired" else None,
                reason="Planted." if (kind, event) in faults else "",
            )
            for kind, event, subject in (*due, *found)
        )
        modules[module] = Ruling(status="labelled", labels=tuple(labels))
    return Verdict(dialogue=case.id, modules=modules)
