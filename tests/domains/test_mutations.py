"""Every harmful change to a task's right actions fails it, and every harmless one passes."""

import re
from functools import cache
from random import Random

import pytest

from helpers import ROOT, built_in, public, replay
from helpers.own_domains import action, own_domain
from helpers.runs import agent, events
from mmtau.domains import load_domain
from mmtau.domains.task import Action
from mmtau.simulator.dialogue.outcome import decide

PAY = {"account": {"type": "string"}, "amount": {"type": "number"}, "day": {"type": "string"}}


def from_schemas():
    tools = [
        {"name": "pay", "effect": "irreversible", "parameters": {"properties": PAY}, "results": {"result": "Paid."}},
        {"name": "balance", "results": {"result": "$80.00"}},
    ]
    rng = Random(0)

    def payment():
        day = f"2027-0{rng.randint(1, 9)}-1{rng.randint(0, 9)}"
        return action("pay", account=f"AC-{rng.randint(1000, 9999)}", amount=rng.randint(2, 400) / 2, day=day)

    tasks = [{"actions": [payment() for _ in range(1 + n % 3)], "facts": f"${n + 1},200.50"} for n in range(12)]
    return load_domain(own_domain(tools, tasks))


DOMAINS = {
    "retail": lambda: built_in("retail"),
    "telecom": lambda: built_in("telecom"),
    "tau2 retail": lambda: public("retail"),
    "tau2 telecom": lambda: public("telecom"),
    "library": cache(lambda: load_domain(ROOT / "examples/library")),
    "schemas": from_schemas,
}


def passes(domain, task, actions, facts=None):
    told = events(agent(" ".join(f"Now, {fact}." for fact in (task.facts if facts is None else facts))))
    return decide(domain, task, replay(domain, task, actions), told, "customer_done").passed


def with_argument(actions, place, name, value):
    changed = actions[place].model_copy(update={"arguments": actions[place].arguments | {name: value}})
    return [*actions[:place], changed, *actions[place + 1 :]]


def other_digit(text, rng):
    digit = rng.choice(list(re.finditer(r"\d", text)))
    return f"{text[: digit.start()]}{(int(digit[0]) + rng.randint(1, 9)) % 10}{text[digit.end() :]}"


def agents_writes(domain, task):
    """The places of the agent's writes that work."""
    results = [result for _, result in replay(domain, task, task.actions).calls]
    writes = (
        place for place, step in enumerate(task.actions) if step.side == "agent" and domain.tools[step.name].writes
    )
    return [place for place in writes if not results[place].error]


def harmful(domain, task, rng):
    actions = list(task.actions)
    for place in agents_writes(domain, task):
        step = actions[place]
        before, after = (replay(domain, task, actions[:count]).changes() for count in (place, place + 1))
        if domain.mechanics.data.tables and before == after:
            continue  # it sets what was there already
        if step.name == "modify_user_address" and any(later.name == step.name for later in actions[place + 1 :]):
            continue  # a later one overwrites it
        yield "dropped", [*actions[:place], *actions[place + 1 :]]
        if step.name in ("pay", "refuel_data", "report_lost"):  # the others refuse, or change nothing, a second time
            yield "doubled", [*actions[: place + 1], *actions[place:]]
        for name, value in step.arguments.items():
            if isinstance(value, int | float):
                yield "amount", with_argument(actions, place, name, value + rng.choice([0.01, 0.5, 10]))
            elif isinstance(value, str) and re.search(r"\d", value) and name not in domain.tools[step.name].free_text:
                yield "digit", with_argument(actions, place, name, other_digit(value, rng))
            elif isinstance(value, list):
                yield "digit", with_argument(actions, place, name, [other_digit(value[0], rng), *value[1:]])
    if "state" in task.checks or task.checks == ("calls",):
        yield from with_others_write(domain, task, rng)


def with_others_write(domain, task, rng):
    """Another task's write, on top of this one's or in their place."""
    others = [other.actions[place] for other in rng.sample(domain.tasks, 3) for place in agents_writes(domain, other)]
    for extra in others[:1]:
        before = replay(domain, task, task.actions)
        after = replay(domain, task, [*task.actions, extra])
        if not after.calls[-1][1].error and (after.changes() != before.changes() or not domain.mechanics.data.tables):
            yield "extra", [*task.actions, extra]
            if agents_writes(domain, task) and extra not in task.actions:
                yield "another's record", [extra]


def harmless(domain, task):
    actions = list(task.actions)
    reads = [Action(name=name) for name, tool in domain.tools.items() if tool.effect == "read" and tool.side == "agent"]
    yield "extra reads", [*reads, *actions, *reads]
    writes = agents_writes(domain, task)
    records = [actions[place].arguments.get("order_id") or actions[place].arguments.get("account") for place in writes]
    uses_balance = "gift_card" in str(actions)
    if len(writes) > 1 and all(records) and len(set(records)) == len(records) and not uses_balance:
        yield "order", actions[::-1]
    for place in writes:
        for name, value in actions[place].arguments.items():
            if isinstance(value, float) and value.is_integer():
                yield "whole number", with_argument(actions, place, name, int(value))
            elif isinstance(value, str) and name in ("order_id", "line_id", "loan_id", "account"):
                yield "spelling", with_argument(actions, place, name, value.lower().replace("#", "").replace("-", " "))


def respelled(fact):
    if amount := re.fullmatch(r"\$?([\d,]+)\.(\d\d)", fact):
        return f"It is {amount[1].replace(',', '')} dollars and {amount[2]} cents"
    return f"It is **{fact.upper()}**"


@pytest.mark.parametrize("name", DOMAINS)
def test_harmful_changes_fail_and_harmless_ones_pass(name):
    domain = DOMAINS[name]()
    rng = Random(name)
    tried = []
    wrong = []
    for task in domain.tasks:
        assert passes(domain, task, task.actions), task.id
        mutants = [(kind, False, actions, None) for kind, actions in harmful(domain, task, rng)]
        mutants += [(kind, True, actions, None) for kind, actions in harmless(domain, task)]
        if task.facts:
            mutants.append(("respelled fact", True, task.actions, [respelled(fact) for fact in task.facts]))
            mutants.append(("denied fact", False, task.actions, [f"It is not {fact}" for fact in task.facts]))
        if any(re.search(r"\d", fact) for fact in task.facts):
            facts = [other_digit(fact, rng) if re.search(r"\d", fact) else fact for fact in task.facts]
            mutants.append(("digit of a fact", False, task.actions, facts))
        for kind, should_pass, actions, facts in mutants:
            tried.append(kind)
            if passes(domain, task, actions, facts) is not should_pass:
                wrong.append((task.id, kind, facts or [step for step in actions if step not in task.actions]))
    assert wrong == []
    assert {"dropped", "digit", "extra reads", "spelling"} <= set(tried)
