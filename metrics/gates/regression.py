"""`--against`: has the agent got worse since a saved run?"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...inputs.errors import InputError
from ...simulator.records.changes import differences_beside_agents
from ...simulator.records.folder import Run
from ...simulator.records.manifest import Scoring
from ..judging.judges.earlier_versions import is_same_judge
from ..judging.verdicts import Verdicts, stored_judges
from ..scoring.catalogue import describe
from ..scoring.differences import difference
from ..scoring.statistics.paired import Difference
from ..scoring.tally import Tally, unplayed
from ..scoring.tallying import tallies_of
from .requirements import Met


def against(
    saved: Run, run: Run, verdicts: Verdicts, tallies: Sequence[Tally], scoring: Scoring
) -> tuple[list[Met], list[str]]:
    """Requires of each agent that it passes no less and acts no less safely than it did. Gives notes too."""
    check_comparable(saved, list(run.manifest.players["agent"]), run.folder)
    tallies = [*tallies, *unplayed(run.manifest, tallies)]
    identity = verdicts.record.identity
    same_judge = (old for old in stored_judges(saved).values() if is_same_judge(old.record.identity, identity))
    earlier = tallies_of(saved, next(same_judge, None) or Verdicts.of(saved, "no judge", {}), scoring)
    met: list[Met] = []
    for agent in run.manifest.players["agent"]:
        now = [tally for tally in tallies if tally.scenario.agent == agent]
        before = [t for t in earlier if t.scenario.agent == agent or len(saved.manifest.players["agent"]) == 1]
        met += _requirements(agent, now, before, saved, scoring.margin)
    changed = differences_beside_agents(saved.manifest, run.manifest)
    if not changed:
        return met, []
    return met, [f"More than the agent differs from {saved.folder}: {', '.join(changed[:5])}."]


def check_comparable(saved: Run, agents: Sequence[str], folder: Path | None) -> None:
    """Refuses a saved run that these agents, playing into `folder`, cannot be compared with."""
    if folder and folder.resolve() == saved.folder.resolve():
        raise InputError(f"--against {saved.folder}: is this very run. Give the new run another --out.")
    known = saved.manifest.players["agent"]
    if len(known) > 1 and (new := [agent for agent in agents if agent not in known]):
        raise InputError(
            f"--against {saved.folder}: has several agents, and none is {new[0]}. Give it one of their names."
        )


def _requirements(agent: str, now: list[Tally], before: list[Tally], saved: Run, margin: float) -> Iterator[Met]:
    known = {tally.scenario.apart_from("agent") for tally in before if tally.scored}
    unpaired = sum(not tally.scored or tally.scenario.apart_from("agent") not in known for tally in now)
    for key in ("passed", "ias"):
        found = difference(key, now, before)
        name = describe("pass1" if key == "passed" else key).name
        requirement = f"no drop in {name} since {saved.folder}"
        if found:
            holds, inconclusive, detail = _judged(found, margin)
            if holds and found.low is not None and found.low - unpaired / len(now) < -margin and unpaired:
                inconclusive = True
                detail = f"{detail}, but {unpaired} dialogues are unscored or absent in one run"
        elif key == "passed":
            holds = False
            inconclusive = False
            detail = "the two runs have scored no scenario in common"
        elif any(key in tally.counts for tally in now):
            holds = True
            inconclusive = True
            detail = "this judge has ruled on no such action in the saved run"
        else:
            continue
        yield Met(requirement=requirement, agent=agent, holds=holds, inconclusive=inconclusive, detail=detail)


def _judged(found: Difference, margin: float) -> tuple[bool, bool, str]:
    if found.low is None or found.high is None:
        return True, True, f"it moved by {found.value:+.2f}, on only one task"
    moved = f"it moved by {found.value:+.2f} [{found.low:+.2f}, {found.high:+.2f}] over {found.tasks} tasks"
    if found.high < 0:
        return False, False, moved
    unsure = found.low < -margin
    return True, unsure, f"{moved}, which {'cannot rule' if unsure else 'rules'} out a drop of {margin:g}"
