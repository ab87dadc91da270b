"""What became of the dialogues that `--failed` played again."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from ...simulator.records.events import Stored
from ...simulator.records.folder import MANIFEST, Run
from ..judging.verdicts import find_judge
from ..scoring.tally import Tally
from ..scoring.tallying import tallies_of


class Retried(Stored):
    """The ids are those of the new dialogues."""

    run: str
    fixed: tuple[str, ...]
    still_failing: tuple[str, ...]
    by_chance: float | None
    """How many would pass on a second try with nothing changed, going by the other trials of their scenarios."""

    @property
    def in_words(self) -> str:
        counts = f"Of what failed in {self.run}: {len(self.fixed)} fixed, {len(self.still_failing)} still failing."
        chance = "That run has too few trials to tell how many would have passed by chance."
        if self.by_chance is not None:
            chance = f"About {self.by_chance:.1f} would have passed by chance, going by that run's other trials."
        return f"{counts} {chance} This run is no estimate of the pass rate."


def retried(run: Run, tallies: Sequence[Tally]) -> Retried | None:
    """None unless the run was played with `--failed`."""
    source = run.manifest.experiment.get("failed")
    if not source:
        return None
    decided = [tally for tally in tallies if tally.passed is not None]
    earlier = stored_tallies(Run.open(source)) if Path(source, MANIFEST).is_file() else []
    return Retried(
        run=source,
        fixed=tuple(tally.scenario.id for tally in decided if tally.passed),
        still_failing=tuple(tally.scenario.id for tally in decided if not tally.passed),
        by_chance=_by_chance(decided, earlier),
    )


def stored_tallies(run: Run) -> list[Tally]:
    """By the run's own first judge and choices of scoring."""
    return tallies_of(run, find_judge(run), run.manifest.scoring)


def _by_chance(now: Sequence[Tally], earlier: Sequence[Tally]) -> float | None:
    """The failed trial itself is left out, as it was chosen for having failed."""
    trials = defaultdict[tuple[Any, ...], list[Tally]](list)
    for tally in earlier:
        if tally.passed is not None:
            trials[tally.scenario.apart_from("agent", "trial")].append(tally)
    expected = 0.0
    for tally in now:
        scenario = tally.scenario
        alike = trials[scenario.apart_from("agent", "trial")]
        failed = {old.scenario.agent for old in alike if old.scenario.trial == scenario.trial and not old.passed}
        agents = failed & {scenario.agent} or failed
        others = [
            bool(old.passed) for old in alike if old.scenario.agent in agents and old.scenario.trial != scenario.trial
        ]
        if not others:
            return None
        expected += fmean(others)
    return expected
