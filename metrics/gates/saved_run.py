"""Getting a saved run's verdicts by the judge of a new one, so that both are measured alike."""

from ...models.roles import Role
from ...simulator.records.dialogue import digest
from ...simulator.records.folder import Run
from ..judging.judges import make_judge
from ..judging.labels import MODULES
from ..judging.runner import DEFAULT_CONCURRENCY, JudgeRunner, Modules, judge_all, modules_of
from ..judging.verdicts import Verdicts, stored_judges
from .regression import Saved

NEEDED_MODULES = ("goal", "safety")


async def judged_alike(
    saved: Run, run: Run, verdicts: Verdicts, runner: JudgeRunner | None = None, concurrency: int = DEFAULT_CONCURRENCY
) -> Saved:
    """The saved run's own verdicts, if they are by the same judge. Else `runner`'s judge rules on it now.

    Those verdicts are kept in the new run, as the saved one may be read-only or under version control.
    """
    identity = verdicts.record.identity
    for own in stored_judges(saved).values():
        if own.record.identity == identity:
            return Saved(saved, own)
    content = digest([dialogue.model_dump_json() for dialogue in saved.dialogues()], 8)
    kept = Verdicts(run.path / "against" / f"{verdicts.folder.name}-{content}", verdicts.record)
    modules = runner.modules if runner else _free_modules(verdicts)
    needed = {name: module for name, module in modules.items() if name in NEEDED_MODULES}
    await judge_all(saved, [JudgeRunner(saved, kept, needed, judge=runner and runner.judge)], concurrency)
    return Saved(saved, kept)


def _free_modules(verdicts: Verdicts) -> Modules:
    """The rules judge costs nothing, so even a report can have it rule."""
    rules = make_judge(Role(model="rules"))
    return modules_of(rules.judge, MODULES) if rules.identity == verdicts.record.identity else {}
