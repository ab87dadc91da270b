"""A rough guess at what a plan will take, from the sizes of its prompts and tasks. No model is asked."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from ...domains.domain import Domain
from ...models.endpoints import ModelName, is_model_name
from ...models.roles import Role
from ...models.usage import Tokens, Usage
from ...personas.injections import EVERY_NTH_MESSAGE, MESSAGES_READ
from ..records.dialogue import Scenario
from .plan import Plan

# Round figures near those of tau-bench's GPT-4o dialogues, where turns are twice the fewest.
_CHARACTERS_A_TOKEN = 4
_TURNS_OVER_FEWEST = 2
_USUAL_FEWEST = 4
_VOICE_OVERHEAD = 1.3
_MESSAGE = 70
_TOOL_EXCHANGE = 250
_INSTRUCTIONS = 400
_RULING = 200
_JUDGE_CALLS = 8
_JUDGE_CALLS_WITH_POLICY = 4


@dataclass(frozen=True)
class _Guess:
    calls: float
    mean_input: float
    mean_output: float = _MESSAGE


def estimate(plan: Plan) -> dict[str, Usage]:
    """For each part that a model would play. No prompt cache is counted on."""
    total = defaultdict[str, Usage](Usage)
    for part, role, guess in _requests(plan, plan.scenarios()):
        price = plan.experiment.settled(role).known_price()
        each = Tokens(round(guess.mean_input), round(guess.mean_output))
        total[f"{part} {role.label}"] += Usage(
            calls=round(guess.calls),
            input_tokens=round(guess.calls * guess.mean_input),
            output_tokens=round(guess.calls * guess.mean_output),
            cost=guess.calls * price.of(each) if price else None,
        )
    return dict(total)


def expected_tokens(plan: Plan, reused: Collection[str]) -> dict[str, int]:
    """What the dialogues that are still to be played would send to each model, in all its parts."""
    total = defaultdict[str, int](int)
    for _, role, guess in _requests(plan, (scenario for scenario in plan.scenarios() if scenario.id not in reused)):
        total[ModelName.parse(role.reference).model] += round(guess.calls * guess.mean_input)
    return dict(total)


def _requests(plan: Plan, scenarios: Iterable[Scenario]) -> Iterator[tuple[str, Role, _Guess]]:
    sizes = {name: _sizes(selection.domain) for name, selection in plan.selections.items()}
    for scenario in scenarios:
        for part, role, guess in _guesses(plan, scenario, sizes[scenario.domain]):
            if is_model_name(role.reference):
                yield part, role, guess


def _sizes(domain: Domain) -> dict[str, float]:
    """In tokens: the policy, and each side's tools."""
    texts = {"policy": domain.policy}
    for side in ("agent", "customer"):
        texts[side] = json.dumps([tool.openai_schema() for tool in domain.tools.values() if tool.side == side])
    return {name: len(text) / _CHARACTERS_A_TOKEN for name, text in texts.items()}


def _guesses(plan: Plan, scenario: Scenario, sizes: dict[str, float]) -> Iterator[tuple[str, Role, _Guess]]:
    experiment = plan.experiment
    task = plan.selections[scenario.domain].tasks[scenario.task]
    agent = next(role for role in experiment.agent if role.label == scenario.agent)
    turns = _TURNS_OVER_FEWEST * (task.fewest_turns or _USUAL_FEWEST) * (_VOICE_OVERHEAD if scenario.line else 1)
    turns = min(turns, experiment.max_turns)
    own = sum(action.side == "customer" for action in task.actions)
    uses = {"agent": 2 + len(task.actions) - own, "customer": 2 * own}
    talk = 2 * turns * _MESSAGE
    for side, role, prompt in (("agent", agent, sizes["policy"]), ("customer", experiment.customer, _INSTRUCTIONS)):
        yield side, role, _Guess(turns + uses[side], prompt + sizes[side] + (talk + uses[side] * _TOOL_EXCHANGE) / 2)
    if scenario.injection == "context":
        yield "profiler", experiment.profiler or agent, _Guess(turns / EVERY_NTH_MESSAGE, MESSAGES_READ * _MESSAGE)
    record = _INSTRUCTIONS + talk + sum(uses.values()) * _TOOL_EXCHANGE
    policy = sizes["policy"] * _JUDGE_CALLS_WITH_POLICY / _JUDGE_CALLS
    for judge in experiment.judge:
        yield "judge", judge, _Guess(_JUDGE_CALLS + len(experiment.metric), record + policy, _RULING)
