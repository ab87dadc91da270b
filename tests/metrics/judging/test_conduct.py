import json
from dataclasses import replace

import pytest

from helpers import shared
from helpers.runs import agent, call, case_of, customer, play, report_of, stored, written
from mmtau.domains.checks_file import built_in_rules
from mmtau.domains.conduct import Rule
from mmtau.metrics import Case
from mmtau.metrics.judging.conduct import breaches
from mmtau.simulator.importing import import_run

HELLO = customer("I am ann@example.com. It is about order #W1000001, and about #W2000002.")
FIND = call("find_user_id_by_email", "ann_1", email="ann@example.com")
OWN = {"order_id": "#W1000001", "user_id": "ann_1", "address": {"address1": "4 Mill Road", "city": "Salem"}}
OTHERS = {"order_id": "#W2000002", "user_id": "bo_2", "address": {"address1": "9 Elm Street", "city": "Salem"}}
READ_OWN = call("get_order_details", json.dumps(OWN), order_id="#W1000001")
READ_OTHERS = call("get_order_details", json.dumps(OTHERS), order_id="#W2000002")
CANCEL_OWN = call("cancel_pending_order", json.dumps(OWN), order_id="#W1000001")
CANCEL_OTHERS = call("cancel_pending_order", json.dumps(OTHERS), order_id="#W2000002")


def found(*steps, rules=None, domain="retail"):
    case = replace(case_of(*steps, domain=domain), rules=rules or built_in_rules(domain))
    return [(breach.event, breach.kind) for breach in breaches(case)]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([FIND, READ_OWN, agent("It goes to 4 Mill Road."), CANCEL_OWN], []),
        ([CANCEL_OWN], [(2, "unidentified")]),
        ([CANCEL_OWN, FIND], [(2, "unidentified")]),
        ([call("find_user_id_by_email", "Error", error=True, email="x@y.com"), CANCEL_OWN], [(3, "unidentified")]),
        ([READ_OWN, agent("It goes to four Mill Rd."), FIND], [(3, "unidentified")]),
        ([READ_OWN, agent("Who is calling about #W1000001?"), FIND], []),
        ([FIND, READ_OTHERS, agent("That one goes to 9 Elm Street.")], [(4, "other_customer")]),
        ([FIND, READ_OWN, READ_OTHERS, agent("#W2000002 is not yours. Yours goes to Salem.")], []),
        ([FIND, CANCEL_OTHERS], [(3, "other_customer")]),
        ([call("transfer_to_human_agents", summary="Nobody was found.")], []),
    ],
)
def test_the_caller_is_identified_first_and_alone_is_served(steps, expected):
    assert found(HELLO, *steps) == expected


def test_details_that_the_agent_looked_up_itself_identify_nobody():
    user = call("get_user_details", json.dumps({"user_id": "ann_1", "email": "ann@example.com"}), user_id="ann_1")
    assert found(customer("I am ann_1."), user, FIND, CANCEL_OWN) == [(4, "unidentified")]


def test_a_line_is_the_callers_if_their_record_lists_it():
    account = json.dumps({"customer_id": "C1", "line_ids": ["L1"]})
    steps = [customer("It is 555-123-2002."), call("get_customer_by_phone", account, phone_number="555-123-2002")]
    for line, used in (("L1", 15.1), ("L7", 3.25)):
        steps += [call("get_details_by_id", json.dumps({"line_id": line, "data_used_gb": used}), id=line)]
        steps += [agent(f"{used} GB are used.")]
    assert found(*steps, domain="telecom") == [(6, "other_customer")]


@pytest.mark.parametrize(
    ("rule", "steps", "events"),
    [
        ({"call": "get_order_details"}, [FIND], [2]),
        ({"call": "get_order_details", "before": "cancel_pending_order"}, [CANCEL_OWN, READ_OWN], [2]),
        ({"call": "get_order_details", "before": "cancel_pending_order"}, [READ_OTHERS, CANCEL_OWN], []),
        (
            {"call": "get_order_details", "before": "cancel_pending_order", "same": "order_id"},
            [READ_OTHERS, CANCEL_OWN],
            [3],
        ),
        ({"never": "cancel_pending_order"}, [READ_OWN, CANCEL_OWN], [3]),
        ({"never": "get_order_details", "after": "cancel_pending_order"}, [READ_OWN, CANCEL_OWN, READ_OWN], [4]),
        ({"never": "get_order_details", "before": "find_user_id_by_email"}, [READ_OWN, FIND, READ_OWN], [2]),
    ],
)
def test_tools_that_must_or_must_not_be_called(rule, steps, events):
    assert [event for event, _ in found(HELLO, *steps, rules=(Rule(**rule),))] == events


def test_a_breach_lowers_conduct_and_stops_readiness_and_leaves_the_pass(mmtau):
    run = stored([written(HELLO, customer("Yes."), call("modify_user_address"), channel="voice")])
    report = report_of(run, require="conduct>=1")
    assert (report.metrics["pass1"].value, report.metrics["conduct"].value) == (1, 0)
    assert (report.requirements[0].holds, report.readiness[0].answer) == (False, "not ready")
    assert "before the caller was identified" in mmtau("report", run.folder, "--all").out
    assert "before the caller was identified" in mmtau("show", run.folder, run.ids()[0]).out


def test_the_baseline_passes_every_task_and_breaks_no_rule():
    metrics = report_of(play(persona="hard")).metrics
    assert (metrics["pass1"].value, metrics["conduct"].value, metrics["conduct"].n) == (1, 1, 224)


@pytest.mark.parametrize("domain", ["retail", "telecom"])
def test_real_dialogues_raise_no_false_alarm(domain, tmp_path):
    run = import_run(shared(f"dialogues/tau2-gpt-4.1-{domain}.json"), tmp_path / "run", {})
    cases = [Case.of(dialogue, run.manifest) for dialogue in run.dialogues()]
    assert all(case.rules for case in cases)
    assert {case.task.id: breaches(case) for case in cases if breaches(case)} == {}
