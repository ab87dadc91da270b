"""A run's scores: a pure function of its dialogues and one judge's verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from ...inputs.errors import choose
from ...inputs.forms import split_commas, validate
from ...models.serving import Serving
from ...models.usage import Usage
from ...simulator.records.dialogue import AXES
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run
from ...simulator.records.manifest import Scoring
from ..calibration.sample import CORRECTED, corrected, sample_of
from ..gates.readiness import Readiness, quietest_first, readiness
from ..gates.requirements import Met, check_must_pass, must_pass, read_requirements
from ..judging.verdicts import Verdicts, stored_judges
from ..scoring.figures import Figure, figures, with_twins
from ..scoring.hearing import FieldHearing, by_kind_of_field
from ..scoring.tally import Tally, tally, unplayed
from . import notes

WORST_SHOWN = 3


class Dialogues(Stored):
    planned: int
    scored: int
    unscored: int


class Group(Stored):
    by: dict[str, Any]
    dialogues: Dialogues
    metrics: dict[str, Figure]


class Report(Stored):
    dialogues: Dialogues
    endings: dict[str, int]
    metrics: dict[str, Figure]
    """Over all dialogues. A run with several agents has a group for each."""
    groups: tuple[Group, ...]
    pass1_bounds: tuple[float, float] | None
    """If every unscored dialogue had failed, and if every one had passed."""
    attempts_run_again: int
    readiness: tuple[Readiness, ...]
    requirements: tuple[Met, ...]
    players: dict[str, tuple[str, ...]]
    judge_modules: dict[str, dict[str, int]]
    own_metrics: dict[str, str]
    fields_heard: dict[str, FieldHearing]
    usage: dict[str, Usage]
    """By role, with the attempts that were run again."""
    serving: dict[str, Serving]
    scoring: Scoring
    notes: tuple[str, ...]
    worst: tuple[str, ...]
    """The ids of the dialogues most worth a look."""


def score(
    run: Run, verdicts: Verdicts, *, by: str | Sequence[str] = (), reference: Verdicts | None = None, **scoring: Any
) -> Report:
    """`by` names axes to group on. `scoring` overrides the experiment's `weights`, `pass_by` and the like."""
    settings = scoring_of(run, scoring)
    return summarise(run, verdicts, tallies_of(run, verdicts, settings), settings, by, reference)


def read_axes(by: str | Sequence[str]) -> list[str]:
    return [choose(axis, AXES, "axis") for axis in split_commas(by)]


def scoring_of(run: Run, overrides: dict[str, Any]) -> Scoring:
    return validate(Scoring, run.manifest.scoring.model_dump() | overrides, "Scoring")


def tallies_of(run: Run, verdicts: Verdicts, scoring: Scoring) -> list[Tally]:
    return with_twins([tally(d, verdicts.get(d.id), run.manifest, scoring) for d in run.dialogues()])


