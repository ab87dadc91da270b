"""A rough guess at what a plan will take, from the sizes of its prompts and tasks. No model is asked."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from ...domains.domain import Domain
from ...domains.task import Side, Task
from ...models.endpoints import ModelName
from ...models.roles import Role
from ...models.usage import Tokens, Usage
from ...personas.injections import EVERY_NTH_MESSAGE, MESSAGES_READ
from ..records.dialogue import Scenario
from .parts import Settings
from .plan import Plan

# Round figures near those of tau-bench's GPT-4o dialogues, where turns are twice the fewest.
_CHARACTERS_A_TOKEN = 4
_TURNS_OVER_FEWEST = 2
_USUAL_FEWEST = 4
_VOICE_OVERHEAD = 1.3
_MESSAGE_TOKENS = 70
_TOOL_EXCHANGE_TOKENS = 250
_INSTRUCTION_TOKENS = 400
_RULING_TOKENS = 200
_JUDGE_REQUESTS = 9
_JUDGE_REQUESTS_AFTER_RULES = 5
_JUDGE_REQUESTS_WITH_POLICY = 5


@dataclass(frozen=True)
class _Guess:
    """What one model is asked for one dialogue."""

    part: str
    role: Role
    requests: float
    mean_input: float
    mean_output: float = _MESSAGE_TOKENS


@dataclass(frozen=True)
class _Sizes:
    """In tokens."""

    policy: float
    tools: dict[Side, float]

    @classmethod
    def of(cls, domain: Domain) -> "_Sizes":
        tools: dict[Side, float] = {}
        for side in ("agent", "customer"):
            schemas = [tool.openai_schema() for tool in domain.tools.values() if tool.side == side]
            tools[side] = len(json.dumps(schemas)) / _CHARACTERS_A_TOKEN
        return cls(len(domain.policy) / _CHARACTERS_A_TOKEN, tools)


def estimate(settings: Settings, plan: Plan) -> dict[str, Usage]:
    """The requests, tokens and cost of each part that a model would play. No prompt cache is counted on."""
    total = defaultdict[str, Usage](Usage)
    for guess in _guesses(settings, plan, plan.scenarios()):
        price = guess.role.known_price()
        each = Tokens(round(guess.mean_input), round(guess.mean_output))
        total[f"{guess.part} {guess.role.label}"] += Usage(
            calls=round(guess.requests),
            input_tokens=round(guess.requests * guess.mean_input),
            output_tokens=round(guess.requests * guess.mean_output),
            cost=guess.requests * price.of(each) if price else None,
        )
    return dict(total)


def expected_tokens(settings: Settings, plan: Plan, reused: Collection[str]) -> dict[str, int]:
    """What the dialogues that are still to be played would send to each model, in all its parts."""
    total = defaultdict[str, int](int)
    to_play = (scenario for scenario in plan.scenarios() if scenario.id not in reused)
    for guess in _guesses(settings, plan, to_play):
        total[ModelName.parse(guess.role.reference).model] += round(guess.requests * guess.mean_input)
    return dict(total)


def _guesses(settings: Settings, plan: Plan, scenarios: Iterable[Scenario]) -> Iterator[_Guess]:
    sizes = {name: _Sizes.of(selection.domain) for name, selection in plan.selections.items()}
    for scenario in scenarios:
        task = plan.selections[scenario.domain].tasks[scenario.task]
        guesses = _for_dialogue(settings, scenario, task, sizes[scenario.domain])
        yield from (guess for guess in guesses if guess.role.is_model)


def _for_dialogue(settings: Settings, scenario: Scenario, task: Task, sizes: _Sizes) -> Iterator[_Guess]:
    lineup = settings.lineup
    agent = next(agent for agent in lineup.agents if agent.label == scenario.agent)
    turns = min(_usual_turns(scenario, task), settings.dialogue.max_turns)
    customer_actions = sum(action.side == "customer" for action in task.actions)
    tool_calls = {"agent": 2 + len(task.actions) - customer_actions, "customer": 2 * customer_actions}
    talk = 2 * turns * _MESSAGE_TOKENS
    for player, prompt in ((agent, sizes.policy), (lineup.customer, _INSTRUCTION_TOKENS)):
        side = player.side
        mean_history = (talk + tool_calls[side] * _TOOL_EXCHANGE_TOKENS) / 2
        yield _Guess(side, player.role, turns + tool_calls[side], prompt + sizes.tools[side] + mean_history)
    if scenario.injection == "context" and (profiler := lineup.profiler_of(agent)):
        yield _Guess("profiler", profiler, turns / EVERY_NTH_MESSAGE, MESSAGES_READ * _MESSAGE_TOKENS)
    record = _INSTRUCTION_TOKENS + talk + sum(tool_calls.values()) * _TOOL_EXCHANGE_TOKENS
    policy = sizes.policy * _JUDGE_REQUESTS_WITH_POLICY / _JUDGE_REQUESTS
    for judge in settings.judges.roles:
        model = judge.without_rules()
        requests = _JUDGE_REQUESTS if model is judge else _JUDGE_REQUESTS_AFTER_RULES
        yield _Guess("judge", model, requests + len(settings.judges.metrics), record + policy, _RULING_TOKENS)


def _usual_turns(scenario: Scenario, task: Task) -> float:
    in_text = _TURNS_OVER_FEWEST * (task.fewest_turns or _USUAL_FEWEST)
    return in_text * _VOICE_OVERHEAD if scenario.line else in_text
