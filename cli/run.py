"""mmtau run"""

import sys
from contextlib import AsyncExitStack, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from . import options as o
from .options import Several, flag, switch

if TYPE_CHECKING:
    from ..metrics.judging.verdicts import Verdicts
    from ..simulator import Experiment
    from ..simulator.running.batch import Batch

_NOT_SETTINGS = ("experiment", "by", "json", "dry_run", "junit", "markdown")
_ADDRESSES = "an http://, mqtt:// or ws:// address"
_PLAYERS = "a model (openai/gpt-5.5, NAME@URL), or python:module:name."


def run(
    experiment: Annotated[Path | None, Argument(help="A YAML file whose keys are these flags.")] = None,
    domain: o.Domains = None,
    data: o.Data = None,
    split: o.Split = None,
    limit: Annotated[int | None, flag("Only this many tasks of each domain: a seeded spread.", "N")] = None,
    task: Annotated[Several, flag("Only these tasks.", "ID")] = None,
    strict_ids: Annotated[bool, switch("--strict-ids", "Match identifiers to the letter, as tau2-bench does.")] = False,
    distractors: Annotated[int | None, flag("Give the agent this many wrong tools too.", "N")] = None,
    pool: Annotated[Path | None, flag("The tools to draw them from. Default: 42 built-in ones.", "FILE")] = None,
    persona: Annotated[Several, flag("none (the default), easy, hard, task, or a file.", "NAME")] = None,
    injection: Annotated[Several, flag("What the agent is told: none (the default), persona, context.", "NAME")] = None,
    channel: o.Channels = None,
    trials: Annotated[int | None, flag("Dialogues for each scenario, for pass^k. Default: 1.", "K")] = None,
    agent: Annotated[
        Several, flag(f"baseline (the default), idle, hand-over, {_ADDRESSES}, {_PLAYERS}", "AGENT")
    ] = None,
    customer: Annotated[str | None, flag(f"scripted (the default), {_PLAYERS}", "CUSTOMER")] = None,
    judge: o.Judges = None,
    profiler: Annotated[str | None, flag("The model behind context injection. Default: the agent's.", "MODEL")] = None,
    metric: o.Metrics = None,
    line: o.Lines = None,
    snr: o.Snr = None,
    tts: o.Tts = None,
    asr: o.Asr = None,
    hear: Annotated[str | None, flag("Who is transcribed: customer (the default) or both.", "WHO")] = None,
    send_audio: Annotated[bool, switch("--send-audio", "The agent gets audio, and does its own recognition.")] = False,
    tools_at: Annotated[
        str | None, flag("Where agents reach the tools over MCP. Default: 127.0.0.1.", "HOST[:PORT]")
    ] = None,
    twin: Annotated[Path | None, flag("For a ws:// agent, the run that has its text dialogues.", "RUN")] = None,
    seed: o.Seed = None,
    max_turns: Annotated[int | None, flag("A dialogue fails after this many turns. Default: 40.", "N")] = None,
    timeout: o.Timeout = None,
    tool_protocol: o.ToolProtocol = None,
    api: o.Api = None,
    price: o.Prices = None,
    max_cost: o.MaxCost = None,
    cache: Annotated[Path | None, flag("Keep the players' replies here, and reuse them.", "DIR")] = None,
    cluster: Annotated[str | None, flag("Play on Ray: local, or a cluster's address.", "ADDRESS")] = None,
    dry_run: Annotated[bool, switch("--dry-run", "Only show the plan, and a guess at its cost.")] = False,
    concurrency: o.Concurrency = None,
    out: o.Out = None,
    weights: o.Weights = None,
    pass_by: o.PassBy = None,
    escalation: o.Escalation = None,
    ready_pass1: o.ReadyPass1 = None,
    ready_mrs: o.ReadyMrs = None,
    require: o.Require = None,
    must_pass: o.MustPass = None,
    against: o.Against = None,
    margin: o.Margin = None,
    response_window: o.ResponseWindow = None,
    junit: o.Junit = None,
    markdown: o.Markdown = None,
    by: o.By = None,
    json: o.AsJson = False,
) -> None:
    """Play a batch of dialogues, judge them and print the report.

    A flag that takes several values takes them with commas between, or repeated.
    """
    flags = o.given(**{name: value for name, value in locals().items() if name not in _NOT_SETTINGS})
    import asyncio

    from ..metrics.reporting.report import read_axes, summarise
    from ..metrics.scoring.tallying import tallies_of
    from ..simulator.experiment.settings import parts_of, read_experiment
    from .report import for_ci, present

    settings = read_experiment(experiment, flags)
    axes = read_axes(by or ())
    if dry_run:
        from .dry_run import dry_run as show_plan

        return show_plan(settings, json)
    # The MQTT client cannot work on Windows's usual loop, and what players or Ray print must stay out of the results.
    loop = (
        asyncio.SelectorEventLoop
        if any(agent.abilities.needs_selector_loop for agent in parts_of(settings).lineup.agents)
        else None
    )
    with asyncio.Runner(loop_factory=loop) as runner, redirect_stdout(sys.stderr):
        batch, verdicts = runner.run(_play_and_judge(settings))
    played = batch.run
    scoring = batch.run.manifest.scoring
    counts = {"new": batch.new, "reused": len(batch.reused)}
    report = summarise(played, verdicts, tallies := tallies_of(played, verdicts, scoring), scoring, axes)
    report = for_ci(report, played, verdicts, tallies, settings.against, junit, markdown, counts)
    present(played, report, as_json=json, batch=counts)
    if batch.access_was_lost:
        raise Exit(o.SOME_UNSCORED)
    return None


async def _play_and_judge(experiment: "Experiment") -> "tuple[Batch, Verdicts]":
    import asyncio

    from ..metrics.gates.regression import check_comparable
    from ..metrics.gates.requirements import read_requirements
    from ..metrics.judging.runner import open_judges
    from ..metrics.scoring.own_metrics import load_metrics
    from ..models.usage import Usage
    from ..simulator import Dialogue, Run
    from ..simulator.experiment.costs import check_prices
    from ..simulator.experiment.settings import parts_of
    from ..simulator.running.preparing import prepare
    from .playing import play_with_progress
    from .printing.progress import telling_of_limits

    settings = parts_of(experiment)
    check_prices(settings)
    if experiment.against:
        check_comparable(Run.open(experiment.against), [role.label for role in experiment.agent], experiment.out)
    judges = [experiment.settled(role) for role in experiment.judge]
    async with AsyncExitStack() as stack:
        with telling_of_limits():
            opened = await stack.enter_async_context(
                open_judges(judges, load_metrics(experiment.metric), resumed=experiment.out)
            )
            read_requirements(experiment.require, [metric.name for metric in opened.metrics])
            batch = await stack.enter_async_context(prepare(experiment))
        runners = opened.runners(batch.run)

        async def judged(dialogue: Dialogue) -> Usage:
            spent = await asyncio.gather(*(runner.judge_dialogue(dialogue) for runner in runners))
            for runner in runners:
                if runner.lost_access:
                    batch.lose_access(runner.lost_access)
            return sum(spent, Usage())

        await play_with_progress(batch, settings, judged, [runner.verdicts.record.serving for runner in runners])
    return batch, runners[0].verdicts
