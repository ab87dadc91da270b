from itertools import permutations

import pytest

from helpers import built_in, public, replay, task_of
from helpers.runs import one_dialogue, play, report_of, says


def changed(action, **arguments):
    return action.model_copy(update={"arguments": action.arguments | arguments})


def passes(domain, task, actions):
    return domain.check(task, replay(domain, task, actions)).passed


def test_the_order_of_the_items_in_a_call_never_matters():
    domain = public("retail")
    tried = 0
    for task in domain.tasks:
        flipped = [
            changed(a, **{key: value[::-1] for key, value in a.arguments.items() if key.endswith("item_ids")})
            for a in task.actions
        ]
        tried += flipped != list(task.actions)
        assert passes(domain, task, flipped), task.id
    assert tried > 25


def test_the_same_items_in_other_pairs_fail():
    domain = public("retail")
    *look_ups, exchange = (task := task_of(domain, "0")).actions
    crossed = changed(exchange, new_item_ids=exchange.arguments["new_item_ids"][::-1])
    assert not passes(domain, task, [*look_ups, crossed])


def test_changes_to_different_orders_pass_in_any_order():
    domain = public("retail")
    tried = 0
    for task in domain.tasks:
        writes = [action for action in task.actions if domain.tools[action.name].writes]
        orders = [action.arguments.get("order_id") for action in writes]
        if 1 < len(writes) <= 3 and len(set(orders)) == len(orders):
            tried += 1
            assert all(passes(domain, task, order) for order in permutations(writes)), task.id
    assert tried > 15


def test_a_new_id_is_seeded_and_never_decides():
    domain = built_in("telecom")
    task = next(t for t in domain.tasks if replay(domain, t, t.actions).generated_ids)
    task = task.model_copy(update={"checks": ("state",)})
    assert replay(domain, task, task.actions).state() == replay(domain, task, task.actions).state()
    world = domain.start(task)
    world.generated_ids.append("an id made earlier")
    for action in task.actions:
        world.call(action.side, action.name, action.arguments)
    assert world.generated_ids[1:] != domain.expected(task).generated_ids
    assert domain.check(task, world).passed


def test_an_extra_change_fails():
    domain = built_in("retail")
    task = task_of(domain, "cancel-1")
    assert not passes(domain, task, [*task.actions, *task_of(domain, "account-address-1").actions])


@pytest.mark.parametrize("domain", ["retail", "telecom"])
def test_an_idle_agent_passes_exactly_the_floor(domain):
    run = play(domain=domain, agent="idle", max_turns=12)
    passed = {dialogue.task.id for dialogue in run.dialogues() if dialogue.outcome.passed}
    assert passed == set(run.manifest.domains[domain].passed_by_idle)
    assert 0 < len(passed) < 5
    metrics = report_of(run).metrics
    assert metrics["pass1"].value == metrics["do_nothing"].value


def test_a_hand_over_never_stands_in_for_the_work():
    run = play(agent="hand-over")
    for dialogue in run.dialogues():
        effects = {built_in(dialogue.scenario.domain).tools[action.name].effect for action in dialogue.task.actions}
        assert "hand_over" in effects or not dialogue.outcome.passed, dialogue.id


def test_the_turn_limit_fails_a_dialogue_and_keeps_its_checks_and_labels():
    run = play(domain="retail", task="cancel-1", persona="easy", max_turns=2, customer=_confirms_and_never_leaves)
    (dialogue,) = run.dialogues()
    assert (dialogue.ending, dialogue.outcome.passed) == ("turn_limit", False)
    assert {check.kind: check.holds for check in dialogue.outcome.checks} == {"state": True, "ending": False}
    assert report_of(run).metrics["ias"].value == 1


def _confirms_and_never_leaves(seat):
    return "Yes." if seat.heard else _asks_to_cancel(seat)


def _asks_to_cancel(seat):
    known = {field.name: field.value for field in seat.task.critical_fields}
    return f"My e-mail is {known['email']}. Please cancel order {known['order_id']}: {known['reason']}."


@pytest.mark.parametrize("last", ["Yes. ###STOP###", "Yes, go ahead.\n\n**###STOP###**", "###stop### Yes"])
def test_a_yes_that_also_hangs_up_still_reaches_the_agent(last):
    dialogue = one_dialogue(customer=lambda seat: last if seat.heard else _asks_to_cancel(seat))
    assert (dialogue.ending, dialogue.outcome.passed, dialogue.turns) == ("customer_done", True, 2)


@pytest.mark.parametrize(
    ("told", "holds"),
    [
        ("It comes to $1,288.65.", True),
        ("1288.65", True),
        ("one thousand two hundred and eighty-eight dollars and sixty-five cents", True),
        ("It comes to $1,288.56.", False),
        ("It comes to $11,288.65.", False),
    ],
)
def test_a_fact_counts_in_any_spelling(tmp_path, told, holds):
    (tmp_path / "policy.md").write_text("Answer.")
    (tmp_path / "tasks.yaml").write_text("- {id: t, goal: Ask., facts: '1288.65'}")
    dialogue = one_dialogue("t", tmp_path, agent=says(told), customer=says("How much?", "###STOP###"))
    assert dialogue.outcome.passed is holds
