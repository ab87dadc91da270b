"""mmtau toolcalls run, report and score"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from .. import options as o
from ..options import Several, flag, switch

if TYPE_CHECKING:
    from ...toolcalls.report import CallReport

_NOT_SETTINGS = ("records", "agent", "prompt", "hybrid", "max_tokens", "json")


def run(
    records: o.Records,
    agent: Annotated[list[str], flag("A model, python:module:name, or a YAML file with `agent`.", "AGENT")],
    prompt: Annotated[Several, flag("plain (the default), chain-of-thought or hierarchical.", "STYLE")] = None,
    hybrid: Annotated[bool, switch("--hybrid", "Offer Hybrid-20 candidates instead of each record's tools.")] = False,
    pool: Annotated[Path | None, flag("Where they come from. Default: all the records' tools.", "FILE")] = None,
    limit: Annotated[int | None, flag("Only this many records: a seeded spread.", "N")] = None,
    channel: o.Channels = None,
    line: o.Lines = None,
    snr: o.Snr = None,
    tts: o.Tts = None,
    asr: o.Asr = None,
    max_tokens: Annotated[int | None, Option(help="The longest reply.", metavar="N", min=1)] = None,
    tool_protocol: o.ToolProtocol = None,
    api: o.Api = None,
    timeout: o.Timeout = None,
    price: o.Prices = None,
    max_cost: o.MaxCost = None,
    seed: o.Seed = None,
    concurrency: o.Concurrency = None,
    out: o.Out = None,
    json: o.AsJson = False,
) -> None:
    """Put records to a model, typed or spoken, and score its calls."""
    flags = o.given(**{name: value for name, value in locals().items() if name not in _NOT_SETTINGS})
    from typing import get_args

    from ...domains.schemas import read_tools
    from ...evaluation.playing import play_and_judge
    from ...inputs.errors import choose
    from ...inputs.forms import split_commas
    from ...models.roles import read_roles
    from ...simulator import Experiment, Run
    from ...simulator.experiment.distractors import CANDIDATES
    from ...simulator.experiment.settings import parts_of
    from ...toolcalls.asking import Style
    from ...toolcalls.reading import read_all
    from ...toolcalls.report import report_on
    from ...toolcalls.running import chosen, prepare_suite, with_candidates
    from ..printing.batch import BatchPrinter
    from ..printing.terminal import tell
    from ..process import run_async

    roles = [role for name in split_commas(agent) for role in read_roles(name, "agent")]
    experiment = Experiment(agent=[role.capped_at(max_tokens) for role in roles], **flags)
    known: dict[str, Style] = {style: style for style in get_args(Style)}
    styles: list[Style] = [known[choose(name, known, "prompt style")] for name in split_commas(prompt or "plain")]
    every = read_all(records)
    suite = chosen(every, experiment.limit, experiment.seed)
    if hybrid or pool:
        tools = read_tools(pool) if pool else [tool for record in every for tool in record.tools]
        suite = with_candidates(suite, tools, experiment.seed)
        if (fewest := min(len(record.tools) for record in suite)) < CANDIDATES:
            tell(f"The pool is too small for {CANDIDATES} candidates, so some records have as few as {fewest}.")

    async def play(printer: BatchPrinter) -> Run:
        settings = parts_of(experiment)
        async with prepare_suite(suite, settings, styles) as batch:
            await play_and_judge(batch, settings, (), printer)
        return batch.run

    with BatchPrinter() as printer:
        played = run_async(play(printer))
    _present(report_on(played), json)


def report(run: o.RunFolder, json: o.AsJson = False) -> None:
    """Print the scores of such a run again."""
    from ...simulator import Run
    from ...toolcalls.report import report_on

    _present(report_on(Run.open(run)), json)


def score(
    records: o.Records,
    predictions: Annotated[Path, flag("A model's answers, in the shape of records.", "FILE")],
    json: o.AsJson = False,
) -> None:
    """Score predictions that were made elsewhere."""
    from ...toolcalls.reading import read_all
    from ...toolcalls.report import score_file

    _present(score_file(read_all(records), predictions), json)


def _present(found: "CallReport", as_json: bool) -> None:
    from ..printing.calls import print_call_report
    from ..printing.terminal import print_json

    if as_json:
        print_json(found)
    else:
        print_call_report(found)
    if any(scores.records.unscored for scores in found.scores):
        raise Exit(o.SOME_UNSCORED)
