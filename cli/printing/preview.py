"""The plan and the guess at its cost that `--dry-run` prints."""

from ...evaluation.preview import Preview
from ...models.usage import Usage
from .report import print_notes
from .terminal import print_table, say, styled


def print_preview(preview: Preview) -> None:
    """Prints what would be played, what it might cost, and what it could show."""
    new = preview.planned - preview.reused
    say(styled(f"{preview.planned} dialogues: {new} new, {preview.reused} reused. Nothing was run.", "bold"), "\n")
    plan = preview.plan
    axes = {
        "tasks": [f"{count} in {name}" for name, count in plan.tasks.items()],
        "agents": plan.agents,
        "personas": plan.personas,
        "injections": plan.injections,
        "channels": plan.channels,
        "trials": [str(plan.trials)],
    }
    print_table(["", ""], [[name, ", ".join(values)] for name, values in axes.items()], wrapping=[-1])
    if preview.estimate:
        _print_estimate(preview)
    detectable = preview.detectable_difference
    size = f"of about {detectable:.2f} or more" if detectable and detectable < 1 else "hardly at all: add tasks"
    say(f"\nBetween two agents, it could detect a difference in pass^1 {size}.")
    print_notes(preview.notes)


def _print_estimate(preview: Preview) -> None:
    say("\nA rough guess for the whole plan, without reasoning tokens or prompt caches:\n")
    total = sum(preview.estimate.values(), Usage())
    rows = [
        [name, f"{used.calls:,}", f"{used.input_tokens:,}", f"{used.output_tokens:,}", used.cost_in_words]
        for name, used in (preview.estimate | {"all": total}).items()
    ]
    print_table(["model", "calls", "tokens in", "tokens out", "cost"], rows)
    say()
    for name, price in preview.prices.items():
        say(f"{name}: {price or f'no price is known. Give one with --price {name}=IN/OUT'}")
