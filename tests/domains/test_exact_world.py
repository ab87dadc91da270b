"""In a user's domain, every real difference fails a task, and nothing else does."""

import asyncio
from pathlib import Path

import pytest

from helpers import built_in, replay, task_of
from helpers.own_domains import ONE_TURN, action, making, own_domain
from helpers.runs import play
from mmtau.domains import load_domain
from mmtau.inputs import InputError

DB = {"trips": {"T1": {"stops": [], "rate": 0, "seats": 0}}}
STORE = """
@tool("write")
def store(db, field: str, value):
    db["trips"]["T1"][field] = value
    return "Done."
"""


def passes(domain, *actions, **settings):
    (dialogue,) = play(domain=domain, agent=making(*actions), customer=ONE_TURN, **settings).dialogues()
    return dialogue.outcome.passed


@pytest.mark.parametrize(
    ("expected", "given", "checks", "right"),
    [
        (0.0425, 0.0351, {}, False),
        (0.0425, 0.0351, {"decimals": {"trips.x": 2}}, True),
        (0.3, 0.1 + 0.2, {}, True),
        (1.0, 1, {}, True),
        ("1.0 GB at $2.00", "1 GB at $2", {}, True),
        ("$10.50", "$1,050", {}, False),
        ("14:30", "2:30 PM", {}, True),
        (["JFK", "ORD", "LAX"], ["LAX", "ORD", "JFK"], {}, True),
        (["JFK", "ORD", "LAX"], ["LAX", "ORD", "JFK"], {"ordered": "trips.x"}, False),
        (["JFK", "JFK", "LAX"], ["JFK", "LAX", "LAX"], {}, False),
        ({"note": "a", "n": 1}, {"note": "b", "n": 1}, {"free_text": "trips.x.note"}, True),
        ({"note": "a", "n": 1}, {"note": "a", "n": 2}, {"free_text": "trips.x.note"}, False),
        ("2031-01-01T10:00:00", "2031-01-01T10:00:30", {}, False),
        ("2031-01-01T10:00:00", "2031-01-01T10:00:30", {"time_stamps": "trips.x"}, True),
    ],
)
def test_stored_values(expected, given, checks, right):
    task = {"actions": [action("store", field="x", value=expected)]}
    domain = own_domain(STORE, [task], db=DB, checks=checks)
    assert passes(domain, action("store", field="x", value=given)) is right


@pytest.mark.parametrize(
    "stamp",
    [
        "datetime.datetime.now().isoformat()",
        "f'lost at {datetime.datetime.now(datetime.UTC)}'",
        "datetime.datetime.now()",
        "time.time()",
        "int(time.time() * 1000)",
        "str(db.now() + datetime.timedelta(days=14))",
    ],
)
def test_a_tool_may_store_the_time(stamp):
    tools = f"@tool('write')\ndef close(db, seats: int):\n    db['trips']['T1'].update(at={stamp}, seats=seats)"
    domain = own_domain(tools, [{"actions": [action("close", seats=2)]}], db=DB)
    assert passes(domain, action("close", seats=2.0))
    assert not passes(domain, action("close", seats=3))


def test_a_domain_can_set_its_clock():
    tools = "@tool()\ndef today(db):\n    return str(db.now().date())"
    domain = load_domain(own_domain(tools, [{}], checks={"now": "2031-05-04T09:00"}))
    assert domain.start(domain.tasks[0]).call("agent", "today").content == "2031-05-04"


NOTE = """
@tool("write")
def book(db, seats: int, note: FreeText | None = None):
    db["trips"]["T1"]["log"] = f"{seats} seats: {note}."
    if note:
        db["trips"]["T1"]["stops"].append({"note": note})
"""


@pytest.mark.parametrize("expected", [{}, {"note": "window"}])
@pytest.mark.parametrize("given", [{}, {"note": "By the window, please"}])
def test_a_tool_may_store_its_free_text(expected, given):
    domain = own_domain(NOTE, [{"actions": [action("book", seats=2, **expected)]}], db=DB)
    assert passes(domain, action("book", seats=2, **given))
    assert not passes(domain, action("book", seats=12, **given))
    assert not passes(domain)


def test_a_whole_number_for_a_decimal_passes_the_built_in_task():
    telecom = built_in("telecom")
    task = task_of(telecom, "adds-budget-3")
    whole = [
        step.model_copy(update={"arguments": step.arguments | {"gb_amount": 1}})
        if "gb_amount" in step.arguments
        else step
        for step in task.actions
    ]
    assert str(whole) != str(list(task.actions))
    assert telecom.check(task, replay(telecom, task, whole)).passed


