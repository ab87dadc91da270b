"""A seeded random sample to label, and the judge's rates corrected by those labels."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np

from ...inputs.errors import InputError
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run, read_stored, write_stored
from ..judging.case import Case
from ..judging.judges.points import points
from ..judging.labels import KINDS, Point
from ..scoring.catalogue import describe
from ..scoring.count import Count
from ..scoring.figure import Figure
from ..scoring.statistics.ppi import correct
from ..scoring.tally import Tally

SAMPLED_MODULES = ("goal", "fields", "safety")
FEWEST_LABELLED = 10


class Sample(Stored):
    """The dialogues that were drawn for labelling."""

    dialogues: tuple[str, ...] = ()
    drawn_from: int = 0
    """How many scored dialogues the run had then."""


def stored_sample(run: Run) -> Sample:
    """The run's sample, which is empty until one is drawn."""
    path = run.folder / "labels" / "sample.json"
    return read_stored(Sample, path) if path.is_file() else Sample()


def draw_sample(run: Run, size: int) -> Sample:
    """Each dialogue has its own lot, so a larger sample holds the smaller one."""
    seed = run.manifest.experiment.get("seed", 0)
    scored = {dialogue.id: bool(dialogue.events) for dialogue in run.dialogues() if dialogue.scored}
    drawn = sorted(filter(scored.get, scored), key=lambda dialogue: Random(f"sample/{seed}/{dialogue}").random())
    sample = Sample(dialogues=tuple(drawn[: max(size, len(stored_sample(run).dialogues))]), drawn_from=len(scored))
    write_stored(run.folder / "labels" / "sample.json", sample)
    return sample


def points_to_label(case: Case) -> list[Point]:
    """The questions that a person is asked about a sampled dialogue."""
    return [point for module in SAMPLED_MODULES for point in points(case, module)]


def sheet(run: Run, sample: Sample) -> list[list[object]]:
    """Rows to fill in. They show no judge's answer."""
    rows: list[list[object]] = [["dialogue", "kind", "event", "subject", "question", "value", "reason"]]
    for case in (Case.of(run.dialogue(dialogue), run.manifest) for dialogue in sample.dialogues):
        rows.extend([case.id, *point, KINDS[point[0]].question, "", ""] for point in points_to_label(case))
    return rows


def sample_of(run: Run, scored: int) -> Sample:
    """Labels on dialogues that someone chose would bias the correction, so only the sample's count."""
    sample = stored_sample(run)
    if sample.drawn_from != scored:
        problem = "the run has changed since it was drawn" if sample.dialogues else "none has been drawn"
        raise InputError(
            f"--reference takes labels on a random sample, and {problem}. "
            f"Draw it, then fill it in: mmtau judges {run.folder} --sample 50 > labels.csv"
        )
    return sample


def corrected(key: str, figure: Figure, tallies: Sequence[Tally], reference: Mapping[str, Tally]) -> Figure:
    """`reference` holds the sampled dialogues. With too few of them labelled, the figure stays the judge's."""
    rated = [tally for tally in tallies if key in tally.counts]
    module = describe(key).module or ""
    truth: dict[str, Count] = {}
    for tally in rated:
        known = reference.get(tally.scenario.id)
        if not known or key not in known.counts or known.statuses.get(module) != "labelled":
            continue
        if known.counts[key].denominator == tally.counts[key].denominator:
            truth[tally.scenario.id] = known.counts[key]
    if len(truth) < FEWEST_LABELLED or any(key in tally.numeric for tally in rated):
        return figure
    rated.sort(key=lambda tally: tally.scenario.id not in truth)
    judged = np.array([tally.counts[key] for tally in rated], float)
    _, tasks = np.unique(["/".join(tally.unit) for tally in rated], return_inverse=True)
    found = correct(np.array(list(truth.values()), float), judged[: len(truth)], judged[len(truth) :], tasks)
    low, high = found.interval(describe(key).is_share)
    value = min(max(found.value, low), high)
    return Figure(value=value, low=low, high=high, n=figure.n, uncorrected=figure.value, reference_dialogues=len(truth))
