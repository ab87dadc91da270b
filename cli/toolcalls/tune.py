"""mmtau toolcalls tune"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import options as o
from ..options import Several, flag

Steps = Annotated[int, Option(help="Steps of training.", metavar="N", min=1)]
Adapter = Annotated[Path, flag("The adapter's folder. The same one again resumes.", "DIR")]

HELD_OUT = "held-out.jsonl"
_STEPS_BETWEEN_LINES = 10


def tune(
    records: o.Records,
    model: o.LocalModel,
    out: Adapter,
    steps: Steps = 200,
    batch: Annotated[int, Option(help="Examples in a step.", metavar="N", min=1)] = 1,
    mix: Annotated[Several, flag("Weights, as in single-hop=2,serial=1,parallel=1,multi-turn=1.", "NAME=W")] = None,
    hold_out: Annotated[int, Option(help="Keep N records, and their tools, out of training.", metavar="N", min=0)] = 0,
    pool: Annotated[
        Path | None, flag("Where Hybrid-20 candidates come from. Default: the records' tools.", "FILE")
    ] = None,
    rank: Annotated[int, Option(help="LoRA's rank.", metavar="R", min=1, max=1024)] = 8,
    learning_rate: Annotated[float, Option(help="At its peak.", metavar="X", min=1e-9, max=1)] = 1e-3,
    max_length: Annotated[int, Option(help="Longer examples are skipped.", metavar="TOKENS", min=16)] = 2048,
    seed: o.Seed = None,
) -> None:
    """Tune a local model on records with LoRA. Then `local/DIR` is a model like any other."""
    from ...models.local import require_extra

    require_extra()
    from ...domains.schemas import read_tools
    from ...models.local.loading import load_model
    from ...simulator.records.dialogue import digest
    from ...toolcalls.reading import read_all
    from ...toolcalls.records import write_records
    from ...toolcalls.tuning import examples as data
    from ...toolcalls.tuning.trainer import Recipe, train, writing_to
    from ..printing.terminal import quoted, say

    every = read_all(records)
    weights = _weights(mix or ())
    seed = seed or 0
    own_tools = [tool for record in every for tool in record.tools]
    tools = read_tools(pool) if pool else own_tools
    taught, held = data.hold_out(every, tools, hold_out, seed)
    drawn_from = digest([[record.model_dump(mode="json") for record in taught], weights, max_length])
    loaded = load_model(model)
    examples = data.Examples(loaded, taught, weights, max_length)
    recipe = Recipe(drawn_from, steps, batch, rank, learning_rate, seed)
    with writing_to(out):
        losses = train(loaded, examples.draw, recipe, out)
        print_progress(losses, steps)
        if held:
            write_records(out / HELD_OUT, held)
    say(f"Tuned on {len(taught)} records. Draws that were skipped as too long: {examples.too_long}.\n")
    agents = quoted(f"local/{model.removeprefix('local/')},local/{out}")
    to_test_on = quoted(out / HELD_OUT) if held else "RECORDS --hybrid"
    say(f"  mmtau toolcalls run {to_test_on} --agent {agents}")


def print_progress(losses: Iterable[tuple[int, float]], steps: int) -> None:
    """Runs the training to its end, and prints the mean loss every few steps."""
    from statistics import fmean
    from time import monotonic

    from ..printing.terminal import tell

    recent = list[float]()
    started = monotonic()
    for step, loss in losses:
        recent.append(loss)
        if step % _STEPS_BETWEEN_LINES == 0 or step == steps:
            minutes = (monotonic() - started) / 60
            tell(f"Step {step} of {steps}: loss {fmean(recent):.3f}, after {minutes:.1f} minutes")
            recent.clear()


def _weights(mix: Iterable[str]) -> dict[str, float]:
    import re
    from typing import get_args

    from ...inputs.errors import InputError, choose
    from ...inputs.forms import split_commas
    from ...toolcalls.records import Structure

    found = [re.fullmatch(r"(.+?)\s*=\s*(\d{1,9}(?:\.\d+)?)", entry) for entry in split_commas(list(mix))]
    weights = dict[str, float]()
    for parts in found:
        if parts:
            structure = choose(parts[1], get_args(Structure), "structure")
            weights[structure] = float(parts[2])
    if found and not (all(found) and any(weights.values())):
        raise InputError("--mix: give each structure a weight, not all 0, as in single-hop=2,serial=1.")
    return weights