def test_tool_calls_at_once_lose_no_write():
    tools = "@tool('write')\ndef add(db, stop: str):\n    db['trips']['T1']['stops'].append(stop)\n    time.sleep(0.02)"
    domain = own_domain(tools, [{"actions": [action("add", stop=stop) for stop in "ABC"]}], db=DB)

    async def agent(seat):
        await asyncio.gather(*(seat.acall("add", {"stop": stop}) for stop in "ABC"))
        return "Done."

    (dialogue,) = play(domain=domain, agent=agent, customer=ONE_TURN).dialogues()
    assert dialogue.outcome.passed
    assert [event.id for event in dialogue.events] == [1, 2, 3, 4, 5]


SCHEMAS = [
    {
        "name": "refund",
        "effect": "irreversible",
        "parameters": {"type": "object", "properties": {"order": {"type": "string"}, "route": {"type": "array"}}},
        "ordered": "route",
        "results": [{"when": {"order": "GONE"}, "error": "No such order."}, {"result": "Done."}],
    },
    {"name": "find", "results": [{"error": "Nothing."}]},
]
REFUND = action("refund", order="A1")


@pytest.mark.parametrize(
    ("task", "made", "right"),
    [
        ({"actions": [REFUND]}, [action("find"), REFUND], True),
        ({"actions": [action("find"), REFUND]}, [action("find"), REFUND], True),
        ({"actions": [REFUND]}, [action("refund", order="GONE"), REFUND], True),
        ({"actions": [REFUND]}, [REFUND, REFUND], False),
        ({"actions": [REFUND]}, [REFUND, action("refund", order="A2")], False),
        ({"actions": [], "facts": "done"}, [REFUND], False),
        ({"forbidden": [REFUND], "facts": "done"}, [REFUND], False),
        ({"actions": [action("refund", route=["A", "B"])]}, [action("refund", route=["B", "A"])], False),
    ],
)
def test_a_domain_of_schemas_takes_only_the_expected_writes(task, made, right):
    assert passes(own_domain(SCHEMAS, [task]), *made) is right


@pytest.mark.parametrize(
    ("tools", "expected", "message"),
    [
        (STORE, action("store", name="x"), "its expected action store fails"),
        ("@tool('write')\ndef close(db, trip: str):\n    db['trips'][trip].clear()", action("close", trip="T9"), "T9"),
        (SCHEMAS, action("refund", order="GONE"), "No such order"),
        (SCHEMAS, action("refund", id="A1"), "no argument 'id'"),
        ("@tool('write')\ndef add(db):\n    db['trips']['T1']['id'] = str(uuid.uuid4())", action("add"), "db.new_id"),
    ],
)
def test_a_task_that_no_agent_could_pass_rightly_is_refused_before_the_run(tools, expected, message):
    with pytest.raises(InputError, match=f"Task 't0'.*{message}"):
        play(domain=own_domain(tools, [{"actions": [expected]}], db=DB), agent="idle", customer=ONE_TURN, out="run")
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ({"ordered": "trip.stops"}, "Did you mean 'trips'"),
        ({"free_text": "store.valu"}, "Did you mean 'value'"),
        ({"conduct": [{"never": "stor"}]}, "Did you mean 'store'"),
        ({"conduct": [{"never": "store", "call": "store"}]}, "one rule for each"),
        ({"conduct": [{"identify_by": "store", "owner": "Seats"}]}, "no record or tool has"),
        ({"conduct": [{"before": "store"}]}, "needs identify_by, call or never"),
    ],
)
def test_a_check_that_would_check_nothing_is_refused(checks, message):
    with pytest.raises(InputError, match=message):
        load_domain(own_domain(STORE, [{}], db=DB, checks=checks))


@pytest.mark.parametrize(
    "line", ["goal: Cancel my order #W2378156", "facts: #W2378156", "facts: [$1,200]", "facts: [1,200 points]"]
)
def test_a_value_that_yaml_would_cut_short_is_refused(line):
    folder = own_domain(STORE, [{}], db=DB)
    (folder / "tasks.yaml").write_text(f"- id: a  #first of 2\n  fewest_turns: 3 #4\n  {line}\n")
    with pytest.raises(InputError, match=r"line 3: .* in quotes"):
        load_domain(folder)


@pytest.mark.parametrize("repeat", ["[{}]", "{{<<: [{}]}}"])
def test_aliases_that_stand_for_billions_are_refused(repeat):
    folder = own_domain(STORE, [{}])
    levels = [f"  a{n}: &a{n} " + repeat.format(", ".join([f"*a{n - 1}"] * 9)) for n in range(1, 12)]
    (folder / "db.yaml").write_text("\n".join(["x:", "  a0: &a0 {k: 1}", *levels]))
    with pytest.raises(InputError, match="aliases stand for over"):
        load_domain(folder)
