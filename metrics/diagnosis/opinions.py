"""A model's opinion on the failures that code cannot explain for sure."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from pydantic import ValidationError

from ...inputs.errors import InputError
from ...inputs.files import read_text
from ...inputs.forms import AnyCase
from ...inputs.text import shortened
from ...models.budget import Budget
from ...models.chat import ChatModel
from ...models.errors import ServerError
from ...models.messages import SystemMessage
from ...models.plain_json import find_json, storable
from ...models.protocols import strict_object
from ...models.roles import Role
from ...models.serving import check_serving
from ...models.usage import Usage
from ...models.workers import for_each
from ...simulator.records.dialogue import digest, slug
from ...simulator.records.events import Stored
from ...simulator.records.folder import Run, read_stored, write_stored
from ..judging.judges.evidence import ABRIDGEMENTS, record_for
from ..judging.runner import DEFAULT_CONCURRENCY
from .finding import Finding, Owner, Record, shown

PROMPT = Path(__file__).with_name("opinion.md")
_CAUSE_LENGTH = 100
_REASON_LENGTH = 400
_SCHEMA = strict_object(
    reason={"type": "string"},
    event={"type": "integer"},
    owner={"type": "string", "enum": [*get_args(Owner), "unknown"]},
    cause={"type": "string"},
)


class Opinion(Stored):
    """What a model made of one failure."""

    reason: str
    event: int
    owner: AnyCase[Literal["agent", "line", "customer", "tool", "task", "unknown"]]
    cause: str
    usage: Usage = Usage()


@dataclass
class _Spent:
    usage: Usage = field(default_factory=Usage)


async def with_opinions(
    run: Run,
    records: Sequence[Record],
    findings: dict[str, Finding],
    role: Role,
    max_cost: float | None,
    on_warning: Callable[[str], object],
) -> tuple[dict[str, Finding], float]:
    """The findings, with the model's in place of those that code is unsure of, and what those cost.

    Opinions are kept in the run folder, and are not asked for twice.
    """
    if not role.is_model:
        raise InputError(f"--ask takes a model, such as openai/gpt-5.5, and {role.label} is none.")
    if max_cost and not role.known_price():
        raise InputError(f"--max-cost needs the price of {role.label}. Give it in a YAML file, as for a judge.")
    prompt = read_text(PROMPT)
    folder = run.path / "opinions" / f"{slug(role.label, 40)}-{digest([role.reference, role.params, prompt], 8)}"
    unsure = [record for record in records if record.has_failed and not findings[record.dialogue.id].is_sure]
    paths = {record.dialogue.id: folder / f"{record.dialogue.id}.json" for record in unsure}
    due = [record for record in unsure if not paths[record.dialogue.id].exists()]
    if due:
        await _ask_all(role, prompt, due, findings, paths, max_cost, on_warning)
    opinions = {key: read_stored(Opinion, path) for key, path in paths.items() if path.exists()}
    named = {
        record.dialogue.id: _as_finding(opinion, role.label, record, findings[record.dialogue.id])
        for record in unsure
        if (opinion := opinions.get(record.dialogue.id)) and opinion.owner != "unknown"
    }
    return findings | named, sum(opinion.usage.cost or 0 for opinion in opinions.values())


async def _ask_all(
    role: Role,
    prompt: str,
    due: Sequence[Record],
    findings: dict[str, Finding],
    paths: dict[str, Path],
    max_cost: float | None,
    on_warning: Callable[[str], object],
) -> None:
    model = role.connect()
    budget = Budget(max_cost or float("inf"))

    async def ask(record: Record) -> float | None:
        spent = _Spent()
        try:
            opinion = await _opinion(model, prompt, record, findings[record.dialogue.id], spent)
            write_stored(paths[record.dialogue.id], opinion)
        except (ServerError, ValueError) as error:
            on_warning(f"{role.label} gave no opinion on {record.dialogue.id}: {shortened(str(error), _REASON_LENGTH)}")
        return spent.usage.cost

    async def ask_within_budget(record: Record) -> None:
        await (budget.spend_on(lambda: ask(record)) if max_cost else ask(record))

    try:
        await check_serving(model, "judge")
        await for_each(due, ask_within_budget, DEFAULT_CONCURRENCY)
    finally:
        await model.close()
    if budget.is_used_up:
        on_warning(f"Some failures have no opinion. {budget.why_used_up}")


async def _opinion(model: ChatModel, prompt: str, record: Record, by_code: Finding, spent: _Spent) -> Opinion:
    case = record.case
    asked = {
        "facts_to_tell": case.task.facts,
        "criteria": case.task.criteria,
        "noticed_by_code": [f"{by_code.event}: {by_code.cause}", *by_code.evidence],
    }
    system = SystemMessage(prompt.replace("{{schema}}", json.dumps(_SCHEMA)))
    # The goal module's record has all there is: the policy, both sides, the scenario and the expected actions.
    reply = await model.complete_as_json([system, record_for(case, "goal", asked, ABRIDGEMENTS[0])], spent, _SCHEMA)
    try:
        opinion = Opinion.model_validate((find_json(reply.text) or {}) | {"usage": spent.usage})
    except ValidationError:
        raise ValueError("its answer lacks the reason, the event, the owner or the cause.") from None
    if not 1 <= opinion.event <= record.last_event:
        raise ValueError(f"it names event {opinion.event}, which does not exist.")
    return opinion.model_copy(update={"reason": storable(opinion.reason), "cause": storable(opinion.cause)})


def _as_finding(opinion: Opinion, model: str, record: Record, by_code: Finding) -> Finding:
    evidence = (
        shown(record.case.event(opinion.event)),
        f"{model}: {shortened(opinion.reason, _REASON_LENGTH)}",
        f"Code found, at {by_code.event}: {by_code.cause}",
    )
    owner = None if opinion.owner == "unknown" else opinion.owner
    cause = shortened(opinion.cause, _CAUSE_LENGTH).rstrip(".")
    return Finding(cause, owner, opinion.event, evidence, is_sure=False, opinion_of=model)
