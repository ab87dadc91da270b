"""A team's own tool schemas, templates, tags and scripts."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT, shared
from helpers.own_domains import ONE_TURN, action, making, own_domain
from helpers.runs import play, report_of, says
from mmtau.domains import load_domain
from mmtau.domains.effects import guess_effect
from mmtau.inputs import InputError
from mmtau.models.speech.audio import write_audio
from mmtau.simulator.records.dialogue import messages

CODE = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
SEAT = {"type": "object", "properties": {"seat": {"type": "integer"}}, "required": ["seat"]}
REFUND = """
@tool("irreversible")
def refund(db, order: str, amount: float):
    "Refund."
    db["orders"][order]["refunded"] = amount
"""
DB = {
    "orders": {
        f"A{n}": {"price": n + 0.5, "buyer": f"B{n % 2}", "state": "paid" if n < 8 else "open"} for n in range(10)
    },
    "buyers": {"B0": {"name": "Alder"}, "B1": {"name": "Birch"}},
}
TEMPLATE = {
    "id": "refund",
    "goal": "I am {{buyer.name}}. Refund {{ key }}, ${{price}}.",
    "actions": [action("refund", order="{{key}}", amount="{{price}}")],
    "tags": "money, {{state}}",
}


def initialised(mmtau, tool, status=0):
    Path("policy.md").write_text("Help.")
    Path("tools.json").write_text(json.dumps([{"name": "get_booking"} | tool]))
    return mmtau("init", "d", "--policy", "policy.md", "--tools", "tools.json", status=status)


@pytest.mark.parametrize(
    ("tool", "valid", "invalid"),
    [
        ({"inputSchema": CODE}, {"code": "B7"}, {}),
        ({"input_schema": CODE}, {"code": "B7"}, {"code": 7}),
        ({"parameters": {"$ref": "#/$defs/In", "$defs": {"In": CODE}}}, {"code": "B7"}, {"code": "B7", "x": 1}),
        ({"parameters": {"allOf": [CODE, SEAT]}}, {"code": "B7", "seat": 1}, {"code": "B7"}),
        ({"parameters": {"oneOf": [CODE, SEAT]}}, {"seat": 1}, {"code": "B7", "seat": 1}),
        (
            {"parameters": {"properties": {"row": {"type": "integer", "enum": [1], "nullable": True}}}},
            {"row": None},
            {"row": 2},
        ),
    ],
)
def test_a_schema_in_any_dialect_takes_valid_arguments_and_no_others(mmtau, tool, valid, invalid):
    initialised(mmtau, tool)
    domain = load_domain("./d")
    world = domain.start(domain.tasks[0])
    assert valid.keys() <= domain.tools["get_booking"].parameters["properties"].keys()
    assert world.call("agent", "get_booking", valid).content == "Done."
    assert "Bad arguments" in world.call("agent", "get_booking", invalid).content


def test_a_reference_that_leads_nowhere_is_named(mmtau):
    tool = {"parameters": {"properties": {"who": {"$ref": "#/components/schemas/Guest"}}}}
    assert "'#/components/schemas/Guest' leads nowhere" in initialised(mmtau, tool, status=2).err


def test_an_effect_is_guessed_by_whole_words():
    effects = {
        "read": ["verify_patient", "checkOrderStatus", "list_agents"],
        "hand_over": ["transfer_to_front_desk", "escalate"],
        "irreversible": ["checkout_cart", "check_in_passenger", "transfer_funds", "get_or_create_user", "listen"],
    }
    assert {effect: [guess_effect(name) for name in names] for effect, names in effects.items()} == {
        effect: [effect] * len(names) for effect, names in effects.items()
    }


def test_each_run_says_that_an_effect_is_a_guess_until_it_is_settled(mmtau):
    initialised(mmtau, {})

    def notes():
        return " ".join(report_of(play(domain="./d", agent=says("Hi."), customer=ONE_TURN)).notes)

    assert "guessed: get_booking (read)" in notes()
    Path("d/tools.yaml").write_text(Path("d/tools.yaml").read_text().replace("  guessed: true\n", ""))
    assert "guessed" not in notes()


@pytest.mark.parametrize("domain", ["retail", "telecom"])
def test_data_may_be_one_domains_folder(mmtau, domain):
    assert {task["domain"] for task in mmtau("tasks", "--data", shared(f"tau2/{domain}"), "--json").json} == {domain}


def tasks_of(for_each, db=DB, **changed):
    return load_domain(own_domain(REFUND, [TEMPLATE | {"for_each": for_each} | changed], db=db)).tasks


def test_a_template_is_filled_from_the_rows_that_fit():
    tasks = tasks_of({"table": "orders", "where": {"state": "paid", "buyer.name": "Birch"}})
    assert [task.id for task in tasks] == ["refund-A1", "refund-A3", "refund-A5", "refund-A7"]
    assert (tasks[0].goal, tasks[0].tags) == ("I am Birch. Refund A1, $1.50.", ("money", "paid"))
    assert tasks[0].actions[0].arguments == {"order": "A1", "amount": 1.5}


def test_a_sample_is_seeded_and_keeps_its_tasks_as_it_grows():
    def ids(**source):
        return {task.id for task in tasks_of({"table": "orders"} | source)}

    assert len(ids(sample=3)) == 3
    assert ids(sample=3) < ids(sample=6)
    assert ids(sample=3) != ids(sample=3, seed=1)


def test_rows_of_a_csv_or_a_list_keep_their_ids_in_any_order():
    Path("own").mkdir()
    Path("own/rows.csv").write_text("\ufeffKey;Price;State\r\nA1;2.5;x\r\nA2;3;y\r\n", "utf-8")
    rows = [{"key": "A2", "price": 3, "state": "y"}, {"key": "A1", "price": 2.5, "state": "x"}]
    from_csv, from_list = (tasks_of(source, goal="Refund it.") for source in ("rows.csv", rows))
    assert from_csv == from_list[::-1]


def test_a_spreadsheets_numbers_are_read_as_meant_or_refused():
    def from_rows(rows):
        Path("own/rows.csv").write_text(f"key;price;state\n{rows}")
        return tasks_of("rows.csv", goal="Refund it.")

    Path("own").mkdir()
    assert [task.actions[0].arguments["amount"] for task in from_rows("A1;1.250,5;x\nA2;3,25;y")] == [1250.5, 3.25]
    with pytest.raises(InputError, match=r"line 2: key is 1,23E\+15"):
        from_rows("1,23E+15;2;x")
    with pytest.raises(InputError, match="has no rows"):
        from_rows("")


@pytest.mark.parametrize(
    ("for_each", "changed", "message"),
    [
        ("order", {}, "Did you mean 'orders'"),
        ("orders", {"goal": "{{prise}}"}, "Did you mean 'price'"),
        ({"table": "orders", "where": {"state": "lost"}}, {}, "no row fits"),
        ("orders", {"id": "refund-{{state}}"}, "two tasks have the id"),
        ({"table": "orders", "file": "a.csv"}, {}, "give one of"),
    ],
)
def test_a_wrong_template_is_named(for_each, changed, message):
    with pytest.raises(InputError, match=message):
        tasks_of(for_each, **changed)


def test_the_tasks_of_one_template_count_as_one_in_an_interval():
    def lowest(tasks):
        run = play(domain=own_domain(REFUND, tasks, db=DB), agent=says("Hi."), customer=ONE_TURN)
        return report_of(run).metrics["pass1"].low

    assert lowest([{"facts": "Hi", "for_each": "orders"}]) < 0.5 < lowest([{"facts": "Hi"}] * 10)


def test_tags_select_and_group(mmtau):
    folder = own_domain(REFUND, [TEMPLATE | {"for_each": "orders"}, {"facts": "Hi"}], db=DB)
    run = play(domain=folder, tag="OPEN", agent=says("Hi."), customer=ONE_TURN)
    groups = mmtau("report", run.folder, "--by", "tag", "--json").json["groups"]
    assert {group["by"]["tag"]: group["dialogues"]["scored"] for group in groups} == {"money": 2, "open": 2}
    assert "Did you mean 'money'" in mmtau("tasks", "--domain", folder, "--tag", "mony", status=2).err


def test_the_check_shows_what_no_task_covers(mmtau):
    shutil.copytree(ROOT / "examples/library", "library")
    Path("library/tasks.yaml").write_text("- {id: ask, goal: Ask., facts: Dracula}")
    printed = mmtau("tasks", "--domain", "./library", "--check").out
    assert "no task expects or forbids: renew_loan, report_lost" in printed
    assert "no task tests: identify_by list_loans" in printed
    assert "no task" not in mmtau("tasks", "--domain", ROOT / "examples/library", "--check").out.split("Look-ups")[0]


def test_a_model_takes_over_after_the_script_and_knows_it(server):
    folder = own_domain(REFUND, [{"script": ["First.", "Second."], "facts": "Hi"}], db=DB)
    (dialogue,) = play(domain=folder, agent=says("Hi."), customer=server.model("c", "Mine. ###STOP###")).dialogues()
    assert [message.said for message in messages(dialogue.events, "customer")] == ["First.", "Second.", "Mine."]
    assert [message["content"] for message in server.requests[-1]["messages"][2:]] == [
        "First.",
        "Hi.",
        "Second.",
        "Hi.",
    ]


def test_a_scripted_turn_can_be_a_recording():
    folder = own_domain(REFUND, [{"script": [{"said": "First.", "audio": "a.wav"}, "Second."], "facts": "Hi"}], db=DB)
    write_audio(folder / "a.wav", np.sin(np.arange(32_000, dtype=np.float32)) / 4, 16_000)
    Path("engines.py").write_text(
        "from mmtau.models.speech import Audio\ndef speak(text, voice): return Audio.silence(1, 16000)\n"
        "def hear(audio): return f'{audio.seconds:.0f} s'"
    )
    engines = {"tts": "python:engines.py:speak", "asr": "python:engines.py:hear"}
    (dialogue,) = play(domain=folder, agent=says("Hi."), channel="voice", **engines).dialogues()
    assert [message.heard for message in messages(dialogue.events, "customer")] == ["2 s", "1 s"]


def test_a_tasks_own_results_change_after_a_write():
    tools = [
        {"name": name, "effect": effect, "results": [{"result": "Other."}]}
        for name, effect in (("look", "read"), ("close", "write"))
    ]
    results = [{"tool": "look", "result": "Open."}, {"tool": "look", "after": action("close"), "result": "Closed."}]
    folder = own_domain(tools, [{"results": results, "actions": [action("close")]}])
    agent = making(*map(action, ("look", "look", "close", "look")))
    (dialogue,) = play(domain=folder, agent=agent, customer=ONE_TURN).dialogues()
    assert [event.result for event in dialogue.events[1:-1]] == ["Open.", "Open.", "Other.", "Closed."]
