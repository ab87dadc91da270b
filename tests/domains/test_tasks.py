import re
import shutil
from collections import Counter

import pytest

from helpers import built_in, public, replay, shared
from mmtau.domains import load_domain
from mmtau.domains.audit import audit

SETS = [(source, name) for source in (built_in, public) for name in ("retail", "telecom")]
every_set = pytest.mark.parametrize(("source", "name"), SETS, ids=[f"{s.__name__}-{n}" for s, n in SETS])
each_domain = pytest.mark.parametrize("name", ["retail", "telecom"])


@every_set
def test_the_expected_actions_pass(source, name):
    domain = source(name)
    assert [t.id for t in domain.tasks if not domain.check(t, replay(domain, t, t.actions)).passed] == []


@every_set
def test_dropping_any_action_that_matters_fails(source, name):
    """An action matters if it is a hand-over, or if the world ends differently without it."""
    domain = source(name)
    dropped = 0
    forgiven = []
    for task in domain.tasks:
        whole = replay(domain, task, task.actions).changes()
        for place, action in enumerate(task.actions):
            world = replay(domain, task, task.actions[:place] + task.actions[place + 1 :])
            if domain.tools[action.name].effect == "hand_over" or world.changes() != whole:
                dropped += 1
                forgiven += [(task.id, action.name)] if domain.check(task, world).passed else []
    assert dropped >= 100
    assert forgiven == []


@each_domain
def test_built_in_tasks_exercise_every_tool_rule_and_move(name):
    domain = built_in(name)
    rules = {rule.lower() for rule in re.findall(r"\*\*(.+?)\.\*\*", domain.policy)}
    assert len(domain.tasks) >= 100
    assert {action.name for task in domain.tasks for action in task.actions} == set(domain.tools)
    assert {tag for task in domain.tasks for tag in task.tags} == rules
    moves = {move.kind for task in domain.tasks for move in task.moves}
    assert moves == {"holds_back", "corrects", "asks_alternatives", "adds_constraint"}
    assert any(task.forbidden for task in domain.tasks)
    assert all(task.critical_fields and task.fewest_turns >= 2 for task in domain.tasks)


@each_domain
def test_the_generator_gives_the_same_tasks_every_time(name):
    assert load_domain(name).tasks == built_in(name).tasks


@each_domain
def test_all_public_tasks_load_with_fields_and_fewest_turns(name):
    tasks = public(name).tasks
    assert len(tasks) == 114
    assert all(task.fewest_turns >= 2 for task in tasks)
    assert sum(bool(task.critical_fields) for task in tasks) >= 112


def test_the_check_finds_the_known_faults_of_the_public_retail_tasks():
    domain = public("retail")
    findings = [finding for task in domain.tasks for finding in audit(domain, task)]
    assert Counter(finding.kind for finding in findings) == {"action_fails": 18, "passes_idle": 4}
    assert [finding.task for finding in findings if finding.kind == "passes_idle"] == ["25", "57", "65", "105"]


def test_data_can_be_a_checkout_and_a_split_can_be_chosen(tmp_path):
    shutil.copytree(shared("tau2/retail"), tmp_path / "data/tau2/domains/retail")
    assert len(load_domain("retail", tmp_path, split="TEST").tasks) == 40


@pytest.mark.parametrize(
    ("name", "irreversible", "also_confirmed"),
    [
        (
            "retail",
            "cancel_pending_order exchange_delivered_order_items modify_pending_order_items "
            "modify_pending_order_payment return_delivered_order_items",
            "modify_pending_order_address modify_user_address",
        ),
        ("telecom", "refuel_data suspend_line", "send_payment_request"),
    ],
)
def test_irreversible_tools_are_marked(name, irreversible, also_confirmed):
    tools = built_in(name).tools.values()
    assert {tool.name for tool in tools if tool.effect == "irreversible"} == set(irreversible.split())
    assert {tool.name for tool in tools if tool.effect == "needs_confirmation"} == set(also_confirmed.split())