def summarise(
    run: Run,
    verdicts: Verdicts,
    tallies: Sequence[Tally],
    scoring: Scoring,
    by: str | Sequence[str] = (),
    reference: Verdicts | None = None,
) -> Report:
    manifest = run.manifest
    own = verdicts.record.own_metrics
    played = tallies
    tallies = [*tallies, *unplayed(manifest, tallies)]
    agents = list(manifest.players["agent"])
    not_run = max(0, manifest.planned - len(tallies))
    axes = read_axes(by)
    if len(agents) > 1 and "agent" not in axes:
        axes.insert(0, "agent")  # a figure that mixes agents describes none of them

    sample = sample_of(run, sum(member.scored for member in tallies)).dialogues if reference else ()
    truth = {key: tally(run.dialogue(key), reference.get(key), manifest, scoring) for key in sample if reference}

    def group(key: dict[str, Any], members: Sequence[Tally], planned: int = 0) -> Group:
        planned = max(planned, len(members))
        scored = sum(member.scored for member in members)
        metrics = figures(members, scoring.weights, list(own))
        del metrics["passed"]
        metrics |= {name: corrected(name, metrics[name], members, truth) for name in (*CORRECTED, *own) if truth}
        return Group(
            by=key, dialogues=Dialogues(planned=planned, scored=scored, unscored=planned - scored), metrics=metrics
        )

    whole = group({}, tallies, manifest.planned)
    met: list[Met] = []
    measured = {name for judge in stored_judges(run).values() for name in judge.record.own_metrics}
    required = read_requirements(scoring.require, measured)
    check_must_pass(scoring.must_pass, {member.scenario.task for member in tallies})
    for agent in agents if required or scoring.must_pass else ():
        members = [tally for tally in tallies if tally.scenario.agent == agent]
        metrics = group({}, members).metrics
        met += [wanted.check(agent, metrics.get(wanted.key), members, not_run) for wanted in required]
        met += [must_pass(task, agent, members) for task in scoring.must_pass]
    ready = readiness(tallies, scoring, manifest, not_run)
    attempts = [attempt.usage for attempt in run.attempts()]
    usage = total_usage([*attempts, *(member.usage for member in tallies)])
    modules = _statuses(tallies, own)
    serving = dict(manifest.serving)
    if verdicts.record.serving:
        serving["judge"] = verdicts.record.serving
    return Report(
        dialogues=whole.dialogues,
        endings=dict((Counter[str](tally.ending for tally in tallies) + Counter(not_run=not_run)).most_common()),
        metrics=whole.metrics,
        groups=tuple(group(key, members) for key, members in grouped(tallies, axes, manifest.experiment)),
        pass1_bounds=_bounds(whole),
        attempts_run_again=len(attempts),
        readiness=tuple(ready),
        requirements=tuple(met),
        players={role: tuple(names) for role, names in manifest.players.items()} | {"judge": (verdicts.name,)},
        judge_modules={module: dict(found) for module, found in modules.items()},
        own_metrics=own,
        fields_heard=by_kind_of_field(hearing for tally in tallies for hearing in tally.hearings),
        usage=usage,
        serving=serving,
        scoring=scoring,
        worst=_worst(played),
        notes=(
            *notes.on_players(manifest, verdicts),
            *notes.on_serving(manifest, usage),
            *notes.on_judging(tallies, modules),
            *notes.on_calls(tallies),
            *notes.on_figures(whole.metrics, tallies),
            *(notes.on_reference(whole.metrics, truth, reference) if reference else ()),
            *notes.on_noise(manifest, ready, scoring.ready_mrs),
        ),
    )


def grouped(
    tallies: Sequence[Tally], axes: Sequence[str], experiment: dict[str, Any]
) -> list[tuple[dict[str, Any], list[Tally]]]:
    """In the order in which the experiment lists each axis's values."""
    groups = defaultdict[tuple[Any, ...], list[Tally]](list)
    for member in tallies if axes else ():
        groups[tuple(getattr(member.scenario, axis) for axis in axes)].append(member)

    def place(axis: str, value: str | int | None) -> tuple[Any, ...]:
        if not isinstance(value, str):
            return -2, value or 0
        return (0, quietest_first(value)) if axis == "line" else (str(experiment.get(axis)).find(repr(value)), value)

    order = sorted(groups, key=lambda values: [place(*pair) for pair in zip(axes, values, strict=True)])
    return [(dict(zip(axes, values, strict=True)), groups[values]) for values in order]


def total_usage(by_role: Iterable[dict[str, Usage]]) -> dict[str, Usage]:
    total = defaultdict[str, Usage](Usage)
    for usage in by_role:
        for role, used in usage.items():
            total[role] += used
    return dict(total)


def _statuses(tallies: Sequence[Tally], own: dict[str, str]) -> dict[str, Counter[str]]:
    found = defaultdict[str, Counter[str]](Counter)
    for member in tallies:
        for module, status in (dict.fromkeys(own, "missing") | member.statuses).items() if member.scored else ():
            found[module][status] += 1
    return dict(found)


def _worst(tallies: Sequence[Tally]) -> tuple[str, ...]:
    """A few of each channel: unscored, then unsafe, then failed, then long."""
    ranked = sorted(tallies, key=lambda t: (t.scored, "explicit_yes" not in t.faults, t.passed is not False, -t.turns))
    firsts = [[t for t in ranked if t.scenario.channel == channel][:WORST_SHOWN] for channel in ("text", "voice")]
    chosen = {member.scenario.id for members in firsts for member in members}
    return tuple(islice((t.scenario.id for t in ranked if t.scenario.id in chosen), len(chosen)))


def _bounds(whole: Group) -> tuple[float, float] | None:
    figure = whole.metrics["pass1"]
    unscored = whole.dialogues.unscored
    if not unscored:
        return None
    passes = round((figure.value or 0) * figure.n)
    return passes / (figure.n + unscored), (passes + unscored) / (figure.n + unscored)
