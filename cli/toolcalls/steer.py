"""mmtau toolcalls steer"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from .. import options as o
from ..options import Several, flag
from .tune import Adapter, Steps, print_progress

Problems = Annotated[int, Option(help="Problems from each of the three sets.", metavar="N", min=1, max=70)]
MaxTokens = Annotated[int, Option(help="An output that is longer is broken.", metavar="N", min=8)]

_BATCH = 6
_RANK = 8
_LEARNING_RATE = 2e-3

steer = Typer(no_args_is_help=True, help="Make a local model call a tool less or more, without training it.")


@steer.command()
def teach(model: o.LocalModel, out: Adapter, steps: Steps = 80, seed: o.Seed = None) -> None:
    """Tune a model that is too small to follow the prompt, so that it writes in sections."""
    from ...models.local import require_extra

    require_extra()
    from functools import partial

    from ...models.local.loading import load_model
    from ...toolcalls.steering.trajectories import worked_example
    from ...toolcalls.tuning.trainer import Recipe, train, writing_to
    from ..printing.terminal import quoted, say

    loaded = load_model(model)
    recipe = Recipe("sections", steps, _BATCH, _RANK, _LEARNING_RATE, seed or 0)
    with writing_to(out):
        losses = train(loaded, partial(worked_example, loaded), recipe, out)
        print_progress(losses, steps)
    say(f"  mmtau toolcalls steer fit --model {quoted(out)} --out {quoted(f'{out}-vectors')}")


@steer.command()
def fit(
    model: o.LocalModel,
    out: Annotated[Path, flag("The folder for the vectors.", "DIR")],
    layers: Annotated[Several, flag("The layers to choose among. Default: five, evenly spread.", "N")] = None,
    problems: Problems = 36,
    max_tokens: MaxTokens = 80,
) -> None:
    """Collect trajectories, fit a vector for each tool, and choose its layer on held-out problems."""
    from ...models.local import require_extra

    require_extra()
    from ...inputs.forms import split_commas, validate
    from ...models.local.loading import load_model
    from ...models.local.sections import TOOLS
    from ...models.local.vectors import VECTORS
    from ...simulator.records.folder import check_unused, write_whole
    from ...toolcalls.steering import fitting
    from ..printing.terminal import quoted, say, tell

    def show(trial: fitting.Trial) -> None:
        where = f"{trial.tool}, layer {trial.choice.layer}, at the {trial.choice.anchor}"
        tell(f"{where}: {trial.clean_without_tool:.0%} without the tool, {trial.broken:.0%} broken")

    check_unused(out)
    wanted = validate(list[int], split_commas(layers or ()), "--layers")
    vectors = fitting.fit(load_model(model), problems, max_tokens, wanted, show)
    write_whole(out / VECTORS, vectors.as_file())
    for tool in TOOLS:
        if choice := vectors.choices.get(tool):
            say(f"{tool}: ", f"layer {choice.layer}, read at the {choice.anchor}")
        else:
            say(f"{tool}: ", "too seldom used for a vector")
    say(f"\n  mmtau toolcalls steer report {quoted(out)}")


@steer.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The vectors' folder.")],
    model: Annotated[str | None, flag("Where their model is, if it has moved.", "MODEL")] = None,
    alpha: Annotated[float, Option(help="How much of a vector is added.", metavar="X", min=-100, max=100)] = 1,
    problems: Problems = 40,
    max_tokens: MaxTokens = 80,
    json: o.AsJson = False,
) -> None:
    """Measure each way of steering on further held-out problems, and plot the vectors' geometry."""
    from ...models.local import require_extra

    require_extra()
    from ...models.local.loading import load_model
    from ...models.local.vectors import Vectors
    from ...simulator.records.folder import write_whole
    from ...toolcalls.steering.effects import Effect, effects
    from ...toolcalls.steering.geometry import geometry
    from ..printing.steering import print_effects
    from ..printing.terminal import print_json, tell

    vectors = Vectors.read(folder)
    loaded = load_model(model or vectors.model)
    vectors.check_fits(loaded)
    found: list[Effect] = []
    for effect in effects(loaded, vectors, problems, max_tokens, alpha):
        found.append(effect)
        if effect.steering == "none":
            tell(f"Measured {effect.problems} in the {effect.format} format")
    shape = geometry(loaded, vectors, problems, max_tokens)
    plot = folder / "geometry.svg"
    write_whole(plot, shape.as_svg().encode())
    tell(f"Wrote {plot}")
    if json:
        print_json({"effects": found, "geometry": shape})
    else:
        print_effects(found, shape)
